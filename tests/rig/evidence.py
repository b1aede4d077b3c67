"""Evidence as its readers meet it: in files, through the commands."""

import csv
import hashlib
import json
import zipfile
from contextlib import redirect_stdout
from io import StringIO

from django.utils import timezone

from audit.evidence.bundles import build_bundle, signed
from audit.log.keys import public_keys
from audit.verifier import cli as verifier
from audit.witness import cli as witness


def bundle_of(scene):
    return json.loads(build_bundle(round_id=scene.round_id, player_id=scene.player_id, now=timezone.now()))


def save(path, document):
    path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
    return path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def sheet(path, name):
    return list(csv.DictReader(StringIO(members(path)[name].decode("utf-8-sig"))))


def repack(path, whole, changes, *, resigned=True):
    """Writes an archive's members with these changes. One that is changed to None is left out."""
    files = {name: content for name, content in (whole | changes).items() if content is not None}
    if resigned:
        manifest = json.loads(files["manifest.json"])
        for name, content in changes.items():
            manifest["files"][name] = {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        files["manifest.json"] = json.dumps(signed(manifest))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def _run(main, arguments, key):
    with redirect_stdout(StringIO()) as output:
        code = main([*map(str, arguments), "--key", str(key or public_keys()[0]), "--json"])
    return code, json.loads(output.getvalue())


def verify(*arguments, key=None):
    """`cutcard-verify`, as (exit code, result)."""
    return _run(verifier.main, arguments, key)


def run_witness(*arguments, key=None):
    return _run(witness.main, arguments, key)
