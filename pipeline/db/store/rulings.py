"""Operators' rulings, as they are stored."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pipeline.db.server.connection import Connection
from pipeline.db.source.sources import Sources
from pipeline.db.store.schema import SCHEMA_VERSION, Tables
from pipeline.db.store.state import State
from pipeline.model import Ruling


class StoredRuling(NamedTuple):
    """`sql/002_results.sql` describes the fields."""

    ruling_id: int
    ruling: Ruling
    marked_at: datetime
    seen: str = ""
    holds: bool = True


def read_rulings(connection: Connection, tables: Tables, state: State, sources: Sources) -> list[StoredRuling]:
    """The oldest first."""
    if state.schema_version == SCHEMA_VERSION:
        columns = "ruling, first_source, first_id, second_source, second_id, is_sampled, marked_at, seen, holds"
        rows = connection.rows(f"SELECT ruling_id, {columns} FROM {tables['rulings']} ORDER BY 1")
    elif "marks" in tables.existing(connection):
        columns, [name] = "ruling, %s, first_id, %s, second_id, 0, marked_at, '', 1", state.sources
        rows = connection.rows(f"SELECT mark_id, {columns} FROM {tables['marks']} ORDER BY 1", name, name)
    else:
        rows = ()
    return [
        StoredRuling(
            number,
            Ruling(word, sources.key(a, first), b and sources.key(b, second), bool(is_sampled)),
            at,
            seen,
            bool(holds),
        )
        for number, word, a, first, b, second, is_sampled, at, seen, holds in rows
    ]


def read_witnesses(connection: Connection, tables: Tables, numbers: Sequence[int]) -> dict[int, str]:
    sql = f"SELECT ruling_id, witness FROM {tables['rulings']} WHERE ruling_id IN %s"
    return {row[0]: row[1] for row in connection.rows_for(sql, numbers)}


def save_ruling(connection: Connection, tables: Tables, stored: StoredRuling, witness: str | None) -> None:
    """A new one comes with its witness."""
    number, (word, first, second, is_sampled), marked_at, seen, holds = stored
    if witness is None:
        connection.rows(
            f"UPDATE {tables['rulings']} SET seen = %s, holds = %s WHERE ruling_id = %s", seen, holds, number
        )
        return
    row = {"ruling_id": number, "ruling": word, "first_source": first.source, "first_id": first.id_text}
    row |= {"second_source": second.source, "second_id": second.id_text} if second else {}
    more = {"is_sampled": is_sampled, "marked_at": marked_at, "witness": witness, "seen": seen, "holds": holds}
    connection.save(tables["rulings"], row | more)


def delete_rulings(connection: Connection, tables: Tables, numbers: Sequence[int]) -> None:
    connection.rows_for(f"DELETE FROM {tables['rulings']} WHERE ruling_id IN %s", numbers)
