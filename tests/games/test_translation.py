"""The catalogues follow the source. When they do not, run `make messages` and translate what it adds."""

import re
import shutil
from io import StringIO
from string import Formatter

import pytest
from django.core.management import call_command

from games import translation
from games.management.commands.makemessages import DOMAINS, extract, source_files, untranslated
from games.models import Session
from games.page.languages import wording
from games.translation import SOURCE_LANGUAGE, Translator, read_catalogue

CATALOGUES = [(code, domain) for code in Session.Language.values if code != SOURCE_LANGUAGE for domain in DOMAINS]
CALL = re.compile(r"""\b(?:t|N_|ngettext|NC_|pgettext)\((?:"[^"]*", (?="))?\s*(["'])((?:(?!\1)[^…])+)\1""")


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return {part[1:] for part in Formatter().parse(text) if part[1] is not None}


@pytest.fixture(scope="module")
def templates():
    return {domain: extract(domain) for domain in DOMAINS}


@pytest.mark.parametrize(("language", "domain"), CATALOGUES)
def test_a_catalogue_holds_the_messages_of_the_source_and_no_other(templates, language, domain):
    def entries(catalogue):
        return {(each.context, each.id, *(file for file, _ in each.locations)) for each in catalogue if each.id}

    assert entries(read_catalogue(language, domain)) == entries(templates[domain])


@pytest.mark.parametrize(("language", "domain"), CATALOGUES)
def test_every_message_is_translated_with_the_same_placeholders(language, domain):
    catalogue = read_catalogue(language, domain)
    assert list(untranslated(catalogue)) == []
    for message in (each for each in catalogue if each.id):
        expected = [placeholders(forms(message.id)[-1])] * (catalogue.num_plurals if message.pluralizable else 1)
        assert [placeholders(form) for form in forms(message.string)] == expected, message.id


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_extractor_overlooks_no_message(templates, domain):
    """Babel does not see a call inside an f-string, or inside the arguments of another such call."""
    extracted = [form for message in templates[domain] for form in forms(message.id)]
    written = {text for path in source_files(domain) for _, text in CALL.findall(path.read_text("utf-8"))}
    assert len(written) > 100
    assert {text for text in written if not any(each.startswith(text) for each in extracted)} == set()


def test_the_page_translates_only_literals():
    scripts = "".join(path.read_text("utf-8") for path in source_files("page"))
    assert re.findall(r'(?<!function )\b(?:t|ngettext|pgettext)\(\s*[^\s"].*', scripts) == []


def test_latvian_has_three_plural_forms_on_the_server_and_on_the_page():
    [message] = [each for each in read_catalogue("lv", "server") if each.pluralizable]
    starts = [" ".join(Translator("lv").ngettext(*message.id, count).split()[:4]) for count in (10, 21, 2)]
    assert starts == ["Ir vēl 10 partiju", "Ir vēl 21 partija", "Ir vēl 2 partijas"]
    assert wording("lv")["catalogue"]["plurals"]["{count} card left"] == {
        "zero": "Vēl {count} kāršu",
        "one": "Vēl {count} kārts",
        "other": "Vēl {count} kārtis",
    }


def test_the_command_starts_a_new_language_and_keeps_what_is_translated(tmp_path, monkeypatch):
    shutil.copytree(translation.LOCALE_DIR / "it", tmp_path / "it")
    monkeypatch.setattr(translation, "LOCALE_DIR", tmp_path)
    call_command("makemessages", stdout=StringIO())
    for domain in DOMAINS:
        kept, started = read_catalogue("it", domain), read_catalogue("lv", domain)
        assert list(untranslated(kept)) == [] and "language model" in kept.header_comment
        assert (started.num_plurals, len(list(untranslated(started)))) == (3, len(kept))
