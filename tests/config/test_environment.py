import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ImproperlyConfigured

from config import environment
from tests.rig.installation import Installation


def test_production_is_refused_without_its_secrets_and_makes_none(tmp_path):
    with Installation(tmp_path, "sqlite", CUTCARD_MODE=" Production ") as installation:
        error = installation.command("serve", exits=2).stderr
    assert all(name in error for name in ("DATABASE_URL", "REDIS_URL", "CUTCARD_SECRET_KEY", "CUTCARD_SEED_KEYS"))
    assert not (tmp_path / "var").exists()


def test_processes_that_start_together_make_one_private_secret(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        made = set(pool.map(lambda _: environment.keys("CUTCARD_TEST_KEYS", kept_in=tmp_path)[0], range(8)))
    (path,) = tmp_path.iterdir()
    assert (made, stat.S_IMODE(path.stat().st_mode)) == ({path.read_text().strip()}, 0o600)


def test_keys_come_from_a_file_as_windows_saves_it(tmp_path, monkeypatch):
    (tmp_path / "keys").write_bytes(f"{'n' * 32}\r\n{'o' * 32}\r\n".encode("utf-8-sig"))
    monkeypatch.setenv("CUTCARD_TEST_KEYS_FILE", str(tmp_path / "keys"))
    assert environment.keys("CUTCARD_TEST_KEYS", kept_in=tmp_path) == ["n" * 32, "o" * 32]


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (lambda name: environment.positive(name, 1), "20m"),
        (lambda name: environment.positive(name, 1), "0"),
        (lambda name: environment.rate(name, "1/minute"), "fast"),
        (lambda name: environment.choice(name, "on", "off"), "prod"),
    ],
)
def test_a_wrong_value_names_its_variable(monkeypatch, read, value):
    monkeypatch.setenv("CUTCARD_TEST", value)
    with pytest.raises(ImproperlyConfigured, match=f"CUTCARD_TEST is '{value}'"):
        read("CUTCARD_TEST")


def test_a_short_key_is_refused_without_being_shown(monkeypatch, tmp_path):
    monkeypatch.setenv("CUTCARD_TEST_KEYS", "hunter2")
    with pytest.raises(ImproperlyConfigured, match=r"^each key in CUTCARD_TEST_KEYS needs 32 characters or more$"):
        environment.keys("CUTCARD_TEST_KEYS", kept_in=tmp_path)
