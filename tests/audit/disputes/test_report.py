import hashlib

import pytest
from django.utils import timezone

from audit.disputes import rulings
from audit.disputes.cases import change_rounds
from audit.disputes.notes import history_of
from audit.disputes.report import evidence
from audit.disputes.report.export import export_report
from audit.disputes.telling.account import account_of
from audit.log.keys import public_keys
from audit.verifier.bundle import verify_bundle
from audit.verifier.files import load
from games.models import Decision
from tests.rig import scenes
from tests.rig.casino import by_test
from tests.rig.forgery import change


@pytest.fixture
def paper_of(read_pdf):
    return lambda case, language="en": read_pdf(export_report(dispute=case, language=language, **by_test()).content)


def outcomes(paper):
    return [verify_bundle(load(bundle), public_keys()).outcome for bundle in paper.attachments.values()]


def test_the_report_speaks_each_language_in_the_words_of_the_table(late, paper_of):
    rulings.decide(dispute=late, outcome="rejected", explanation="<b>Ļoti žēl</b> & più", **by_test())
    for language, expected in {
        "en": ["The complaint is rejected.", "“Stand”", "“Hit”", "1.5 s after the deadline", "Dealer", "€1.00"],
        "it": ["Il reclamo è respinto.", "«Stai»", "«Carta»", "1,5 s dopo la scadenza", "Mazziere", "1,00 €"],
        "lv": ["Sūdzība ir noraidīta.", "“Pietiek”", "“Vēl kārti”", "1,5 s pēc termiņa", "Krupjē", "1,00 €"],
    }.items():
        text = paper_of(late, language).text
        assert [words for words in [*expected, "<b>Ļoti žēl</b> & più"] if words not in text] == []
        assert "[U+" not in text and (language == "en" or " the " not in text)


def test_a_live_shoe_is_called_incomplete_until_it_is_retired(late, officer, paper_of):
    paper = paper_of(late)
    assert outcomes(paper) == ["incomplete"] and "still being dealt" in paper.text
    assert "Not made The seeds give every card" in paper.text and "Secret until the shoe is retired" in paper.text

    assert "the evidence is complete" in officer.press(late, "retire-shoe")
    paper = paper_of(late)
    assert outcomes(paper) == ["good"] and "Not made" not in paper.text and str(public_keys()[0]) in paper.text


@pytest.mark.parametrize("scene", scenes.SCENES)
def test_every_kind_of_round_is_told_on_the_page_and_on_paper(casino, wait, case_on, officer, paper_of, scene):
    case = case_on(scenes.retired(scene(casino, wait)))
    page, paper = officer.read(case), paper_of(case, "lv")
    assert "The round opens." in page and "Passed The rules give each result" in page and "Failed" not in page
    assert outcomes(paper) == ["good"] and "Nav izturēta" not in paper.text and "bruno" not in paper.text
    [exhibit] = evidence.gather(case, timezone.now())
    assert exhibit.account == account_of(round=case.rounds.get(), player_id=case.player_id)


def test_a_streak_has_every_bundle_and_no_note_and_its_hash_is_recorded(streak, officer, read_pdf):
    officer.press(streak, "note", text="A known complainer.")
    content = export_report(dispute=streak, language="en", **by_test()).content
    paper = read_pdf(content)
    assert outcomes(paper) == ["good"] * 3 and "Variance" in paper.text and "complainer" not in paper.text
    assert history_of(streak)[-1].event.body["sha256"] == hashlib.sha256(content).hexdigest()


def test_rounds_that_are_too_crowded_for_one_pdf_are_refused_but_never_one_alone(
    streak, officer, paper_of, monkeypatch
):
    monkeypatch.setattr(evidence, "MAX_EVENTS", 5)
    assert "Divide the rounds among several disputes" in officer.press(streak, "pdf", language="en")
    change_rounds(dispute=streak, remove=[bet.round_id for bet in streak.bets[1:]], **by_test())
    assert outcomes(paper_of(streak)) == ["good"]


def test_a_record_that_was_tampered_with_fails_on_the_page_and_on_paper(late, officer, paper_of):
    change(Decision.objects.all(), made_by="player")
    assert "Failed The stored round, bets and decisions match the events" in officer.read(late)
    assert "A check failed, so this record cannot be relied on" in paper_of(late).text
