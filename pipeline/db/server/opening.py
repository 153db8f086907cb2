"""From settings to the database that they name."""

import logging
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.pool import close_idle
from pipeline.model import DedupError
from pipeline.settings import Settings


@contextmanager
def open_database(settings: Settings, scratch: bool = False) -> Iterator[Database]:
    """The configured database or, if there is none, the embedded one, which runs until the block ends.

    A `scratch` database is a new one on the embedded server, and is dropped afterwards.
    """
    with ExitStack() as stack:
        if settings.db and not scratch:
            database = Database.from_url(settings.db, settings.password, settings.ssl_ca)
        elif sys.platform == "win32":
            raise DedupError("The embedded MySQL needs Linux or macOS. Name a server with --db.")
        else:
            from pipeline.db.server.embedded import data_folder, embedded_database

            database = stack.enter_context(embedded_database(f"demo_{secrets.token_hex(4)}" if scratch else "gather"))
            if scratch:
                stack.callback(_drop, database)
            logging.getLogger(__name__).info("Using %s, in %s.", database, data_folder())
        stack.callback(close_idle, database)
        yield database


def _drop(database: Database) -> None:
    with Connection(database) as connection:
        connection.rows(f"DROP DATABASE {database.name}")
