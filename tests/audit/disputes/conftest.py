from io import BytesIO
from typing import NamedTuple

import pytest
from pypdf import PdfReader

from audit.disputes.handling import open_dispute
from games.models import Bet
from operators.admin.display import url_of
from tests.rig import hands, scenes
from tests.rig.casino import by_test
from wallets.models import Player


class Paper(NamedTuple):
    text: str
    attachments: dict


@pytest.fixture
def officer(staff):
    return staff("compliance")


@pytest.fixture
def dispute_on():
    """Opens a dispute on a scene of `tests.rig.scenes`."""

    def open_on(scene):
        player = Player.objects.get(pk=scene.player_id)
        return open_dispute(player=player, complaint="I pressed stand.", round_ids=[scene.round_id], **by_test())

    return open_on


@pytest.fixture
def streak(casino, anna, wait):
    """Anna loses 2.00, wins 4.00 and loses 6.00, a minute apart, and complains of all three."""
    for amount, cards in ((200, hands.LOSE), (400, hands.WIN), (600, hands.LOSE)):
        hands.play(anna, amount, cards)
        wait(60)
    player, rounds = Player.objects.get(external_id="anna"), Bet.objects.values_list("round", flat=True)
    return open_dispute(player=player, complaint="It is rigged.", round_ids=rounds, **by_test())


@pytest.fixture
def late(casino, wait, dispute_on):
    """A dispute on a click that came 1.5 seconds after the clock."""
    return dispute_on(scenes.timed_out(casino, wait))


@pytest.fixture
def read_pdf():
    def read(content):
        reader = PdfReader(BytesIO(content))
        text = " ".join(" ".join(page.extract_text() for page in reader.pages).split())
        return Paper(text, {name: content for name, (content,) in reader.attachments.items()})

    return read


@pytest.fixture
def letter(officer, read_pdf):
    """The words of a dispute's PDF, as staff download it."""

    def download(dispute, language="en"):
        return read_pdf(officer.post(url_of(dispute, "pdf"), {"language": language}).content).text

    return download
