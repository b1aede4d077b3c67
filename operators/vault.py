"""Secrets that Cutcard must read again, such as those that it signs with. They are stored under CUTCARD_SECRET_KEY."""

import base64
import hashlib
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings


class UnreadableSecret(Exception):
    pass


def encrypt(secret: str) -> str:
    return _cipher(settings.SECRET_KEY).encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return _cipher(settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS).decrypt(stored.encode()).decode()
    except InvalidToken:
        raise UnreadableSecret("A stored secret was changed, or its key is missing from CUTCARD_SECRET_KEY.") from None


@cache
def _cipher(*keys: str) -> MultiFernet:
    digests = [hashlib.sha256(f"cutcard/vault/v1 {key}".encode()).digest() for key in keys]
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])
