"""Reads one of the crawler's tables, with plain SELECTs that take no row locks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from operator import length_hint
from typing import Any, NamedTuple

from pipeline.db.batching import batches
from pipeline.db.server.connection import IDS_PER_STATEMENT, Connection, Row, quote
from pipeline.db.server.messages import DENIED, PASSING
from pipeline.db.server.query import side_effect
from pipeline.db.source.columns import (
    Column,
    Columns,
    add_key,
    find_columns,
    indexed_columns,
    require_readable,
    split_name,
)
from pipeline.formats.decoding import codec_name
from pipeline.model import MOST_BYTES, MOST_TITLE, Article, ArticleKey, DatabaseError, DedupError
from pipeline.settings import SourceSettings
from pipeline.text.dates import parse_date

PAGE_BYTES = 4_000_000  # Each kernel takes a page at a time.
ROW_BYTES = 600  # What a row costs beside its body.
WEIGHED_ROWS = 32  # That cost is added up for this many at a time.
COLUMN_SETTINGS = ("id_column", "content_column", "title_column", "date_column", "url_column", "site_column")
MOST_CHARACTERS = {"title": MOST_TITLE, "date": 100, "url": 2000, "site": 255}


class Range(NamedTuple):
    """The ids above `low`, up to and including `high`. `None` leaves that end open."""

    low: Any = None
    high: Any = None


class SourceRow(NamedTuple):
    id: Any
    checksum: int
    article: Article
    weight: bytes | None


class SourcePage(NamedTuple):
    """Rows, column by column."""

    ids: Sequence[Any]
    checksums: Sequence[int]
    articles: Sequence[Article]
    weights: Sequence[bytes]  # If the ids are text. They order the ids as their collation does.
    too_large: Sequence[int]  # The places of bodies that were left on the server.
    bad_dates: int
    size: int  # Of the same kind as `PAGE_BYTES`.

    def rows(self) -> Iterator[SourceRow]:
        return map(SourceRow, self.ids, self.checksums, self.articles, self.weights or repeat(None))


@dataclass(frozen=True)
class Source:
    name: str  # As in `ArticleKey`.
    table: str  # As SQL.
    columns: Columns
    encoding: str
    where: str
    has_unique_key: bool

    @classmethod
    def find(cls, connection: Connection, settings: SourceSettings) -> "Source":
        columns, indexed = find_columns(connection, settings), indexed_columns(connection, settings.table)
        require_readable(settings, columns, indexed)
        is_hidden = any(column and column.hides_encoding for column in (columns.content, columns.title))
        encoding = codec_name(settings.encoding) if is_hidden else ""
        table, where = quote(*split_name(connection, settings.table)), settings.where.strip()
        source = cls(settings.table, table, columns, encoding, where, bool(indexed and indexed[columns.id.name]))
        if where:
            source._require_condition(connection)
        return source

    @property
    def settings(self) -> SourceSettings:
        """With nothing left to a default."""
        names = {
            name: column.name if column else "" for name, column in zip(COLUMN_SETTINGS, self.columns, strict=True)
        }
        return SourceSettings(table=self.name, encoding=self.encoding, where=self.where, **names)

    @cached_property
    def key(self) -> str:
        return quote(self.columns.id.name)

    @cached_property
    def checksum(self) -> str:
        """A CRC is linear, so two rows that swap their bodies could keep their sum. A CRC of its digits is not."""
        parts = ", ".join(f"IFNULL(CRC32({quote(column.name)}), '')" for column in self.columns if column)
        return f"CRC32(CRC32(CONCAT_WS(',', {parts})))"

    def within(self, wanted: Range | Sequence[Any], *, filtered: bool = True) -> tuple[str, list[Any]]:
        """A FROM and WHERE for the rows in a range, or with some ids; and their arguments."""
        tests = dict(zip((">", "<="), wanted, strict=True)) if isinstance(wanted, Range) else {"IN": wanted}
        tests = {test: value for test, value in tests.items() if value is not None}
        conditions = [f"{self.key} {test} %s" for test in tests] or [f"{self.key} IS NOT NULL"]
        conditions += [f"({self.where.replace('%', '%%')}\n)"] if self.where and filtered else []
        return f"FROM {self.table} WHERE {' AND '.join(conditions)}", list(tests.values())

    def total(self, connection: Connection, span: Range) -> Row:
        """A count and a sum, worked out on the server, that change when any row in the range does."""
        source, arguments = self.within(span)
        return connection.rows(f"SELECT COUNT(*), IFNULL(SUM({self.checksum}), 0) {source}", *arguments)[0]

    def checksums(self, connection: Connection, span: Range) -> dict[Any, int]:
        source, arguments = self.within(span)
        return {row[0]: row[1] for row in connection.rows(f"SELECT {self.key}, {self.checksum} {source}", *arguments)}

    def count(self, connection: Connection, span: Range, most: int) -> int:
        source, arguments = self.within(span)
        return int(connection.value(f"SELECT COUNT(*) FROM (SELECT 1 {source} LIMIT {most}) counted", *arguments))

    def ids(self, connection: Connection, span: Range) -> list[Any]:
        source, arguments = self.within(span)
        return [row[0] for row in connection.rows(f"SELECT {self.key} {source} ORDER BY 1", *arguments)]

    def pages(self, connection: Connection, wanted: Range | Sequence[Any]) -> Iterator[SourcePage]:
        for some in [wanted] if isinstance(wanted, Range) else batches(wanted, IDS_PER_STATEMENT):
            source, arguments = self.within(some)
            with connection.stream(f"SELECT {self._selected} {source}", *arguments, decode=False) as rows:
                page, size = [], 0
                for row in rows:
                    page.append(row)
                    size += len(row[2] or b"")
                    if not len(page) % WEIGHED_ROWS:
                        size += _cost_beside_bodies(page[-WEIGHED_ROWS:])
                    if size > PAGE_BYTES:
                        yield self._decode(page, size)
                        page, size = [], 0
                yield from [self._decode(page, size)] if page else []

    def parse_id(self, text: str) -> ArticleKey:
        """From an id as a user types it: a binary one in hexadecimal."""
        key = self.columns.id
        try:
            value = int(text) if key.is_integer else bytes.fromhex(text.removeprefix("0x")) if key.is_bytes else text
        except ValueError:
            form = "a whole number" if key.is_integer else "hexadecimal"
            raise DedupError(f"{text} is no id of {self.name}: column {key.name} takes {form}.") from None
        return ArticleKey(self.name, value)

    def require_distinct_ids(self, connection: Connection, span: Range) -> None:
        if self.has_unique_key:
            return
        source, arguments = self.within(span)
        sql = f"SELECT {self.key} {source} GROUP BY 1 HAVING COUNT(*) > 1 LIMIT 1"
        for (repeated,) in connection.rows(sql, *arguments):
            raise DedupError(
                f"Several rows of {self.name} have the {self.columns.id.name} {ArticleKey('', repeated).id_text}. "
                f"Name a column of distinct values with --id-column, or add one and name that: "
                f"{add_key(self.name, 'row_id')}"
            )

    def count_keyless(self, connection: Connection) -> int:
        sql = f"SELECT COUNT(*) FROM {self.table} WHERE {self.key} IS NULL"
        return int(connection.value(sql)) if self.columns.id.nullable else 0

    def ids_ascend(self, connection: Connection, rows: int) -> bool:
        """Whether new rows can be expected after the old ones. Hashes, UUIDs and URLs land anywhere."""
        key = self.columns.id
        if key.counts_up or not key.is_integer:
            return key.counts_up
        low, high = connection.rows(f"SELECT MIN({self.key}), MAX({self.key}) FROM {self.table}")[0]
        return high is None or bool(high - low < 100 * max(rows, 1000))

    def _require_condition(self, connection: Connection) -> None:
        """It must parse both bare and in brackets, so that it cannot break out of them."""
        try:
            for form in ("{}\n", "({}\n)"):
                sql = f"SELECT 1 FROM {self.table} WHERE {form.format(self.where.replace('%', '%%'))} LIMIT 0"
                if effect := side_effect(sql):
                    raise DedupError(f"The --where of {self.name} {effect}. Give a condition that only reads.")
                connection.rows(sql)
        except DatabaseError as error:
            if error.code in (*PASSING, *DENIED):
                raise
            raise DedupError(f"The --where of {self.name} will not do. {error} An example is 'deleted = 0'.") from None

    @cached_property
    def _selected(self) -> str:
        content, key = self.columns.content, self.columns.id
        body = f"IF(LENGTH({quote(content.name)}) > {MOST_BYTES}, NULL, IFNULL({_text(content)}, ''))"
        parts = [f"LEFT({_text(column)}, {MOST_CHARACTERS[part]})" for part, column in self._parts.items()]
        return ", ".join([self.key, self.checksum, body, *parts, *[key.weight] * bool(key.collation)])

    @cached_property
    def _parts(self) -> dict[str, Column]:
        return {part: column for part in MOST_CHARACTERS if (column := getattr(self.columns, part))}

    def _decode(self, rows: Sequence[Row], size: int) -> SourcePage:
        """`size` leaves out what the last few rows cost beside their bodies."""
        ids, checksums, bodies, *others = zip(*rows, strict=True)
        blanks, is_collated = [""] * len(ids), bool(self.columns.id.collation)
        # A value that its column cut short may end in part of a character.
        parts = {
            part: self._strings(column, values, "ignore")
            for (part, column), values in zip(self._parts.items(), others, strict=False)
        }
        titles, dates, urls, sites = (parts.get(part, blanks) for part in MOST_CHARACTERS)
        moments = [parse_date(date) if date else None for date in dates]
        texts = self._strings(self.columns.content, bodies, "replace")
        return SourcePage(
            ids=list(map(bytes.decode, ids)) if is_collated else ids,
            checksums=checksums,
            articles=list(map(Article, texts, titles, moments, urls, sites)),
            weights=others[-1] if is_collated else (),
            too_large=[place for place, body in enumerate(bodies) if body is None],
            bad_dates=moments.count(None) - list(map(str.strip, dates)).count(""),
            size=size + _cost_beside_bodies(rows[-(len(rows) % WEIGHED_ROWS or 1) :]),
        )

    def _strings(self, column: Column, values: Sequence[bytes | None], errors: str) -> list[str]:
        codec = (column.hides_encoding and self.encoding) or "utf-8"
        return [value.decode(codec, errors) if value else "" for value in values]


def _cost_beside_bodies(rows: Sequence[Row]) -> int:
    """Those parts go into the journal as they are, where a page must fit in one packet."""
    ids, _, _, *parts = zip(*rows, strict=True)
    return ROW_BYTES * len(rows) + 3 * (sum(map(length_hint, ids)) + sum(map(len, filter(None, chain(*parts)))))


def _text(column: Column) -> str:
    return f"CAST({quote(column.name)} AS BINARY)" if column.hides_encoding else quote(column.name)
