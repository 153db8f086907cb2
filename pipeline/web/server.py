"""Runs the HTTP server in threads, and the daemon's passes in the main one, which is where signals land."""

import logging
import os
import socket
import threading
from contextlib import suppress

import uvicorn

from pipeline.api import Dedup
from pipeline.model import Article, DedupError
from pipeline.settings import Settings
from pipeline.web.app import make_app
from pipeline.web.guard import Guard, is_loopback
from pipeline.web.monitor import Monitor
from pipeline.web.service import Service

MOST_CONNECTIONS = 500
GRACE_SECONDS = 2  # For requests that are under way when it is told to stop.
WARM_UP = Article("Loading the index and the compiled code takes a while, which the first caller is spared.")

log = logging.getLogger(__name__)


def serve(dedup: Dedup) -> None:
    """Runs until interrupted."""
    with suppress(KeyboardInterrupt), _listen(dedup.settings) as listener:
        host, port = listener.getsockname()[:2]
        service = Service(dedup)
        monitor = Monitor(service)
        config = uvicorn.Config(
            make_app(service, Guard(dedup.settings.token, is_local=is_loopback(host)), monitor),
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_keep_alive=75,  # Longer than proxies keep theirs, so it is they who close.
        )
        logging.getLogger("uvicorn").handlers = logging.getLogger("pipeline").handlers
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        threading.Thread(target=_warm_up, args=[service], daemon=True).start()
        log.info("Serving on http://%s:%d/", f"[{host}]" if ":" in host else host, port)
        try:
            dedup.keep_current(monitor.note_pass)
        finally:
            server.should_exit = True
            thread.join(GRACE_SECONDS)


def _listen(settings: Settings) -> socket.socket:
    try:
        found = socket.getaddrinfo(settings.host.strip("[]"), settings.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise DedupError(f"--host {settings.host} is neither an address nor a known name. Try 127.0.0.1.") from None
    family, *_, address = min(found, key=lambda choice: choice[0])  # IPv4, if the name has both.
    if not is_loopback(str(address[0])) and not settings.token.strip():
        raise DedupError(
            f"On {settings.host}, other machines could read the articles and make rulings. Set GATHER_DEDUP_TOKEN to "
            "a long secret, such as `openssl rand -hex 24` prints, or leave out --host."
        )
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise DedupError(
            f"Cannot listen on port {settings.port} of {settings.host}: {os.strerror(error.errno or 0)}. "
            "Choose another --port, or check --host."
        ) from None
    # Connections inherit this. Without it, each answer's body would wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(service: Service) -> None:
    with suppress(DedupError):
        service.check(WARM_UP)
