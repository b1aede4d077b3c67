from functools import cache

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.rig.wallet import hub88_key

_one_key = cache(rsa.generate_private_key)


@pytest.fixture
def remote_casino(remote_casino):
    """These Hub88 operators share one signing key, since making one takes longer than most tests."""

    def make(protocol="seamless", **options):
        if protocol == "hub88":
            hub88_key()  # Hub88's own is another
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(rsa, "generate_private_key", _one_key)
            return remote_casino(protocol, **options)

    return make
