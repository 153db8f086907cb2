"""Reads results for people. What a query costs depends on the rows it returns, not on the size of the table."""

import copy
import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from msgspec.structs import replace

from pipeline.db.batching import batches
from pipeline.db.server.connection import Connection, Row
from pipeline.db.source.columns import list_columns
from pipeline.db.source.sources import Sources, by_source, covers, describe, is_dropped, match_tables, source_name
from pipeline.db.source.table import Source, SourceRow
from pipeline.db.store.results import as_stored
from pipeline.db.store.rulings import StoredRuling, read_rulings
from pipeline.db.store.schema import KEYED, Tables
from pipeline.db.store.state import State, read_state
from pipeline.model import Article, ArticleKey, DatabaseError, DedupError, Kind, Link, Status
from pipeline.settings import Settings

UNSPELLABLE = (1267, 3854, 3988)  # The errors for an id with a character that its column cannot hold.
PAGE_ROWS = 500
DELETED = Article("", "(deleted)")
HIDING = "kind <> 'excerpt'"  # A link of a kind that `Kind.joins`.
_ENTRY = "source, article_id, original_source, original_id, status, simhash, source_site, source_published_at, version"
_LINK = "source, article_id, duplicate_of_source, duplicate_of, kind, score, coverage, marked"
# How the tables of schema version 1 are read until a pass replaces them.
_VERSION_1 = {
    "articles": "*, {0} source, {0} original_source, article_id = original_id is_original, '' source_site, 0 version, "
    "TIMESTAMP '1970-01-01 00:00:00' + INTERVAL published_microseconds MICROSECOND source_published_at",
    "links": "*, {0} source, {0} duplicate_of_source",
    "sizes": "*, {0} original_source, original_id slot",
}


class Entry(NamedTuple):
    """A row of the table of articles."""

    key: ArticleKey
    original: ArticleKey
    status: Status
    simhash: int | None
    site: str
    published_at: datetime | None
    version: int


class Relative(NamedTuple):
    entry: Entry
    relation: str  # original, marked same, excerpt of it, contains it, a kind of copy, or a status.
    link: Link | None


class Reader:
    """The results say which tables they are about, and with what recipe, unless the user gives another."""

    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.connection, self.settings = connection, settings
        self.tables = Tables.named(connection, settings.prefix)
        self._described: dict[str, Source] = {}
        existing = self.tables.existing(connection)
        self.state = read_state(connection, self.tables, existing) if existing >= {*KEYED, "runs"} else None
        if self.state:
            self._shape = self.tables.shape(connection)
            self.settings = replace(settings, **self.state.adopted(settings))
            self._require_named_tables(self.state)

    def require_results(self) -> State:
        if not self.state:
            raise DedupError(f"There are no results in {self.tables} yet. Make them with `gather-dedup run`.")
        return self.state

    @cached_property
    def sources(self) -> Sources:
        if not self.state:
            return describe(self.connection, match_tables(self.connection, self.settings.source_settings))
        return Sources(self.state.sources, self._describe)

    def present_sources(self, known: Mapping[str, Source] = {}) -> Sources:
        """Those that the next pass will read: with any that now match a pattern, and without dropped ones."""
        connection, stored = self.connection, self.require_results().sources
        matched = match_tables(
            connection, list({source.given: None for source in stored.values() if "*" in source.given.table})
        )
        kept = [name for name in stored if name in matched or not self._is_gone(name)]
        found = {name: known.get(name) or self._describe(name) for name in kept}
        found |= describe(connection, {name: given for name, given in matched.items() if name not in stored}, known)
        return Sources(found, found.__getitem__)

    def using(self, connection: Connection) -> "Reader":
        """The same, for another thread or a later time. What it has learnt of the tables is not read again."""
        reader = copy.copy(self)
        reader.connection, reader.sources = (
            connection,
            Sources(self.sources, lambda name: self._described.get(name) or reader._describe(name)),
        )
        return reader

    def table(self, name: str) -> str:
        """A result table as SQL, for a FROM that gives it an alias; or an error if there are no results."""
        state = self.require_results()
        if name not in KEYED or self._shape.names_sources:
            return self.tables[name]
        source = f"_utf8mb4 X'{next(iter(state.sources)).encode().hex()}'"
        return f"(SELECT {_VERSION_1[name].format(source)} FROM {self.tables[name]})"

    def find(self, typed: str) -> tuple[ArticleKey, SourceRow]:
        """An article by its id as a user types it."""
        key = self.sources.parse(typed)
        try:
            for found in self.sources.rows(self.connection, [key]).items():
                return found
        except DatabaseError as error:
            if error.code not in UNSPELLABLE:
                raise
        condition = " that meets its --where" if self.sources[key.source].where else ""
        raise DedupError(f"Table {key.source} has no article with the id {key.id_text}{condition}.")

    def identify(self, typed: str) -> ArticleKey:
        """The id as its table spells it, or as a ruling has it, or else as it was typed."""
        ruled = (key for stored in self.rulings() for key in (stored.ruling.first, stored.ruling.second) if key)
        if known := next((key for key in ruled if self.sources.spell(key) == typed), None):
            return known
        key = self.sources.parse(typed)
        return next(iter(self.sources.rows(self.connection, [key])), key)

    def articles(self, keys: Iterable[ArticleKey]) -> dict[ArticleKey, Article]:
        """As they were crawled."""
        keys, stored = list(keys), self.require_results().sources
        gone = {name for name in {key.source for key in keys} & stored.keys() if self._is_gone(name)}
        rows = self.sources.rows(self.connection, (key for key in keys if key.source not in gone))
        return {key: rows[key].article if key in rows else DELETED for key in keys}

    def entries(self, keys: Iterable[ArticleKey]) -> dict[ArticleKey, Entry]:
        rows = self._rows_for(f"SELECT {_ENTRY} FROM {self.table('articles')} a", "article_id", "source", keys)
        return {entry.key: entry for entry in map(self._entry, rows)}

    def entry(self, key: ArticleKey) -> Entry:
        for entry in self.entries([key]).values():
            return entry
        raise DedupError(f"No pass has read article {self.sources.spell(key)} yet. Make one with `gather-dedup run`.")

    def members(self, original: ArticleKey) -> list[Entry]:
        """Of a group: its original, and then by date."""
        rows = self._rows_for(
            f"SELECT {_ENTRY} FROM {self.table('articles')} a", "original_id", "original_source", [original]
        )
        return sorted(
            map(self._entry, rows),
            key=lambda entry: (entry.key != original, entry.published_at or datetime.max, entry.key),
        )

    def links_from(self, keys: Iterable[ArticleKey]) -> list[Link]:
        return list(
            map(
                self._link, self._rows_for(f"SELECT {_LINK} FROM {self.table('links')} l", "article_id", "source", keys)
            )
        )

    def links_to(self, keys: Iterable[ArticleKey]) -> list[Link]:
        sql = f"SELECT {_LINK} FROM {self.table('links')} l"
        return list(map(self._link, self._rows_for(sql, "duplicate_of", "duplicate_of_source", keys)))

    def merges(self, order: str, count: int, offset: int = 0, condition: str = "TRUE") -> list[Link]:
        """Links by which the verdict hides an article. `order` and `condition` are SQL."""
        sql = f"SELECT {_LINK} FROM {self.table('links')} l WHERE {HIDING} AND NOT marked AND {condition}"
        return list(map(self._link, self.connection.rows(f"{sql} ORDER BY {order} LIMIT %s, %s", offset, count)))

    def relatives(self, key: ArticleKey) -> list[Relative]:
        """An article's group, and then the excerpts that are linked to the group."""
        members = self.members(self.entry(key).original)
        outward, inward = (find(entry.key for entry in members) for find in (self.links_from, self.links_to))
        joins = {link.copy: link for link in sorted(outward, key=lambda link: -link.marked) if link.kind.joins}
        excerpts = [(link.copy, "excerpt of it", link) for link in inward if not link.kind.joins]
        excerpts += [(link.target, "contains it", link) for link in outward if not link.kind.joins]
        others = self.entries(other for other, _, _ in excerpts)
        return [
            *(Relative(entry, _relation(entry, joins.get(entry.key)), joins.get(entry.key)) for entry in members),
            *(Relative(others[other], relation, link) for other, relation, link in excerpts if other in others),
        ]

    def groups(self, count: int | None = None, offset: int = 0) -> list[tuple[ArticleKey, int]]:
        """Each original and its group's size, largest first."""
        sql = f"SELECT original_source, original_id, size FROM {self.table('sizes')} s ORDER BY size DESC, slot DESC"
        rows = self.connection.rows(f"{sql} LIMIT %s, %s", offset, count or 2**63)
        return [(self.sources.key(source, stored), size) for source, stored, size in rows]

    def with_articles(self, rows: Iterable[tuple[ArticleKey, Any]]) -> Iterator[tuple[ArticleKey, Any, Article]]:
        for page in batches(rows, PAGE_ROWS):
            articles = self.articles(key for key, _ in page)
            yield from ((key, value, articles[key]) for key, value in page)

    def rulings(self) -> list[StoredRuling]:
        return read_rulings(self.connection, self.tables, self.require_results(), self.sources)

    def junk(self) -> list[int]:
        """The digests of the bodies that are ruled to be no article."""
        sql = f"SELECT seen FROM {self.tables['rulings']} WHERE ruling = 'junk'"
        return [int(seen) for (seen,) in self.connection.rows(sql)] if self.require_results().edition else []

    def changes(self, after: int, count: int) -> list[tuple[int, ArticleKey, Entry | None]]:
        """Each version after one, the article that it is about, and its row; or None if that was deleted."""
        if not self.require_results().edition:  # Rows have no versions until a pass has published them.
            return []
        newer = "WHERE version > %s ORDER BY version LIMIT %s"
        with self.connection.snapshot():
            entries = map(
                self._entry,
                self.connection.rows(f"SELECT {_ENTRY} FROM {self.tables['articles']} {newer}", after, count),
            )
            deleted = self.connection.rows(
                f"SELECT version, source, article_id FROM {self.tables['deletions']} {newer}", after, count
            )
        changes: list[tuple[int, ArticleKey, Entry | None]] = [(entry.version, entry.key, entry) for entry in entries]
        changes += [(version, self.sources.key(source, stored), None) for version, source, stored in deleted]
        return sorted(changes, key=lambda change: change[0])[:count]

    def _is_gone(self, name: str) -> bool:
        """Whether the next pass will take a table out of the results."""
        return "*" in self.require_results().sources[name].given.table and is_dropped(self.connection, name)

    def _describe(self, name: str) -> Source:
        found = self.require_results().sources[name].found
        table = source_name(
            self.connection, found.table if "." in found.table else f"{self.tables.schema}.{found.table}"
        )
        self._described[name] = dataclasses.replace(
            Source.find(self.connection, replace(found, table=table)), name=name
        )
        return self._described[name]

    def _rows_for(self, select: str, id_column: str, source_column: str, keys: Iterable[ArticleKey]) -> Iterator[Row]:
        sql = f"{select} WHERE {id_column} IN %s AND {source_column} = %s"
        for source, ids in by_source(keys).items():
            yield from self.connection.rows_for(sql, as_stored(ids, self._shape.key.definition), source)

    def _entry(self, row: Row) -> Entry:
        return Entry(self.sources.key(*row[:2]), self.sources.key(*row[2:4]), Status(row[4]), *row[5:])

    def _link(self, row: Row) -> Link:
        return Link(self.sources.key(*row[:2]), self.sources.key(*row[2:4]), Kind(row[4]), row[5], row[6], bool(row[7]))

    def _require_named_tables(self, state: State) -> None:
        patterns = (
            [given.table for given in self.settings.source_settings]
            if self.settings.table or self.settings.sources
            else []
        )
        if (
            patterns
            and state.sources
            and not any(covers(self.connection, pattern, name) for pattern in patterns for name in state.sources)
        ):
            if "*" not in patterns[0]:
                list_columns(self.connection, patterns[0])  # Says so if there is no such table.
            raise DedupError(
                f"The tables {self.tables} hold the results for {', '.join(list(state.sources)[:20])}. Leave out "
                f"--table, or name the results for {patterns[0]} with --prefix."
            )


def _relation(entry: Entry, link: Link | None) -> str:
    if entry.key == entry.original:
        return "original" if entry.status is Status.OK else entry.status.value
    return link.kind.value if link and not link.marked else "marked same"
