"""Evidence as its readers meet it: in files, through the commands."""

import json
from contextlib import redirect_stdout
from io import StringIO

from django.utils import timezone

from audit.evidence.bundles import build_bundle
from audit.log.keys import public_keys
from audit.verifier import cli as verifier
from audit.witness import cli as witness


def bundle_of(scene):
    return json.loads(build_bundle(round_id=scene.round_id, player_id=scene.player_id, now=timezone.now()))


def save(path, document):
    path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
    return path


def _run(main, arguments, key):
    with redirect_stdout(StringIO()) as output:
        code = main([*map(str, arguments), "--key", str(key or public_keys()[0]), "--json"])
    return code, json.loads(output.getvalue())


def verify(*arguments, key=None):
    """`cutcard-verify`, as (exit code, result)."""
    return _run(verifier.main, arguments, key)


def run_witness(*arguments, key=None):
    return _run(witness.main, arguments, key)
