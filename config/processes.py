"""Running web, worker and beat together, and stopping them together."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

_CELERY = [sys.executable, "-m", "celery", "--quiet", "--app", "config.celery"]
COMMANDS = {
    "web": [sys.executable, "-m", "config", "serve"],
    "worker": [*_CELERY, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"],
    "beat": [*_CELERY, "beat"],
}
GRACE_SECONDS = 8


def supervise(*, environment: dict[str, str], is_ready: Callable[[], bool], on_ready: Callable[[], None]) -> str | None:
    """Runs the processes until Ctrl-C, SIGTERM or the death of one. Returns the name of one that died by itself."""
    # A handler can interrupt another on the same thread, so it must take no lock.
    signals: list[int] = []

    def is_stopping() -> bool:
        time.sleep(0.2)
        return bool(signals)

    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda number, _: signals.append(number))
    children: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name, command in COMMANDS.items():
            children[name] = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL)
        announced = False
        while not is_stopping():
            if dead := [name for name, child in children.items() if child.poll() is not None]:
                return None if is_stopping() else dead[0]  # Ctrl-C reaches the children too
            if not announced and (announced := is_ready()):
                on_ready()
        return None
    finally:
        _stop(children)


def _stop(children: dict[str, subprocess.Popen[bytes]]) -> None:
    for name, child in children.items():
        # Beat has nothing to finish, and prints a traceback if a second signal finds it exiting on Ctrl-C.
        child.send_signal(signal.SIGKILL if name == "beat" else signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children.values():
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        child.kill()
        child.wait()
