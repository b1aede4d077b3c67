import signal
from threading import Event as Signal

import httpx
import pytest
from django.db import connection, transaction
from redis import Redis

from games.models import TableInstance
from tests.rig.installation import Installation
from tests.rig.races import at_once
from tests.rig.servers import free_port, redis_server


def test_without_its_database_the_server_is_alive_but_not_ready_and_answers_503(tmp_path):
    nowhere = f"postgresql://cutcard@127.0.0.1:{free_port()}/none"
    with Installation(tmp_path, "sqlite", DATABASE_URL=nowhere) as installation:
        installation.serve(installation.manage("serve"))
        health = [
            httpx.get(f"{installation.url}/{path}", trust_env=False, timeout=60) for path in ("healthz", "readyz")
        ]
        answer = installation.client("ck_any").get("/v1/operator/tables")
    assert [each.status_code for each in health] == [200, 503]
    assert (answer.refusal, answer.headers["Retry-After"]) == ((503, "unavailable"), "1")


def test_play_goes_on_without_redis(anna, settings):
    settings.REDIS_URL = f"redis://127.0.0.1:{free_port()}/0"
    assert anna.bet(100).ok
    assert anna.finish()["round"]["status"] == "settled"


@pytest.mark.postgresql
def test_a_request_that_times_out_on_a_lock_gets_503_and_its_key_still_works(transactional_db, casino, anna):
    locked, refused = Signal(), Signal()

    @transaction.atomic
    def hold_the_table():
        TableInstance.objects.select_for_update().get()
        locked.set()
        refused.wait(60)

    def bet():
        locked.wait(60)
        with connection.cursor() as cursor:
            cursor.execute("SHOW lock_timeout")
            assert cursor.fetchone() == ("10s",)
            cursor.execute("SET lock_timeout = 50")
        answer = anna.bet(100, key="k")
        refused.set()
        return answer

    assert at_once(hold_the_table, bet)[1].refusal == (503, "unavailable")
    assert anna.bet(100, key="k").ok["round"]["bets"][0]["staked"] == 100


def test_a_process_counts_requests_itself_until_redis_is_back(anna, casino, settings, wait, caplog):
    settings.SESSION_RATE = settings.KEY_RATE = "3/hour"
    with redis_server() as server:
        settings.REDIS_URL = server.url
        server.stop(signal.SIGKILL)
        assert [anna.get("/v1/play/table").status for _ in range(4)] == [200, 200, 200, 429]
        assert int(anna.get("/v1/play/table").headers["Retry-After"]) > 3000
        assert casino.get("/v1/operator/tables").ok
        assert caplog.text.count("Redis does not answer") == 1  # so only one request waited for it

        server.start()
        wait(60)
        assert casino.get("/v1/operator/tables").ok
        assert len(Redis.from_url(server.url).keys()) == 1
