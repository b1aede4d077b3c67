"""A TCP relay between the test's own database connection and PostgreSQL. It counts round trips, and can break one."""

import select
import socket
from contextlib import contextmanager, suppress
from threading import Thread

import psycopg
from django.db import connection

# The backend is terminated before it gets the request; the request is lost; the request is run, and its response lost.
FAULTS = ("terminated", "request lost", "response lost")


class Relay:
    def __init__(self, listener, observer):
        self._listener, self.observer, self._port = listener, observer, connection.settings_dict["PORT"]
        self.start_counting()

    def start_counting(self, *, fault=None, at_trip=None):
        self.trips, self._fault, self._at_trip = 0, fault, at_trip
        self._backend = connection.connection and connection.connection.info.backend_pid

    def terminate_backend(self):
        self.observer.execute("SELECT pg_terminate_backend(%s)", [self._backend])
        self.wait_for_backend_to_end()

    def wait_for_backend_to_end(self):
        while self.observer.execute("SELECT 1 FROM pg_stat_activity WHERE pid = %s", [self._backend]).fetchone():
            pass

    def serve(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client):
        with client, socket.create_connection(("127.0.0.1", self._port)) as server, suppress(OSError):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            last, fault = server, None
            while data := (source := select.select([server, client], [], [])[0][0]).recv(65536):
                if source is client and last is server:
                    self.trips += 1
                    fault = self._fault if self.trips == self._at_trip else None
                    if fault == "terminated":
                        self.terminate_backend()
                if fault == ("request lost" if source is client else "response lost"):
                    return
                (server if source is client else client).sendall(data)
                last = source


@contextmanager
def database_relay():
    """This thread's connection goes through the relay until the block ends. It needs `transactional_db`."""
    direct = connection.settings_dict
    url = "postgresql://{USER}@{HOST}:{PORT}/{NAME}".format(**direct)
    with socket.create_server(("127.0.0.1", 0)) as listener, psycopg.connect(url, autocommit=True) as observer:
        connection.close()
        relay = Relay(listener, observer)
        Thread(target=relay.serve, daemon=True).start()
        connection.settings_dict = direct | {"PORT": listener.getsockname()[1]}
        try:
            yield relay
        finally:
            connection.close()
            connection.settings_dict = direct
            listener.shutdown(socket.SHUT_RDWR)
