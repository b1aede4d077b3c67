"""The queue of certification packs. A worker runs `certify` for each, and keeps the files in the database."""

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
from audit.event_kinds import PACK_EXPORTED, PACK_REQUESTED
from core.commands import FAILED_CHECK
from core.errors import Refusal
from core.events.journal import record
from core.jobs.queue import claim
from core.locking import lock
from games.models import RuleVersion
from games.tables.config import config_of

logger = logging.getLogger(__name__)

MAX_TRIES = 3
LEASE = timedelta(minutes=15)  # also the time limit of `certify`
_SOURCE = Path(__file__).resolve().parents[2]


@transaction.atomic
def request_pack(*, version: RuleVersion, actor: str, now: datetime) -> Pack:
    table = lock(version.table)
    if version.packs.filter(status=Pack.Status.WAITING).exists():
        raise Refusal("pack_waiting", "A pack for these rules is being made already.")
    pack = version.packs.create(seed=version.packs.count() + 1, requested_by=actor, requested_at=now, due_at=now)
    requested = PACK_REQUESTED(version.id, pack.id, seed=pack.seed)
    record(table.operator.stream, requested, actor=actor, now=now, subject=table.id)
    return pack


@transaction.atomic
def export_pack(*, pack: Pack, actor: str, now: datetime) -> bytes:
    table = pack.rule_version.table
    exported = PACK_EXPORTED(pack.rule_version_id, pack.id, sha256=pack.sha256)
    record(table.operator.stream, exported, actor=actor, now=now, subject=table.id)
    return bytes(pack.archive)


def make_due_pack(*, now: datetime, options: Sequence[str] = ()) -> None:
    """Makes the pack that has waited longest, if there is one. `options` go to `certify`."""
    if not (lease := claim(Pack.objects.order_by("due_at"), duration=LEASE, now=now)):
        return
    if lease.item.tries > MAX_TRIES:
        lease.finish(status=Pack.Status.BROKEN)
        return
    try:
        ok, archive = _certify(lease.item, options)
    except (subprocess.SubprocessError, OSError) as error:
        logger.error("Could not make pack %s: %s %s", lease.item.id, error, getattr(error, "stderr", ""))
        lease.release(now)
    else:
        status = Pack.Status.READY if ok else Pack.Status.CHECK_FAILED
        lease.finish(status=status, archive=archive, sha256=sha256(archive).hexdigest())


def _certify(pack: Pack, options: Sequence[str]) -> tuple[bool, bytes]:
    """Runs `certify` in a process of its own, since it would hold the interpreter's lock for half a minute."""
    version, table = pack.rule_version, pack.rule_version.table
    arguments = [f"--title={table.operator.name}: {table.name}, {version}", f"--seed={pack.seed}", "--jobs=1"]
    if table.declared_rtp is not None and config_of(table).book.id == version.id:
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
