"""A protocol that is registered here, and nowhere else, works wherever the built-in ones do."""

import json
import lzma
from importlib import reload

import pytest
from django.core.management import call_command
from django.http import JsonResponse
from django.urls import clear_url_caches, path

import config.urls
from operators.wallet_types import WALLET_TYPES, register
from tests.frozen.freeze import FROZEN, SETTINGS, restore
from tests.rig.installation import Installation
from tests.rig.protection import WINS, play
from tests.rig.wallet import OPENING
from wallets.remote.models import Wallet
from wallets.remote.protocols import Native, Setting
from wallets.remote.protocols.calls import Verb

urlpatterns = [path("games", lambda request: JsonResponse({"games": []}))]


class Acme(Native):
    name, aggregator, urls = "acme", "Acme", __name__
    paths = {verb: f"/acme/{verb}" for verb in Verb}
    settings = (Setting("acme_partner", "Partner id", lambda text: str(int(text))),)

    def request_body(self, call):
        return super().request_body(call) | {"partner": self.wallet.settings["acme_partner"]}


@pytest.fixture
def acme():
    def load_routes():
        reload(config.urls)
        clear_url_caches()

    register(Acme)
    load_routes()
    yield
    del WALLET_TYPES[Acme.name]
    load_routes()


def test_it_plays_a_hand_passes_check_wallet_and_serves_its_routes(acme, remote_casino, command, client):
    casino = remote_casino("acme", acme_partner=" 07")
    play(casino.seat("anna"), cards=WINS)
    casino.deliver()
    casino.assert_agrees()
    assert (casino.funds("anna"), casino.sent(Verb.DEBIT)[0]["partner"]) == (OPENING + 100, "7")
    assert {case["ok"] for case in command("check_wallet", "marina")[1]["cases"]} == {True}
    assert client.get("/v1/acme/games").json() == {"games": []}


def test_it_needs_no_migration_and_setup_and_the_back_office_take_its_settings(acme, db, command, staff):
    call_command("makemigrations", "operators", "wallets", "--check", verbosity=0)
    people = ["--manager", "m@acme.example", "--compliance", "c@acme.example"]
    wallet = ["--wallet", "acme", "--wallet-url", "https://acme.example", "--acme-partner", "7"]
    assert command("setup", "--name", "Acme", "--tables", *people, *wallet)[1]["wallet_secret"]
    wallet = Wallet.objects.get()
    manager = staff("manager", wallet)
    assert "Seamless, through Acme" in manager.read(wallet.operator)
    form = {"url": wallet.url, "seconds": 5, "most_calls": 16, "acme_partner": "8", "reason": "New contract"}
    manager.press(wallet.operator, "wallet-settings", **form)
    assert Wallet.objects.get().settings == {"acme_partner": "7"}
    approval = wallet.operator.approvals.get()
    assert "Partner id" in manager.read(approval)
    staff("finance", wallet).press(approval, "accept")
    assert Wallet.objects.get().settings == {"acme_partner": "8"}


UPGRADE = """
import json
from django.core.management import call_command
from django.db import connection
from wallets.remote.models import Wallet

connection.cursor().execute("UPDATE remote_wallet SET hub88_public_key = 'their key'")
call_command("migrate", verbosity=0)
print(json.dumps(Wallet.objects.get().settings))
"""


@pytest.mark.drill
@pytest.mark.parametrize("vendor", ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgresql)])
def test_the_hub88_key_that_1_0_0_stored_becomes_a_setting(tmp_path, vendor):
    with Installation(tmp_path, vendor, **SETTINGS) as site:
        restore(site, lzma.decompress((FROZEN / "1.0.0" / f"{vendor}.xz").read_bytes()))
        assert json.loads(site.command("shell", "--no-imports", "-c", UPGRADE).stdout) == {
            "hub88_public_key": "their key"
        }
