"""Packs that staff ask for. A worker runs `certify` for each, and keeps the files in the database."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from django.db import transaction

from audit.certification.models import Pack
from core.commands import FAILED_CHECK
from core.errors import Refusal
from core.events.journal import record
from games.models import RuleVersion
from games.tables.changes import lock
from games.tables.terms import terms_of

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
LEASE = timedelta(minutes=15)  # after which the work is stopped, or its worker is taken for dead
_SOURCE = Path(__file__).resolve().parents[2]


@transaction.atomic
def request_pack(*, version: RuleVersion, actor: str, now: datetime) -> Pack:
    table = lock(version.table)
    if version.packs.filter(status=Pack.Status.WAITING).exists():
        raise Refusal("pack_waiting", "A pack for these rules is being made already.")
    pack = version.packs.create(seed=version.packs.count() + 1, requested_by=actor, requested_at=now, due_at=now)
    body = {"version": str(version.id), "pack": str(pack.id), "seed": pack.seed}
    record(table.operator.stream, "pack.requested", body, actor=actor, now=now, subject=table.id)
    return pack


@transaction.atomic
def export_pack(*, pack: Pack, actor: str, now: datetime) -> bytes:
    table = pack.rule_version.table
    body = {"version": str(pack.rule_version_id), "pack": str(pack.id), "sha256": pack.sha256}
    record(table.operator.stream, "pack.exported", body, actor=actor, now=now, subject=table.id)
    return bytes(pack.archive)


def make_due_pack(*, now: datetime, options: Sequence[str] = ()) -> None:
    """Make the one that has waited longest, if any. `options` go to `certify`."""
    if pack := Pack.objects.filter(due_at__lte=now).order_by("due_at").first():
        _attempt(pack, options, now)


def _attempt(pack: Pack, options: Sequence[str], now: datetime) -> None:
    waiting = Pack.objects.filter(pk=pack.pk, status=Pack.Status.WAITING)
    if pack.attempts >= MAX_ATTEMPTS:
        waiting.update(status=Pack.Status.BROKEN, due_at=None)
    elif waiting.filter(attempts=pack.attempts).update(attempts=pack.attempts + 1, due_at=now + LEASE):
        try:
            ok, archive = _certify(pack, options)
        except (subprocess.SubprocessError, OSError) as error:
            logger.error("Could not make pack %s: %s %s", pack.id, error, getattr(error, "stderr", ""))
            waiting.update(due_at=now)
        else:
            status = Pack.Status.READY if ok else Pack.Status.CHECK_FAILED
            waiting.update(status=status, due_at=None, archive=archive, sha256=sha256(archive).hexdigest())


def _certify(pack: Pack, options: Sequence[str]) -> tuple[bool, bytes]:
    """In a process of its own: half a minute of shuffling would hold the interpreter's lock against other tasks."""
    version, table = pack.rule_version, pack.rule_version.table
    arguments = [f"--title={table.operator.name}: {table.name}, {version}", f"--seed={pack.seed}", "--jobs=1"]
    if table.declared_rtp is not None and terms_of(table).book.id == version.id:
        arguments.append(f"--declared-rtp={table.declared_rtp}")
    path = os.pathsep.join(filter(None, [str(_SOURCE), os.environ.get("PYTHONPATH")]))
    with TemporaryDirectory() as folder:
        done = subprocess.run(
            [sys.executable, "-m", "config", "certify", "--json", "--rules=-", f"--out={folder}", *arguments, *options],
            input=json.dumps(version.rules),
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": path},
            timeout=LEASE.total_seconds(),
            check=False,
        )
        # A crash exits as a failed check does, but reports nothing.
        if done.returncode != FAILED_CHECK or not done.stdout:
            done.check_returncode()
        with ZipFile(archive := BytesIO(), "w", ZIP_DEFLATED) as files:
            for file in sorted(Path(folder).iterdir()):
                files.write(file, file.name)
    return done.returncode == 0, archive.getvalue()
