"""The real web server on a thread of the test's own process, so that a test can use a socket and the ORM together."""

import socket
from contextlib import contextmanager
from threading import Thread

import uvicorn

from config.asgi import create_application
from tests.rig.servers import wait_for


@contextmanager
def web_server(application=None):
    """Yields the server's URL."""
    options = {"lifespan": "off", "ws": "none", "log_config": None, "timeout_graceful_shutdown": 1}
    application = application or create_application()
    server = uvicorn.Server(uvicorn.Config(application, interface="asgi3", timeout_keep_alive=75, **options))
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        wait_for(lambda: server.started, what="the web server")
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
