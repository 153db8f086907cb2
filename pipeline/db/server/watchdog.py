"""Hangs up on connections that have gone silent. A slow statement is left alone, as the server says it is at work."""

import threading
import time
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakSet

from pipeline.db.server.messages import UNREACHABLE
from pipeline.model import DatabaseError

if TYPE_CHECKING:
    from pipeline.db.server.connection import Connection

ROUND_SECONDS = 10.0

_watched: "WeakSet[Connection]" = WeakSet()
_lock = threading.Lock()


def watch(connection: "Connection") -> None:
    with _lock:
        _watched.add(connection)
        _start()


@cache
def _start() -> None:
    threading.Thread(target=_patrol, name="watchdog", daemon=True).start()


def _patrol() -> None:
    suspects: dict[Connection, float] = {}
    while True:
        due = time.monotonic()
        while time.monotonic() < due + ROUND_SECONDS:
            time.sleep(min(ROUND_SECONDS, 1))
        # It takes two rounds, as an answer may just be on its way.
        earlier, suspects = suspects, _unanswered(due)
        for connection in [connection for connection, since in suspects.items() if earlier.get(connection) == since]:
            connection.hang_up()


def _unanswered(before: float) -> dict["Connection", float]:
    """The connections that have waited since then for a server that is not working for them, and since when."""
    with _lock:
        waits = {connection: since for connection in _watched if (since := connection.waiting_since) and since < before}
    for database, asker in {connection.database: connection for connection in waits}.items():
        try:
            at_work = asker.sessions_at_work()
        except DatabaseError as error:  # A server that is only too busy for another connection is not silent.
            at_work = set() if error.code in UNREACHABLE else {connection.session_id for connection in waits}
        waits = {
            one: since for one, since in waits.items() if one.database != database or one.session_id not in at_work
        }
    return waits
