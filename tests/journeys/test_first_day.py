"""From an empty database in production mode to a settled hand, with real processes."""

import base64
import re
import secrets

import httpx
import pytest
from django_otp.oath import totp

from tests.rig.installation import Installation


def send_form(client, url, **fields):
    client.get(url)
    return client.post(url, data=fields | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})


@pytest.mark.drill
@pytest.mark.postgresql
def test_an_operator_goes_from_an_empty_database_to_a_settled_hand(tmp_path):
    with Installation(tmp_path, "postgresql", CUTCARD_MODE="production") as server:
        server.env["CUTCARD_PUBLIC_URL"] = server.url
        refusal = server.command("setup", exits=2).stderr
        server.env |= {name: secrets.token_urlsafe(48) for name in re.findall(r"CUTCARD_\w+_KEYS?\b", refusal)}
        people = ("--manager", "mara@example.com", "--compliance", "karl@example.com")
        choices = ("--time-zone", "Europe/Rome", "--jurisdiction", "malta", "--wallet", "transfer")
        setup = server.json("setup", "--name", "Lido", *choices, "--limits", "EUR", 1, 500, *people)
        server.serve(server.manage("serve"))

        operator = server.client(setup["operator_key"])
        anna = operator.seat("anna")
        assert anna.bet(1000).ok
        round = anna.finish()["round"]
        assert round["status"] == "settled"
        assert operator.balance("anna") == 9000 + round["bets"][0]["returned"]

        mara = server.enter_context(
            httpx.Client(base_url=server.url, follow_redirects=True, trust_env=False, timeout=60)
        )
        password = "correct horse battery"
        send_form(mara, setup["invitations"][0]["url"], name="Mara", password=password, again=password)
        asked = send_form(mara, "/admin/login/", username="mara@example.com", password=password)
        assert asked.url.path == "/admin/two-factor/"
        key = base64.b32decode(re.search(r'id="key"[^>]*>([^<]+)', asked.text)[1].replace(" ", ""))
        send_form(mara, "/admin/two-factor/", code=f"{totp(key):06}")
        assert "Settled" in mara.get(f"/admin/games/round/{round['id']}/").text
