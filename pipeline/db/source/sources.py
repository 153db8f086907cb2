"""The tables that the settings name, as one collection of articles."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec.structs import replace
from pymysql.constants import ER

from pipeline.db.server.connection import Connection, Row, quote
from pipeline.db.source.columns import list_tables, split_name
from pipeline.db.source.table import Range, Source, SourceRow
from pipeline.model import ArticleKey, DatabaseError, DedupError
from pipeline.settings import SourceSettings

# These come before the name of a result table that is on its way in or out. Nobody would choose them for their own.
INCOMING, OUTGOING = "n7q_", "o7q_"
RESULT_TABLES = ("state", "sources", "articles", "links", "sizes", "groups", "deletions", "rulings", "runs", "journal")


class Sources(Mapping[str, Source]):
    """By name. Each is described when it is first needed."""

    def __init__(self, names: Iterable[str], describe: Callable[[str], Source]) -> None:
        self._names, self._describe = dict.fromkeys(names), cache(describe)

    def __getitem__(self, name: str) -> Source:
        if name not in self._names:
            raise KeyError(name)
        return self._describe(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sources, (list(self), dict(self).__getitem__)

    def rows(self, connection: Connection, keys: Iterable[ArticleKey]) -> dict[ArticleKey, SourceRow]:
        """Those of the articles that are there, under their ids as the tables spell them."""
        found: dict[ArticleKey, SourceRow] = {}
        for name, ids in by_source(key for key in keys if key.source in self).items():
            found |= {
                ArticleKey(name, row.id): row for page in self[name].pages(connection, ids) for row in page.rows()
            }
        return found

    def totals_of_ids(self, connection: Connection, spans: Mapping[str, Range]) -> dict[str, Row]:
        """For a range of each of some tables, a count and a sum that change when a row comes or goes."""
        selects, arguments = [], []
        for number, (name, span) in enumerate(spans.items()):
            rows, bounds = self[name].within(span)
            selects.append(f"SELECT {number}, COUNT(*), SUM(CRC32({self[name].key})) {rows}")
            arguments += bounds
        return dict(
            zip(spans, sorted(connection.rows(" UNION ALL ".join(selects), *arguments)) if spans else (), strict=True)
        )

    def spell(self, key: ArticleKey) -> str:
        """As a user types it."""
        return key.id_text if len(self) == 1 and key.source in self else f"{key.source}:{key.id_text}"

    def parse(self, typed: str) -> ArticleKey:
        for name in self:
            if typed.startswith(f"{name}:"):
                return self[name].parse_id(typed[len(name) + 1 :])
        if len(self) == 1:
            return next(iter(self.values())).parse_id(typed)
        raise DedupError(f"{typed} names no table. Write an id as TABLE:ID, with one of {', '.join(list(self)[:20])}.")

    def key(self, name: str, stored: Any) -> ArticleKey:
        """From an id in a result table, which is text where the tables' keys differ."""
        if isinstance(stored, str) and name in self:
            with suppress(DedupError):  # An id from before the key changed its type names no article now.
                return self[name].parse_id(stored)
        return ArticleKey(name, stored)

    @property
    def key_type(self) -> str:
        """For a column that holds an id of any of the tables."""
        keys = [source.columns.id for source in self.values()]
        types, collations = {key.definition for key in keys}, {key.collation for key in keys}
        if len(types) == 1:
            return types.pop()
        if all(key.is_integer for key in keys) and "bigint unsigned" not in types:
            return "bigint"
        if all("unsigned" in kind for kind in types):
            return "bigint unsigned"
        width = max(key.width for key in keys)
        if len(collations) == 1 and keys[0].collation:
            return keys[0]._replace(type=f"varchar({width})").definition
        return f"varchar({max(width, 255)}) COLLATE utf8mb4_bin"


def by_source(keys: Iterable[ArticleKey]) -> dict[str, list[Any]]:
    ids = defaultdict(list)
    for key in keys:
        ids[key.source].append(key.id)
    return ids


def match_tables(connection: Connection, wanted: Sequence[SourceSettings]) -> dict[str, SourceSettings]:
    """Each table's name, and the settings that name it: the first to do so in full, or else the first pattern."""
    listed: dict[str, Collection[str]] = {}
    found: dict[str, SourceSettings] = {}
    for settings in sorted(wanted, key=lambda settings: "*" in settings.table):
        schema, pattern = split_name(connection, settings.table)
        names = [pattern]
        if "*" in pattern:
            listed[schema] = listed.get(schema) or others_tables(list_tables(connection, schema))
            names = [name for name in listed[schema] if covers(connection, settings.table, f"{schema}.{name}")]
        for name in names:
            found.setdefault(source_name(connection, f"{schema}.{name}"), settings)
    return dict(sorted(found.items()))


def describe(connection: Connection, tables: Mapping[str, SourceSettings], known: Mapping[str, Source] = {}) -> Sources:
    found = {
        name: known.get(name) or Source.find(connection, replace(given, table=name)) for name, given in tables.items()
    }
    return Sources(found, found.__getitem__)


def source_name(connection: Connection, table: str) -> str:
    """Without its schema if that is the database's own, so that the database can be restored under another name."""
    schema, name = split_name(connection, table)
    full, own = f"{schema}.{name}", f"{connection.database.name}."
    return full.lower().removeprefix(own.lower()) if connection.ignores_case else full.removeprefix(own)


def covers(connection: Connection, pattern: str, table: str) -> bool:
    pattern, table = (".".join(split_name(connection, source_name(connection, name))) for name in (pattern, table))
    return bool(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), table))


def is_dropped(connection: Connection, table: str) -> bool:
    """A table that the account may no longer read is missing from every listing too, so this asks for it by name."""
    try:
        connection.rows(f"SELECT 1 FROM {quote(*split_name(connection, table))} LIMIT 0")
    except DatabaseError as error:
        if error.code not in (ER.NO_SUCH_TABLE, ER.BAD_DB_ERROR):
            raise
        return True
    return False


def others_tables(names: Collection[str]) -> list[str]:
    """All but result tables, under any prefix."""
    prefixes = [name[:-5] for name in names if name.endswith("state") and f"{name[:-5]}runs" in names]
    kinds = [
        *RESULT_TABLES,
        "marks",
        *(INCOMING + kind for kind in RESULT_TABLES),
        *(OUTGOING + kind for kind in RESULT_TABLES),
    ]
    ours = {prefix + kind for prefix in prefixes for kind in kinds}
    return [name for name in names if name not in ours]
