from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from config.demo.seamless import follow_port
from config.demo.web import create_application
from tests.rig.clients import OperatorClient, OverHttp
from tests.rig.web import web_server


@pytest.fixture
def web(transactional_db):
    with web_server(create_application()) as url:
        yield url


def test_the_seamless_demo_plays_on_the_wallet_that_the_server_itself_serves(web, command, settings):
    demo = command("demo", "--rounds", "0")[1]
    settings.PORT = urlsplit(web).port
    follow_port(now=timezone.now())
    transfer, seamless = (OperatorClient(demo[key], OverHttp(web)) for key in ("operator_key", "seamless_operator_key"))
    slugs = [
        {table["slug"] for table in each.get("/v1/operator/tables").ok["results"]} for each in (transfer, seamless)
    ]
    assert slugs[0] == slugs[1]

    assert seamless.put_player("anna").ok
    assert seamless.balance("anna") == 100_000
    anna = seamless.open_session("anna")
    assert anna.bet(200, cards="T 7 T T").ok["balance"] == 99_800
    assert anna.finish()["balance"] == 100_200
    code, report = command("check_wallet", "demo-seamless")
    assert (code, {case["ok"] for case in report["cases"]}) == (0, {True})
