"""Runs a statement that a user typed."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.db.server.connection import Connection, Stream
from pipeline.db.server.database import Database
from pipeline.model import DatabaseError, DedupError

READ_ONLY_REFUSAL = 1792
READING_VERBS = ("select", "with", "table", "values", "show", "describe", "desc", "explain", "help")
# What a read-only transaction lets a reading statement do all the same.
SIDE_EFFECTS = {
    r"/\*m?!": "has a versioned comment, which the server runs",
    r"into\s+(outfile|dumpfile)\b": "would write a file on the server",
    r"for\s+(update|share)\b|lock\s+in\s+share\s+mode": "would lock rows against the crawler",
    r"\b(get_lock|service_get_\w+)\s*\(": "would take a lock",
    r"\b(group_replication|asynchronous_connection|keyring|audit_log|version_tokens)_\w+\s*\(": "manages the server",
}


@contextmanager
def run_query(database: Database, sql: str, may_write: bool) -> Iterator[Stream]:
    """In a session of its own, with the server's usual time zone and mode, as any other client would have."""
    with Connection(database) as connection:
        connection.rows("SET time_zone = @@GLOBAL.time_zone, sql_mode = @@GLOBAL.sql_mode")
        connection.rows("SET net_write_timeout = 3600")  # The rows may be going to a pager.
        if not may_write:
            if effect := side_effect(sql, connection.value("SELECT @@sql_mode")):
                raise _refusal(effect)
            connection.rows("SET SESSION TRANSACTION READ ONLY")
        try:
            with connection.stream(sql.replace("%", "%%")) as rows:
                yield rows
        except DatabaseError as error:
            if error.code == READ_ONLY_REFUSAL and not may_write:
                raise _refusal("would change the database") from None
            raise
        except UnicodeError:
            raise DedupError(
                "The statement or its rows hold bytes that are not UTF-8. Use a UTF-8 locale, or HEX()."
            ) from None


def side_effect(sql: str, mode: str = "") -> str:
    """What a statement would do beyond reading, if anything."""
    code = _code(sql, mode).lower()
    verb = re.search(r"\w+", code)
    if verb and verb[0] not in READING_VERBS:
        return "is no SELECT, SHOW or EXPLAIN: either its SQL syntax is wrong, or it may change the server"
    return next((effect for pattern, effect in SIDE_EFFECTS.items() if re.search(pattern, code)), "")


def _code(sql: str, mode: str) -> str:
    """The statement without its strings, comments and quoted names, as the server's mode delimits them."""
    escaping = "" if "NO_BACKSLASH_ESCAPES" in mode else "'" if "ANSI_QUOTES" in mode else "'\""
    quoted = [
        rf"{mark}(?:[^{mark}\\]|\\.)*{mark}" if mark in escaping else f"{mark}[^{mark}]*{mark}" for mark in "'\"`"
    ]
    comments = [r"/\*(?!M?!).*?\*/", r"(?:#|--(?=[\x00-\x20]))[^\n]*"]
    function = r"""[`"](\w+)[`"](?=\s*\()"""  # Quoting a function's name still calls it.
    return re.sub("|".join([function, *quoted, *comments]), r" \1 ", sql, flags=re.DOTALL)


def _refusal(effect: str) -> DedupError:
    return DedupError(f"That statement {effect}. If you mean it, add --write.")
