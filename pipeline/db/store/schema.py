"""Names and creates the result tables, and replaces those whose shape is out of date."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from pymysql.constants import ER

from pipeline.db.server.connection import Connection, quote
from pipeline.db.server.messages import DENIED
from pipeline.db.source.columns import Column, list_columns, list_tables, split_name
from pipeline.db.source.sources import INCOMING, OUTGOING, RESULT_TABLES
from pipeline.model import DatabaseError
from pipeline.settings import ROOT

SCHEMA_VERSION = 2
KEYED = ("articles", "links", "sizes")  # Their ids have the type of the source's key.
INDEXED_WIDTH = 500  # Of an id. With a table's name beside it, this is within InnoDB's limit.
SWAP_TRIES, SWAP_PAUSE_SECONDS = 100, 3


class Shape(NamedTuple):
    key: Column
    names_sources: bool  # Version 1 did not.


@dataclass(frozen=True)
class Tables:
    """`tables["links"]` is a table's name as SQL."""

    schema: str
    prefix: str
    stage: str = ""  # Comes between the prefix and the name of a keyed table that is not the one that readers see.

    @classmethod
    def named(cls, connection: Connection, prefix: str) -> "Tables":
        return cls(*split_name(connection, prefix))

    def __getitem__(self, name: str) -> str:
        return quote(self.schema, self.prefix + self.stage * (name in KEYED) + name)

    def __str__(self) -> str:
        return f"{self.schema}.{self.prefix}*"

    def existing(self, connection: Connection) -> set[str]:
        tables = list_tables(connection, self.schema)
        return {
            name
            for name in (*RESULT_TABLES, "marks")
            if {self.prefix + name, self.prefix.lower() + name} & tables.keys()
        }

    def shape(self, connection: Connection) -> Shape:
        columns = {column.name: column for column in list_columns(connection, f"{self.schema}.{self.prefix}articles")}
        return Shape(columns["article_id"], "source" in columns)

    def create(self, connection: Connection, names: Iterable[str], key_type: str = "") -> None:
        key = Column("", key_type.partition(" COLLATE")[0], None, False, False)
        fields = {
            "key": key_type,
            "indexed": f"({INDEXED_WIDTH})"
            if key.width > 2 * INDEXED_WIDTH or (key.width > INDEXED_WIDTH and not key.is_bytes)
            else "",
        }
        script = re.sub("--.*", "", (ROOT / "sql" / f"{SCHEMA_VERSION:03}_results.sql").read_text("utf-8"))
        for statement in script.split(";"):
            if (made := re.search(r"\{(\w+)}", statement)) and made[1] in names:
                connection.rows(statement.format(**fields, **{name: self[name] for name in RESULT_TABLES}))

    def drop(self, connection: Connection, names: Iterable[str]) -> None:
        connection.rows(f"DROP TABLE IF EXISTS {', '.join(self[name] for name in names)}")

    def draft(self, connection: Connection, key_type: str) -> "Tables":
        """Empty keyed tables to fill, while readers still see the old ones."""
        draft = replace(self, stage=INCOMING)
        draft.drop(connection, KEYED)
        draft.create(connection, KEYED, key_type)
        return draft

    def adopt(self, connection: Connection, draft: "Tables", key_type: str) -> None:
        """Puts a draft in place of the keyed tables: at one stroke, if the account may rename tables."""
        old = replace(self, stage=OUTGOING)
        old.drop(connection, KEYED)
        swaps = (f"{self[name]} TO {old[name]}, {draft[name]} TO {self[name]}" for name in KEYED)
        try:
            _when_unused(partial(connection.rows, f"RENAME TABLE {', '.join(swaps)}"), connection)
        except DatabaseError as error:
            if error.code not in DENIED:
                raise
            _when_unused(partial(self.drop, connection, KEYED), connection)
            self.create(connection, KEYED, key_type)
            with connection.transaction():
                for name in KEYED:
                    connection.rows(f"INSERT INTO {self[name]} SELECT * FROM {draft[name]}")
        _when_unused(partial(self.create, connection, ["groups"]), connection)
        old.drop(connection, KEYED)
        draft.drop(connection, KEYED)


def _when_unused(change: Callable[[], object], connection: Connection) -> None:
    """A change of a table waits for its readers, and makes all later ones wait too. So it only ever waits a moment."""
    usual = connection.value("SELECT @@lock_wait_timeout")
    connection.rows("SET lock_wait_timeout = 1")
    try:
        for _ in range(SWAP_TRIES):
            try:
                change()
                return
            except DatabaseError as error:
                if error.code != ER.LOCK_WAIT_TIMEOUT:
                    raise
            time.sleep(SWAP_PAUSE_SECONDS)
    finally:
        connection.rows("SET lock_wait_timeout = %s", usual)
    raise DatabaseError(
        "The result tables need a new shape, but a client has long had a transaction open on them. Commit or close it.",
        ER.LOCK_WAIT_TIMEOUT,
    )
