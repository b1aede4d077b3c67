"""The log's signing keys. They come from the settings, and never touch the database."""

from functools import cache
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings

from audit.verifier.notes import Key, signature_line


def public_keys() -> list[Key]:
    """Returns the keys, newest first."""
    return [_pair(settings.LOG_NAME, secret)[0] for secret in settings.LOG_KEYS]


def sign(text: str) -> str:
    """Returns the text as a signed note. Every key signs, so that during a rotation a reader may hold either."""
    pairs = (_pair(settings.LOG_NAME, secret) for secret in settings.LOG_KEYS)
    return text + "\n" + "".join(signature_line(key, private.sign(text.encode())) for key, private in pairs)


@cache
def _pair(name: str, secret: str) -> tuple[Key, Ed25519PrivateKey]:
    private = Ed25519PrivateKey.from_private_bytes(sha256(b"cutcard/log-key/v1\0" + secret.encode()).digest())
    return Key(name, private.public_key().public_bytes_raw()), private
