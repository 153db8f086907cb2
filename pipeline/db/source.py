"""Reads the crawler's table, with plain SELECTs that take no row locks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pipeline.article import MOST_BYTES, MOST_TITLE, Article, Status
from pipeline.batching import batches, batches_by_size
from pipeline.dates import parse_date
from pipeline.db.columns import (
    Column,
    Columns,
    add_key,
    find_columns,
    indexed_columns,
    require_readable,
    split_name,
)
from pipeline.db.connection import IDS_PER_STATEMENT, Connection, Row, quote
from pipeline.db.ranges import Keyed, Range
from pipeline.decoding import codec_name
from pipeline.errors import DedupError
from pipeline.settings import Settings

PAGE_BYTES = 600_000  # Small enough that a page's arrays stay in the processor's cache.


class SourceRow(NamedTuple):
    id: Any
    sort_key: bytes | None  # Orders a text id as its collation does.
    checksum: int
    article: Article
    status: Status
    has_bad_date: bool


@dataclass(frozen=True)
class Source:
    schema: str
    table: str
    columns: Columns
    encoding: str
    has_unique_key: bool
    salt: int = 0  # Goes into every checksum, so a new salt makes every row look edited.

    @classmethod
    def find(cls, connection: Connection, settings: Settings) -> "Source":
        columns, indexed = find_columns(connection, settings), indexed_columns(connection, settings.table)
        require_readable(settings, columns, indexed)
        is_hidden = any(column and column.hides_encoding for column in (columns.content, columns.title))
        encoding = codec_name(settings.encoding) if is_hidden else ""
        is_unique = bool(indexed and indexed[columns.id.name])
        return cls(*split_name(connection, settings.table), columns, encoding, is_unique)

    def salted(self, salt: int) -> "Source":
        return replace(self, salt=salt)

    @property
    def name(self) -> str:
        return f"{self.schema}.{self.table}"

    @property
    def keyed(self) -> Keyed:
        parts = ", ".join(f"IFNULL(CRC32({quote(column.name)}), '')" for column in self.columns if column)
        checksum = f"CRC32(CONCAT_WS(',', {self.salt}, {parts}))"
        return Keyed(quote(self.schema, self.table), quote(self.columns.id.name), checksum)

    def pages_within(self, connection: Connection, span: Range) -> Iterator[list[SourceRow]]:
        return self._pages(connection, *self.keyed.within(span))

    def pages_of(self, connection: Connection, ids: Sequence[Any]) -> Iterator[list[SourceRow]]:
        for some in batches(ids, IDS_PER_STATEMENT):
            yield from self._pages(connection, f"FROM {self.keyed.table} WHERE {self.keyed.key} IN %s", [some])

    def articles(self, connection: Connection, ids: Sequence[Any]) -> dict[Any, Article]:
        return {row.id: row.article for page in self.pages_of(connection, ids) for row in page}

    def parse_id(self, text: str) -> Any:
        """An id as a user types it: a binary one in hexadecimal."""
        key = self.columns.id
        try:
            return int(text) if key.is_integer else bytes.fromhex(text.removeprefix("0x")) if key.is_bytes else text
        except ValueError:
            form = "a whole number" if key.is_integer else "hexadecimal"
            raise DedupError(f"{text} is no id of {self.table}: column {key.name} takes {form}.") from None

    def require_distinct_ids(self, connection: Connection, span: Range) -> None:
        if self.has_unique_key:
            return
        key, (source, arguments) = self.keyed.key, self.keyed.within(span)
        for (repeated,) in connection.rows(f"SELECT {key} {source} GROUP BY 1 HAVING COUNT(*) > 1 LIMIT 1", *arguments):
            raise DedupError(
                f"Several rows of {self.table} have the {self.columns.id.name} {id_text(repeated)}. Name a column of "
                f"distinct values with --id-column, or add one and name that: {add_key(self.table, 'row_id')}"
            )

    def estimate_rows(self, connection: Connection) -> int:
        sql = "SELECT table_rows FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
        return int(connection.value(sql, self.schema, self.table) or 0)

    def count_keyless(self, connection: Connection) -> int:
        if not self.columns.id.nullable:
            return 0
        return int(connection.value(f"SELECT COUNT(*) FROM {self.keyed.table} WHERE {self.keyed.key} IS NULL"))

    def ids_ascend(self, connection: Connection, rows: int) -> bool:
        """Whether new rows can be expected after the old ones. Hashes, UUIDs and URLs land anywhere."""
        key = self.columns.id
        if key.counts_up or not key.is_integer:
            return key.counts_up
        low, high = connection.rows(f"SELECT MIN({self.keyed.key}), MAX({self.keyed.key}) FROM {self.keyed.table}")[0]
        return high is not None and bool(high - low < 100 * rows)

    def _pages(self, connection: Connection, source: str, arguments: list[Any]) -> Iterator[list[SourceRow]]:
        key, content, title, date = self.columns
        selected = (
            quote(key.name),
            sort_key(key, quote(key.name)),
            self.keyed.checksum,
            f"IF(LENGTH({quote(content.name)}) > {MOST_BYTES}, NULL, IFNULL({_text(content)}, ''))",
            f"LEFT({_text(title)}, {MOST_TITLE})" if title else "NULL",
            f"LEFT({_text(date)}, 100)" if date else "NULL",
        )
        codecs = [(column and column.hides_encoding and self.encoding) or "utf-8" for column in (content, title, date)]
        with connection.stream(f"SELECT {', '.join(selected)} {source}", *arguments, decode=False) as rows:
            for page in batches_by_size(rows.fetchall_unbuffered(), lambda row: len(row[3] or b""), PAGE_BYTES):
                yield [_source_row(row, *codecs) for row in page]


def id_text(key: Any) -> str:
    return key.hex() if isinstance(key, bytes) else str(key)


def sort_key(key: Column, column: str) -> str:
    return f"WEIGHT_STRING({column})" if key.collation else "NULL"


def _text(column: Column) -> str:
    return f"CAST({quote(column.name)} AS BINARY)" if column.hides_encoding else quote(column.name)


def _source_row(row: Row, content_codec: str, title_codec: str, date_codec: str) -> SourceRow:
    key, weight, checksum, body, title, date = row
    content = body.decode(content_codec, "replace") if body else ""
    if not content or content.isspace():
        status = Status.TOO_LARGE if body is None else Status.EMPTY
    elif "\ufffd" in content and content.count("\ufffd") * 5 > len(content):
        status = Status.UNDECODABLE
    else:
        status = Status.OK
    written = date.decode(date_codec, "replace").strip() if date else ""
    published = parse_date(written) if written else None
    # A title that its column cut short may end in part of a character.
    article = Article(content, title.decode(title_codec, "ignore") if title else "", published)
    return SourceRow(
        key if weight is None else key.decode(), weight, checksum, article, status, bool(written and not published)
    )
