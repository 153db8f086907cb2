"""Looks at a database, and proposes the settings that read its articles."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from pipeline.db.server.connection import Connection
from pipeline.db.server.messages import PASSING
from pipeline.db.source.columns import indexed_columns, list_columns, list_tables, split_name
from pipeline.db.source.inspection import Choice, Shape, is_readable, sample_rows
from pipeline.db.source.patterns import fold
from pipeline.db.source.side_tables import find_joins
from pipeline.db.source.sources import covers, match_tables
from pipeline.db.source.table import COLUMN_SETTINGS, Source
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import Settings, SourceSettings

SAMPLE_ROWS = 200  # Shared among the tables of one shape,
FEWEST_ROWS = 5  # with at least this many of each.
NOT_ARTICLES = re.compile(r"(?i)(^|_)(comment|repl(y|ie)|feedback|log|session|user|template|config)s?($|_)|评论|日志")


class Entry(NamedTuple):
    """Tables that are read in one way."""

    tables: list[str]
    patterns: list[str]  # They match those tables, and no other.
    choices: dict[str, Choice]
    likely_filter: str

    @property
    def values(self) -> dict[str, str]:
        return {setting: choice.value for setting, choice in self.choices.items()}

    @property
    def heading(self) -> str:
        return ", ".join(self.patterns) + f" ({_listed(self.tables)})" * (set(self.patterns) != set(self.tables))


class Proposal(NamedTuple):
    entries: list[Entry]
    notes: list[str]  # What was left out, and the cure.


def propose(connection: Connection, settings: Settings) -> Proposal:
    """For the tables that the settings name or, if they name none, for all that hold articles."""
    survey = _Survey(connection, settings)
    entries = survey.entries()
    if not entries:
        raise DedupError(
            "\n".join(survey.notes)
            or f"No table in {connection.database} has long texts. Name yours with --table and --content-column, "
            "or fill a new one with `gather-dedup load`."
        )
    return Proposal(entries, survey.notes)


class _Survey:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.notes: list[str] = []
        self._connection, self._settings = connection, settings
        self._is_search = not (settings.table or settings.sources)
        self._patterns = (replace(settings, table="*") if self._is_search else settings).source_settings
        self._wanted = match_tables(connection, self._patterns)
        schemas = {split_name(connection, pattern.table)[0] for pattern in self._patterns}
        self._neighbours = match_tables(connection, [SourceSettings(table=f"{schema}.*") for schema in schemas])
        kinds = list_tables(connection, connection.database.name)
        self._views = [name for name in self._neighbours if kinds.get(name) == "VIEW"]

    def entries(self) -> list[Entry]:
        for pattern in [] if self._is_search else self._patterns:
            if not any(covers(self._connection, pattern.table, name) for name in self._wanted):
                self.notes.append(f"No table in {self._connection.database} matches {pattern.table}. Check --table.")
        shapes = self._shapes(name for name in self._neighbours | self._wanted if name not in self._views)
        views = [name for name in self._views if name in self._wanted]
        joins = [join for join in find_joins(self._connection, shapes) if {join.main, join.side} & self._wanted.keys()]
        for main, side, view, statement in joins:
            self._wanted.pop(main, None)
            if side in self._wanted and not self._is_named(side):
                del self._wanted[side]
            if view not in views:
                self.notes.append(
                    f"The bodies of {main} are in {side}. Join them, and run init again"
                    f"{'' if self._is_search else f' with --table {view}'}: {statement}"
                )
        # A view that nobody asked for probably repeats a table, whose every article would be its own duplicate.
        spare = [name for name in views if self._is_search and name not in (join.view for join in joins)]
        entries = self._entries(shapes + self._shapes(name for name in views if name not in spare))
        if entries and spare:
            self.notes.append(f"Left out, as a view may repeat a table: {_listed(spare)}. To choose, use --table.")
        return entries or self._entries(self._shapes(spare))

    def _shapes(self, names: Iterable[str]) -> list[Shape]:
        alike = defaultdict(list)
        for name in names:
            with self._noting(name):
                columns = tuple(filter(is_readable, list_columns(self._connection, name)))
                if self._is_named(name) or any(column.is_text for column in columns):
                    indexed = indexed_columns(self._connection, name)
                    keys = None if indexed is None else frozenset(indexed.items())
                    alike[columns, keys, self._wanted.get(name), self._is_aside(name)].append(name)
        shapes = []
        for (columns, keys, *_), tables in alike.items():
            rows, count = {}, max(SAMPLE_ROWS // len(tables), FEWEST_ROWS)
            for name in tables:
                with self._noting(name):
                    rows[name] = sample_rows(self._connection, name, columns, count)
            if rows:
                pooled = [row for some in rows.values() for row in some]
                shapes.append(Shape(list(rows), columns, None if keys is None else dict(keys), pooled))
        return shapes

    def _entries(self, shapes: Sequence[Shape]) -> list[Entry]:
        merged: dict[Any, Entry] = {}
        for shape in shapes:
            tables = shape.tables = [name for name in shape.tables if name in self._wanted]
            if not tables:
                continue
            given = self._wanted[tables[0]]
            named = {
                setting: column
                for setting, column in self._named_columns(given).items()
                if shape.has(column) or not any(other.has(column) for other in shapes)  # It is meant for those.
            }
            has_body = shape.holds_articles or ("content_column" in named and shape.has(named["content_column"]))
            if self._is_search and not has_body:
                continue
            if self._is_aside(tables[0]):
                self.notes.append(
                    f"Left out, as the name suggests no articles: {_listed(tables)}. To choose, use --table."
                )
                continue
            with self._noting(*tables):
                choices = shape.choose(named) | {
                    setting: Choice(getattr(given, setting), "you named it")
                    for setting in ("encoding", "where")
                    if getattr(given, setting) != getattr(self._settings, setting)
                }
                entry = Entry([], [], choices, "" if given.where else shape.likely_filter)
                Source.find(self._connection, replace(given, table=tables[0], **entry.values))
                merged.setdefault((*entry.values.items(), entry.likely_filter), entry).tables.extend(tables)
        return [entry._replace(patterns=self._name(entry.tables)) for entry in merged.values()]

    def _named_columns(self, given: SourceSettings) -> Mapping[str, str]:
        return {
            setting: getattr(given, setting)
            for setting in COLUMN_SETTINGS
            if setting in self._settings.given or getattr(given, setting) != getattr(self._settings, setting)
        }

    def _name(self, tables: list[str]) -> list[str]:
        """The user's own names and patterns stand, unless one matches a table that is read in another way."""
        matches_others = partial(self._matches_any, self._neighbours.keys() - set(tables))
        own = dict.fromkeys(self._wanted[name].table for name in tables if not self._is_search)
        kept = [pattern for pattern in own if not matches_others(pattern)]
        return kept + fold([name for name in tables if self._wanted[name].table not in kept], matches_others)

    def _matches_any(self, names: Iterable[str], pattern: str) -> bool:
        return any(covers(self._connection, pattern, name) for name in names)

    def _is_named(self, table: str) -> bool:
        return table in self._wanted and "*" not in self._wanted[table].table

    def _is_aside(self, table: str) -> bool:
        return self._is_search and bool(NOT_ARTICLES.search(table))

    @contextmanager
    def _noting(self, table: str, *alike: str) -> Iterator[None]:
        """One table's fault does not hide the rest."""
        try:
            yield
        except DedupError as error:
            if isinstance(error, DatabaseError) and error.code in PASSING:
                raise
            if table in self._wanted:
                self.notes.append(f"Cannot read {table}. {error}" if isinstance(error, DatabaseError) else str(error))
                self.notes += [f"The same goes for {_listed(alike)}."] if alike else []


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
