"""Server seeds: made by the operating system, and stored only under keys that are not in the database."""

import secrets

from cryptography.fernet import InvalidToken, MultiFernet
from django.conf import settings

from core.vault import cipher
from games.engine.shoe import Seeds
from games.engine.shuffle import SEED_BYTES, commit
from games.models import Shoe


class UnreadableSeed(Exception):
    pass


def new_seed() -> tuple[str, str]:
    """Generate a seed, and return its commitment and the encrypted seed."""
    seed = secrets.token_bytes(SEED_BYTES)
    return commit(seed), seed_cipher().encrypt(seed).decode()


def decrypt_seed(encrypted: str) -> bytes:
    try:
        return seed_cipher().decrypt(encrypted.encode())
    except InvalidToken:
        raise UnreadableSeed("the seed was changed, or its key is missing from CUTCARD_SEED_KEYS") from None


def secret_seeds(shoe: Shoe) -> Seeds:
    """Return the seeds for the engine's use only. People may see only `public_seed`."""
    return Seeds(decrypt_seed(shoe.encrypted_seed), shoe.client_seed, shoe.shuffle_version)


def public_seed(shoe: Shoe) -> str | None:
    """Return the server seed in hex once the shoe is retired, and None until then."""
    return decrypt_seed(shoe.encrypted_seed).hex() if shoe.retired_at else None


def seed_cipher() -> MultiFernet:
    return cipher(*settings.SEED_KEYS)
