"""Reads the crawler's table, with plain SELECTs that take no row locks."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pipeline.db.batching import batches, batches_by_size
from pipeline.db.server.connection import IDS_PER_STATEMENT, Connection, Row, quote
from pipeline.db.source.columns import (
    Column,
    Columns,
    add_key,
    find_columns,
    indexed_columns,
    require_readable,
    split_name,
)
from pipeline.db.source.ranges import Keyed, Range
from pipeline.formats.decoding import codec_name
from pipeline.model import MOST_BYTES, MOST_TITLE, Article, DedupError
from pipeline.settings import Recipe, Settings
from pipeline.text.dates import parse_date

PAGE_BYTES = 3_000_000  # Each kernel takes a page at a time.


class SourceRow(NamedTuple):
    id: Any
    sort_key: Any
    checksum: int
    article: Article
    is_too_large: bool  # Its body was left on the server.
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

    def record(self, recipe: Recipe) -> dict[str, Any]:
        """The settings that are stored with the results, so that a change cannot go unnoticed."""
        names = "id_column", "content_column", "title_column", "date_column"
        columns = {name: column.name if column else "" for name, column in zip(names, self.columns, strict=True)}
        lists = {name: _digest(getattr(recipe, name)) for name in ("user_dictionary", "stop_words")}
        return columns | {"encoding": self.encoding} | recipe._asdict() | lists

    def pages(self, connection: Connection, wanted: Range | Sequence[Any]) -> Iterator[list[SourceRow]]:
        """The rows in a range, or those with some ids."""
        key, content, title, date = self.columns
        values = [
            quote(key.name),
            sort_key(key, quote(key.name)),
            self.keyed.checksum,
            f"IF(LENGTH({quote(content.name)}) > {MOST_BYTES}, NULL, IFNULL({_text(content)}, ''))",
            f"IFNULL(LEFT({_text(title)}, {MOST_TITLE}), '')" if title else "''",
            f"IFNULL(LEFT({_text(date)}, 100), '')" if date else "''",
        ]
        by_id = f"FROM {self.keyed.table} WHERE {self.keyed.key} IN %s"
        for source, arguments in (
            [self.keyed.within(wanted)]
            if isinstance(wanted, Range)
            else [(by_id, [some]) for some in batches(wanted, IDS_PER_STATEMENT)]
        ):
            with connection.stream(f"SELECT {', '.join(values)} {source}", *arguments, decode=False) as rows:
                for page in batches_by_size(rows.fetchall_unbuffered(), lambda row: len(row[3] or b""), PAGE_BYTES):
                    yield list(map(self._decode, page))

    def rows(self, connection: Connection, ids: Sequence[Any]) -> dict[Any, SourceRow]:
        return {row.id: row for page in self.pages(connection, ids) for row in page}

    def articles(self, connection: Connection, ids: Sequence[Any]) -> dict[Any, Article]:
        return {key: row.article for key, row in self.rows(connection, ids).items()}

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

    def _decode(self, row: Row) -> SourceRow:
        key, weight, checksum, body, title, date = row
        columns = self.columns
        date = date.decode(self._codec(columns.date), "replace").strip()
        published = parse_date(date) if date else None
        # A title that its column cut short may end in part of a character.
        texts = (
            (body or b"").decode(self._codec(columns.content), "replace"),
            title.decode(self._codec(columns.title), "ignore"),
        )
        key = key.decode() if columns.id.collation else key
        return SourceRow(key, weight, checksum, Article(*texts, published), body is None, bool(date and not published))

    def _codec(self, column: Column | None) -> str:
        return (self.encoding and column and column.hides_encoding and self.encoding) or "utf-8"


def _digest(text: str) -> str:
    return text and f"a file with digest {hashlib.sha256(text.encode()).hexdigest()[:8]}"


def id_text(key: Any) -> str:
    return key.hex() if isinstance(key, bytes) else str(key)


def sort_key(key: Column, column: str) -> str:
    return f"WEIGHT_STRING({column})" if key.collation else column


def _text(column: Column) -> str:
    return f"CAST({quote(column.name)} AS BINARY)" if column.hides_encoding else quote(column.name)
