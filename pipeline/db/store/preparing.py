"""Makes the result tables ready for a pass, or refuses them. A crash at any step leaves them fit to try again."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from pipeline.db.server.connection import Connection
from pipeline.db.source.sources import RESULT_TABLES, Sources, covers, is_dropped
from pipeline.db.store.schema import KEYED, SCHEMA_VERSION, Tables
from pipeline.db.store.state import State, StoredSource, location, read_state
from pipeline.model import DedupError
from pipeline.settings import Recipe, SourceSettings

UNFINISHED = {"method": ""}  # In the settings, this makes the next pass work everything out afresh.
REBUILD = "Go back to those, or work the results out afresh with `gather-dedup run --rebuild`."


class Wanted(NamedTuple):
    """What the results should be made from."""

    patterns: Sequence[SourceSettings]
    matched: Mapping[str, SourceSettings]
    sources: Sources
    recipe: Recipe
    method: str


class Prepared(NamedTuple):
    stored: State
    wanted: State  # The same with the present settings and tables.
    key_type: str
    needs_rebuild: bool
    needs_reshaping: bool


def prepare(connection: Connection, tables: Tables, wanted: Wanted, may_change: bool) -> Prepared:
    """Only a user's change of settings needs `may_change`. Any other cause for a rebuild is taken in its stride."""
    existing = tables.existing(connection)
    stored = read_state(connection, tables, existing)
    if not wanted.sources and not (stored and stored.counts):
        names = ", ".join(pattern.table for pattern in wanted.patterns)
        raise DedupError(
            f"No table in {connection.database} matches {names}. Check --table, or try `gather-dedup init`."
        )
    settings = _record(wanted.recipe) | {"method": wanted.method}
    sources = {
        name: StoredSource(
            wanted.matched[name],
            replace(source.settings, table=location(connection, tables, name)),
            source.columns.id.definition,
        )
        for name, source in wanted.sources.items()
    }
    if not stored:
        stored = _claim(connection, tables, existing, State(SCHEMA_VERSION, settings | UNFINISHED, sources=sources))
    elif stored.counts and not may_change:
        _require_same(tables, stored, settings, sources)
        _require_kept(connection, tables, stored, wanted)

    shape = tables.shape(connection) if "articles" in existing else None
    key_type = wanted.sources.key_type if wanted.sources else shape.key.definition if shape else "bigint"
    is_outdated = stored.schema_version < SCHEMA_VERSION and bool(existing.intersection(KEYED))
    needs_reshaping = is_outdated or (
        bool(existing.intersection(KEYED)) and (not shape or shape.key.definition != key_type)
    )
    missing = set(RESULT_TABLES) - existing
    if (missing or needs_reshaping) and stored.settings["method"]:
        stored = stored._replace(settings=stored.settings | UNFINISHED)
        stored.save(connection, tables, stored)
    tables.create(connection, missing - {"groups"} if needs_reshaping else missing, key_type)
    is_read_otherwise = any(
        (old.found, old.key_type) != (sources[name].found, sources[name].key_type)
        for name, old in stored.sources.items()
        if name in sources
    )
    new = stored._replace(schema_version=SCHEMA_VERSION, settings=settings, sources=sources)
    return Prepared(stored, new, key_type, stored.settings != settings or is_read_otherwise, needs_reshaping)


def _record(recipe: Recipe) -> dict[str, Any]:
    lists = {"user_dictionary": recipe.user_dictionary, "stop_words": recipe.stop_words}
    return recipe._asdict() | {
        name: text and f"a file with digest {hashlib.sha256(text.encode()).hexdigest()[:8]}"
        for name, text in lists.items()
    }


def _claim(connection: Connection, tables: Tables, existing: set[str], state: State) -> State:
    if taken := [tables.prefix + name for name in sorted(existing - {"state"})]:
        raise DedupError(
            f"Database {tables.schema} already has {', '.join(taken)}, but no record that gather-dedup made them. "
            "Choose another --prefix, or drop them."
        )
    if existing:  # An empty one, which may be of an earlier version.
        tables.drop(connection, existing)
    tables.create(connection, ["state"])
    state._replace(sources={}).save(connection, tables, None)
    tables.create(connection, ["sources"])
    state.save(connection, tables, state._replace(sources={}))
    return state


def _require_same(tables: Tables, stored: State, settings: dict[str, Any], sources: dict[str, StoredSource]) -> None:
    changes = [(name, stored.settings[name], settings[name]) for name in Recipe._fields]
    for table in sorted(stored.sources.keys() & sources.keys()):
        old, new = stored.sources[table], sources[table]
        changes += [
            (name + f" of {table}" * (len(sources) > 1), value, getattr(new.found, name))
            for name, value in asdict(old.found).items()
            if name != "table" and value is not None and getattr(old.given, name) != getattr(new.given, name)
        ]
    if said := [f"{name} was {old or 'unset'} and is now {new or 'unset'}" for name, old, new in changes if old != new]:
        raise DedupError(f"The results in {tables} were made with other settings: {'; '.join(said[:5])}. {REBUILD}")


def _require_kept(connection: Connection, tables: Tables, stored: State, wanted: Wanted) -> None:
    """A table leaves the results by itself only if it still matches, and has been dropped."""
    for name in sorted(stored.sources.keys() - wanted.sources.keys()):
        if not (
            any(covers(connection, pattern.table, name) for pattern in wanted.patterns) and is_dropped(connection, name)
        ):
            raise DedupError(
                f"The tables {tables} hold the results for {name}, which the settings leave out. Name it with --table "
                "too, give the others their own results with another --prefix, or take it out of the results with "
                "`gather-dedup run --rebuild`."
            )
