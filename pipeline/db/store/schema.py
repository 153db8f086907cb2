"""Names, creates and vouches for the result tables, and guards them with a lock."""

import hashlib
import json
import logging
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline.db.server.connection import Connection, quote
from pipeline.db.source.columns import list_tables, split_name
from pipeline.db.source.ranges import Keyed
from pipeline.db.source.table import Source
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import ROOT

MIGRATIONS = sorted((ROOT / "sql").glob("[0-9]*.sql"))
NAMES = ("state", "articles", "links", "sizes", "groups", "marks", "runs")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tables:
    """`tables["links"]` is a table's name as SQL."""

    schema: str
    prefix: str

    @classmethod
    def named(cls, connection: Connection, prefix: str) -> "Tables":
        return cls(*split_name(connection, prefix))

    def __getitem__(self, name: str) -> str:
        return quote(self.schema, self.prefix + name)

    def __str__(self) -> str:
        return f"{self.schema}.{self.prefix}*"

    @property
    def keyed(self) -> Keyed:
        return Keyed(self["articles"], "article_id", "source_checksum")

    @property
    def lock_name(self) -> str:
        return "gather-dedup:" + hashlib.sha256(str(self).lower().encode()).hexdigest()[:40]

    def existing(self, connection: Connection) -> list[str]:
        tables = list_tables(connection, self.schema)
        return [name for name in NAMES if {self.prefix + name, self.prefix.lower() + name} & tables.keys()]


class State(NamedTuple):
    """The row of the state table, which `sql/001_results.sql` describes."""

    schema_version: int
    source: str
    key_type: str
    settings: dict[str, Any]
    salt: int
    generation: int
    settled: int


@contextmanager
def take_turn(connection: Connection, tables: Tables) -> Iterator[None]:
    """Holds the right to write. It goes with the connection, so a writer that loses one has lost the other."""
    if not connection.value("SELECT GET_LOCK(%s, 0)", tables.lock_name):
        log.info("Another pass is writing %s. Waiting for it to finish.", tables)
        while not connection.value("SELECT GET_LOCK(%s, 1)", tables.lock_name):
            pass
    try:
        yield
    finally:
        with suppress(DatabaseError):
            connection.rows("DO RELEASE_LOCK(%s)", tables.lock_name)


def read_state(connection: Connection, tables: Tables) -> State | None:
    if "state" not in tables.existing(connection):
        return None
    version = connection.value(f"SELECT schema_version FROM {tables['state']}")
    if version is None:
        return None
    if version > len(MIGRATIONS):
        raise DedupError(
            f"The tables {tables} have schema version {version}, and this gather-dedup knows only up to "
            f"{len(MIGRATIONS)}. Upgrade gather-dedup."
        )
    state = State(*connection.rows(f"SELECT {', '.join(State._fields)} FROM {tables['state']}")[0])
    return state._replace(settings=json.loads(str(state.settings)))


def prepare(
    connection: Connection, tables: Tables, source: Source, settings: dict[str, Any], method: str, rebuild: bool
) -> State:
    """Brings the tables to the present schema, or refuses them. A crash at any step leaves them fit to try again."""
    key_type = source.columns.id.definition
    state = read_state(connection, tables) or _claim(connection, tables, source, settings)
    require_source(connection, tables, state, source.name)
    if not rebuild:
        _require_same(tables, state.settings | {"id type": state.key_type}, settings | {"id type": key_type})
    if key_type != state.key_type:
        connection.rows(f"DROP TABLE IF EXISTS {tables['links']}, {tables['sizes']}, {tables['articles']}")
    is_whole = len(tables.existing(connection)) == len(NAMES)
    if rebuild or not is_whole or state.settings.get("method") != method:
        settings = settings | {"method": method}
        # A new salt makes every row look edited. The old results stay readable until the new ones replace them.
        version = state.schema_version if is_whole else 0
        state = state._replace(schema_version=version, key_type=key_type, settings=settings, salt=secrets.randbits(62))
        _save(connection, tables, state)
    for version, path in enumerate(MIGRATIONS[state.schema_version :], state.schema_version + 1):
        for statement in _statements(path.read_text("utf-8"), tables, key_type):
            connection.rows(statement)
        state = state._replace(schema_version=version)
        _save(connection, tables, state)
    return state


def require_source(connection: Connection, tables: Tables, state: State, table: str) -> None:
    if state.source != _source_name(connection, tables, table):
        raise DedupError(
            f"The tables {tables} hold the results for {state.source}. Give {table} its own with another --prefix, "
            f"or name {state.source} with --table."
        )


def _source_name(connection: Connection, tables: Tables, table: str) -> str:
    """Without its schema if that is the results' own, so that a database can be restored under another name."""
    return ".".join(split_name(connection, table)).removeprefix(f"{tables.schema}.")


def _require_same(tables: Tables, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    changes = [
        f"{name} was {stored.get(name) or 'unset'} and is now {value or 'unset'}"
        for name, value in wanted.items()
        if stored.get(name) != value
    ]
    if changes:
        raise DedupError(
            f"The results in {tables} were made with other settings: {'; '.join(changes)}. Go back to those, or "
            "work the results out afresh with `gather-dedup run --rebuild`."
        )


def _claim(connection: Connection, tables: Tables, source: Source, settings: dict[str, Any]) -> State:
    if taken := [tables.prefix + name for name in tables.existing(connection) if name != "state"]:
        raise DedupError(
            f"Database {tables.schema} already has {', '.join(taken)}, but no record that gather-dedup made them. "
            "Choose another --prefix, or drop them."
        )
    state = State(0, _source_name(connection, tables, source.name), source.columns.id.definition, settings, 0, 0, 0)
    connection.rows(_statements(MIGRATIONS[0].read_text("utf-8"), tables, state.key_type)[0])
    _save(connection, tables, state)
    return state


def _save(connection: Connection, tables: Tables, state: State) -> None:
    connection.save(tables["state"], state._asdict() | {"id": 1, "settings": json.dumps(state.settings)})


def _statements(script: str, tables: Tables, key_type: str) -> list[str]:
    names = {name: tables[name] for name in NAMES}
    statements = re.sub("--.*", "", script).split(";")
    return [statement.format(key=key_type, **names) for statement in statements if statement.strip()]
