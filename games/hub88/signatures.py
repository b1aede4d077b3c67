"""The RSA signatures with which Hub88 and Cutcard both sign their calls."""

import base64
from functools import lru_cache

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.hashes import SHA256

HEADER = "X-Hub88-Signature"
KEY_BITS = 2048


def new_private_key() -> str:
    key = rsa.generate_private_key(public_exponent=65537, key_size=KEY_BITS)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return pem.decode()


def public_key_of(private_key: str) -> str:
    return _pem(_private(private_key).public_key())


def parse_public_key(text: str) -> str:
    """Read a PEM key as it survives email and chat: with any line breaks, or without its first and last line."""
    letters = "".join(part for part in text.lstrip("\ufeff").split("-----") if "KEY" not in part.split())
    try:
        key = serialization.load_der_public_key(base64.b64decode("".join(letters.replace("\\n", " ").split())))
    except (ValueError, UnsupportedAlgorithm):
        raise ValueError("Must be a public key in PEM, which starts with -----BEGIN PUBLIC KEY-----.") from None
    if not isinstance(key, rsa.RSAPublicKey) or key.key_size < KEY_BITS:
        raise ValueError(f"Must be an RSA key of {KEY_BITS} bits or more.")
    return _pem(key)


def sign(body: bytes, private_key: str) -> str:
    return base64.b64encode(_private(private_key).sign(body, padding.PKCS1v15(), SHA256())).decode()


def is_signed(body: bytes, signature: str, public_key: str) -> bool:
    try:
        key = serialization.load_pem_public_key(public_key.encode())
        if not isinstance(key, rsa.RSAPublicKey):
            return False
        key.verify(base64.b64decode(signature, validate=True), body, padding.PKCS1v15(), SHA256())
    except (InvalidSignature, ValueError):
        return False
    return True


@lru_cache(maxsize=256)  # loading checks the key, which takes longer than many signatures
def _private(pem: str) -> rsa.RSAPrivateKey:
    key = serialization.load_pem_private_key(pem.encode(), None)
    if not isinstance(key, rsa.RSAPrivateKey):
        raise ValueError("Hub88 signs with RSA.")
    return key


def _pem(key: rsa.RSAPublicKey) -> str:
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
