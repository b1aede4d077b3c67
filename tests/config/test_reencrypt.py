import pytest
from django.core.management import CommandError

from core import vault
from wallets.models import Player
from wallets.remote.models import WalletSession


def test_after_reencrypting_the_old_keys_can_be_dropped(anna, settings, command):
    anna.bet(100, cards="T 9 T .")
    stored = {"player": Player.objects.get(), "encrypted_token": vault.encrypt("their token")}
    session = WalletSession.objects.create(id=anna.session_id, **stored)
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "k" * 32, [settings.SECRET_KEY]
    settings.SEED_KEYS = ["s" * 32, *settings.SEED_KEYS]

    assert command("reencrypt") == (0, {"written": 3})
    settings.SEED_KEYS, settings.SECRET_KEY_FALLBACKS = ["s" * 32], []
    session.refresh_from_db()
    assert vault.decrypt(session.encrypted_token) == "their token"
    anna.finish()
    anna.bet(100)
    anna.finish()
    assert command("replay", "--all")[1]["rounds"] == 2


def test_a_key_that_was_dropped_too_early_is_named(anna, settings, command):
    settings.SEED_KEYS = ["s" * 32]
    with pytest.raises(CommandError, match=r"No key reads games_dealttable\.next_encrypted_seed"):
        command("reencrypt")
