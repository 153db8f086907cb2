"""Connections that can only read, shared by the threads of a process."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.messages import UNREACHABLE
from pipeline.model import DatabaseError, DedupError

TRUSTED_SECONDS = 0.2  # A connection that has been idle for longer is tried first.

_idle: defaultdict[Database, list[tuple[Connection, float]]] = defaultdict(list)
_idle_lock = threading.Lock()


@contextmanager
def borrow(database: Database) -> Iterator[Connection]:
    """A connection for this thread alone, kept afterwards for the next that needs one unless it has failed."""
    connection = _take(database)
    try:
        yield connection
    except BaseException as error:
        if isinstance(error, DatabaseError) and error.code in UNREACHABLE:
            close_idle(database)  # The others would each take as long to fail.
        elif isinstance(error, DedupError) and connection.is_open:
            _keep(connection)
            raise
        connection.close()
        raise
    _keep(connection)


def close_idle(database: Database) -> None:
    with _idle_lock:
        for connection, _ in _idle.pop(database, []):
            connection.close()


def _take(database: Database) -> Connection:
    with _idle_lock:
        connection, since = _idle[database].pop() if _idle[database] else (None, 0)
    if connection and connection.is_open and (time.monotonic() < since + TRUSTED_SECONDS or connection.is_alive()):
        return connection
    if connection:
        close_idle(database)
    connection = Connection(database)
    connection.rows("SET SESSION TRANSACTION READ ONLY")
    connection.rows("SET net_write_timeout = 600")  # Kernels may compile between two pages of one stream.
    return connection


def _keep(connection: Connection) -> None:
    with _idle_lock:
        _idle[connection.database].append((connection, time.monotonic()))
