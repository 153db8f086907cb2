"""Runs a statement that a user typed."""

from collections.abc import Iterator
from contextlib import contextmanager

from pymysql.cursors import SSCursor

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.model import DatabaseError, DedupError

READ_ONLY_REFUSAL = 1792


@contextmanager
def run_query(database: Database, sql: str, may_write: bool) -> Iterator[SSCursor]:
    """In a session of its own, with the server's usual time zone and mode, as any other client would have."""
    with Connection(database) as connection:
        connection.rows("SET time_zone = @@GLOBAL.time_zone, sql_mode = @@GLOBAL.sql_mode")
        if not may_write:
            connection.rows("SET SESSION TRANSACTION READ ONLY")
        try:
            with connection.stream(sql.replace("%", "%%")) as rows:
                yield rows
        except DatabaseError as error:
            if error.code == READ_ONLY_REFUSAL and not may_write:
                raise DedupError("That statement would change the database. If you mean it to, add --write.") from None
            raise
        except UnicodeError:
            raise DedupError(
                "The statement or its rows hold bytes that are not UTF-8. Use a UTF-8 locale, or HEX()."
            ) from None
