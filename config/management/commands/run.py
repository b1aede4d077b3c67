import os
import socket
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection
from django.utils import timezone

import config
from config.demo.casino import access_details, rounds_due
from config.demo.opening import prepare_demo
from config.demo.seamless import follow_port
from config.processes import supervise
from core.commands import BadInput, CutcardCommand


class Command(CutcardCommand):
    help = "Migrate, create the demo once (never in production), and run web, worker and beat until Ctrl-C."
    needs_database = False

    def run(self, **options: Any) -> None:
        if _is_listening():
            raise BadInput(f"PORT: something already listens on {settings.HOST}:{settings.PORT}. Try another PORT.")
        call_command("migrate", verbosity=0)
        if not settings.PRODUCTION:
            rounds = rounds_due()
            with self.progress("Playing the demo's first month", rounds) as advance:
                prepare_demo(rounds=rounds, on_progress=advance)
            follow_port(now=timezone.now())
        connection.close()

        # The children must find this code from any folder.
        path = [str(Path(config.__file__).parent.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(path), "PYTHONSAFEPATH": "1"}
        if dead := supervise(environment=environment, is_ready=_is_listening, on_ready=self._announce):
            raise CommandError(f"The {dead} process stopped, so the others were stopped too.")

    def _announce(self) -> None:
        result, lines = ({}, []) if settings.PRODUCTION else access_details()
        self.report({"url": settings.PUBLIC_URL} | result, f"Cutcard is running at {settings.PUBLIC_URL}", *lines)
        self.stdout.flush()


def _is_listening() -> bool:
    try:
        socket.create_connection((settings.HOST, settings.PORT), timeout=1).close()
    except OSError:
        return False
    return True
