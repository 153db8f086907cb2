"""The right to write the results."""

import hashlib
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pipeline.db.server.connection import Connection
from pipeline.db.store.schema import Tables
from pipeline.model import DatabaseError

LEASE_SECONDS = 45  # The server ends a holder's session, and so frees the lock, if it hears nothing for this long.

log = logging.getLogger(__name__)


def lock_name(tables: Tables) -> str:
    return "gather-dedup:" + hashlib.sha256(str(tables).lower().encode()).hexdigest()[:40]


@contextmanager
def take_turn(connection: Connection, tables: Tables) -> Iterator[None]:
    """The lock goes with the connection, so a writer that loses one has lost the other."""
    connection.rows(f"SET wait_timeout = {LEASE_SECONDS}")
    if not connection.value("SELECT GET_LOCK(%s, 0)", lock_name(tables)):
        log.info("Another pass is writing %s. Waiting for it to finish.", tables)
        while not connection.value("SELECT GET_LOCK(%s, 1)", lock_name(tables)):
            pass
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 5) and connection.is_alive():
            pass

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()
        with suppress(DatabaseError):
            connection.rows("DO RELEASE_LOCK(%s)", lock_name(tables))
