"""Operators' rulings, as they are stored."""

from contextlib import suppress

from pipeline.db.server.connection import Connection
from pipeline.db.source.table import Source, id_text
from pipeline.db.store.schema import Tables
from pipeline.model import DedupError, Ruling


def read_rulings(connection: Connection, tables: Tables, source: Source) -> list[Ruling]:
    marks = []
    for first, second, ruling in connection.rows(
        f"SELECT first_id, second_id, ruling FROM {tables['marks']} ORDER BY mark_id"
    ):
        with suppress(DedupError):  # An id from before the key changed its type names no article now.
            marks.append(Ruling(source.parse_id(first), source.parse_id(second), ruling))
    return marks


def save_ruling(connection: Connection, tables: Tables, mark: Ruling) -> None:
    ids = id_text(mark.first), id_text(mark.second)
    connection.rows(f"DELETE FROM {tables['marks']} WHERE (first_id, second_id) IN (%s, %s)", ids, ids[::-1])
    if mark.ruling != "clear":
        columns = "first_id, second_id, ruling, marked_at"
        connection.rows(f"INSERT INTO {tables['marks']} ({columns}) VALUES (%s, %s, %s, NOW())", *ids, mark.ruling)
