"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

HINTS = {
    "initdb": "PostgreSQL (Debian: apt-get install postgresql)",
    "redis-server": "Redis (Debian: apt-get install redis-server)",
    "chromium": "Chromium (Debian: apt-get install chromium)",
}


def find_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else shutil.which(name)


def need(name, hint=None):
    """The program's path. Without it the test is skipped, with what to install; in CI it fails."""
    if not (path := find_program(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"install {hint or HINTS.get(name, name)} to run this")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, *, seconds=60, what="the condition"):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, *, stop=signal.SIGTERM, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        process.send_signal(stop)
        process.wait()


@contextmanager
def postgresql():
    """Yields the URL of a superuser's empty database."""
    programs, port = Path(need("initdb")).resolve().parent, free_port()
    with tempfile.TemporaryDirectory(prefix="cutcard-postgresql-") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        initdb = [programs / "initdb", "-D", "data", "-U", "cutcard", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(initdb, check=True, capture_output=True, **options)
        server = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-N", "200", "-F"]
        url = f"postgresql://cutcard@127.0.0.1:{port}/postgres"
        with running(server, stop=signal.SIGQUIT, **options):
            wait_for(lambda: _accepts(url), what="PostgreSQL")
            yield url


def _accepts(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True


@contextmanager
def redis():
    """Yields the server's URL."""
    port = free_port()
    with running([need("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]):
        wait_for(lambda: is_listening(port), what="Redis")
        yield f"redis://127.0.0.1:{port}/0"
