"""Encrypts the secrets that Cutcard must read again, such as its signing keys, under CUTCARD_SECRET_KEY.

Store them in columns with `encrypted_` in their names, which is how the `reencrypt` command finds them.
"""

import base64
import hashlib
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings


class UnreadableSecret(Exception):
    pass


def encrypt(secret: str) -> str:
    return secret_cipher().encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return secret_cipher().decrypt(stored.encode()).decode()
    except InvalidToken:
        raise UnreadableSecret("A stored secret was changed, or its key is missing from CUTCARD_SECRET_KEY.") from None


def secret_cipher() -> MultiFernet:
    return cipher(*(f"cutcard/vault/v1 {key}" for key in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)))


@cache
def cipher(*keys: str) -> MultiFernet:
    """Returns a cipher in which the first key encrypts, and any of the keys decrypts."""
    return MultiFernet([Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest())) for key in keys])
