"""Idle connections, shared by the threads of a process."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database

_idle: defaultdict[Database, list[Connection]] = defaultdict(list)
_idle_lock = threading.Lock()


@contextmanager
def borrow(database: Database) -> Iterator[Connection]:
    """A connection for this thread alone, kept afterwards for the next that needs one unless something went wrong."""
    with _idle_lock:
        connection = _idle[database].pop() if _idle[database] else None
    if connection is None or not connection.is_alive():
        connection = Connection(database)
    try:
        yield connection
    except BaseException:
        connection.close()
        raise
    with _idle_lock:
        _idle[database].append(connection)


def close_idle(database: Database) -> None:
    with _idle_lock:
        for connection in _idle.pop(database, []):
            connection.close()
