"""What the result tables say of themselves: how they were made, from which tables, and how far they have got."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from pipeline.db.server.connection import Connection
from pipeline.db.source.columns import split_name
from pipeline.db.source.sources import source_name
from pipeline.db.store.schema import SCHEMA_VERSION, Tables
from pipeline.model import DedupError
from pipeline.settings import Settings, SourceSettings


class StoredSource(msgspec.Struct, frozen=True):
    given: SourceSettings  # As the user wrote them, with the pattern that the table matched.
    found: SourceSettings  # As they came out. The table's name is relative to the results' schema.
    key_type: str
    articles: int = 0
    total: int | None = None  # Of their checksums.
    last_id: str | None = None


class State(NamedTuple):
    schema_version: int
    settings: dict[str, Any]  # The recipe and the method.
    edition: int = 0
    base_entry: int = 0
    last_entry: int = 0
    counts: Mapping[str, int] = {}  # Empty until a pass has published.
    sources: Mapping[str, StoredSource] = {}

    def adopted(self, settings: Settings) -> dict[str, Any]:
        """The parts of the recipe that the results were made with, and that the user has not given."""
        return {name: self.settings[name] for name in ("threshold", "keywords") if name not in settings.given}

    def save(self, connection: Connection, tables: Tables, earlier: "State | None") -> None:
        values = [self.schema_version, json.dumps(self.settings), self.edition, self.base_entry, self.last_entry]
        row = dict(zip(_COLUMNS, [*values, json.dumps(self.counts)], strict=True))
        if earlier:
            connection.rows(f"UPDATE {tables['state']} SET {' = %s, '.join(row)} = %s", *row.values())
        else:
            connection.save(tables["state"], {"id": 1, **row})
        stored = earlier.sources if earlier and earlier.schema_version == self.schema_version else {}
        connection.rows_for(
            f"DELETE FROM {tables['sources']} WHERE source IN %s", [*stored.keys() - self.sources.keys()]
        )
        records = {
            name: msgspec.json.encode(new).decode() for name, new in self.sources.items() if stored.get(name) != new
        }
        connection.insert(tables["sources"], {"source": [*records], "record": [*records.values()]}, update=["record"])


_COLUMNS = ("schema_version", "settings", "salt", "generation", "settled", "counts")
_decode_source = msgspec.json.Decoder(StoredSource).decode


def read_state(connection: Connection, tables: Tables, existing: set[str]) -> State | None:
    version = connection.value(f"SELECT schema_version FROM {tables['state']}") if "state" in existing else None
    if version is None:
        return None
    if version > SCHEMA_VERSION:
        raise DedupError(
            f"The tables {tables} have schema version {version}, and this gather-dedup knows only up to "
            f"{SCHEMA_VERSION}. Upgrade gather-dedup."
        )
    [(version, settings, *journal, counts)] = connection.rows(f"SELECT {', '.join(_COLUMNS)} FROM {tables['state']}")
    state = State(version, json.loads(settings), journal[0], journal[1], journal[2], json.loads(counts or "{}"))
    if version < SCHEMA_VERSION:
        return _from_version_1(connection, tables, state)
    rows = connection.rows(f"SELECT source, record FROM {tables['sources']}") if "sources" in existing else ()
    return state._replace(sources={name: _decode_source(record) for name, record in rows})


def published_entry(connection: Connection, tables: Tables) -> tuple[int, int]:
    """The edition, and its last entry in the journal. Together they change whenever the results do."""
    [(edition, entry)] = connection.rows(f"SELECT salt, settled FROM {tables['state']}")
    return edition, entry


def location(connection: Connection, tables: Tables, source: str) -> str:
    """A table's name as `StoredSource.found` has it."""
    return ".".join(split_name(connection, source)).removeprefix(f"{tables.schema}.")


def _from_version_1(connection: Connection, tables: Tables, state: State) -> State:
    """It had one table, whose settings stood with the recipe, and no journal."""
    [(table, key_type)] = connection.rows(f"SELECT source, key_type FROM {tables['state']}")
    own = {name: value for name, value in state.settings.items() if name in SourceSettings.__struct_fields__}
    name = source_name(connection, table if "." in table else f"{tables.schema}.{table}")
    given, found = SourceSettings(table=name, **own), SourceSettings(table=table, **own)
    source = StoredSource(given, found, key_type, state.counts.get("articles", 0))
    return state._replace(edition=0, base_entry=0, last_entry=0, sources={name: source})
