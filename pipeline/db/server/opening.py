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
def open_database(settings: Settings, embedded_name: str = "gather") -> Iterator[Database]:
    """The configured database or, if there is none, the embedded one, which runs until the block ends."""
    with ExitStack() as stack:
        if settings.db:
            database = Database.from_url(settings.db, settings.password, settings.ssl_ca)
        elif sys.platform == "win32":
            raise DedupError("The embedded MySQL needs Linux or macOS. Name a server with --db.")
        else:
            from pipeline.db.server.embedded import data_folder, embedded_database

            database = stack.enter_context(embedded_database(embedded_name))
            logging.getLogger(__name__).info("Using %s, in %s.", database, data_folder())
        stack.callback(close_idle, database)
        yield database


@contextmanager
def scratch_database() -> Iterator[Database]:
    """A new database on the embedded server, dropped when the block ends."""
    with open_database(Settings(), f"demo_{secrets.token_hex(4)}") as database:
        try:
            yield database
        finally:
            with Connection(database) as connection:
                connection.rows(f"DROP DATABASE {database.name}")
