"""Reads the crawler's table, with plain SELECTs that take no row locks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline.db.batching import batches, batches_by_size
from pipeline.db.bundles import Bundle
from pipeline.db.pages import BODY, Page
from pipeline.db.server.connection import BUNDLE_BYTES, IDS_PER_STATEMENT, Connection, Row, quote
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
from pipeline.settings import Settings

PAGE_BYTES = 3_000_000  # Of rows that come one by one. Each kernel takes a page at a time.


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

    def pages_within(self, connection: Connection, span: Range) -> tuple[list[Page], list[Any]]:
        """Of as many rows as one bundle holds; and the ids of the rest."""
        body, (source, arguments) = _text(self.columns.content), self.keyed.within(span)
        sizes = f"SELECT AVG(size) FROM (SELECT LENGTH({body}) size {source} LIMIT 20) sample"
        [(count, usual_size)] = connection.rows(f"SELECT COUNT(*), ({sizes}) {source}", *arguments, *arguments)
        # The server would copy each body to deal with a NULL or a huge one, so those rows are left out.
        fitting = f"{source} AND LENGTH({body}) <= {MOST_BYTES}"
        is_light = count * (usual_size or 0) < 2 * BUNDLE_BYTES  # Or most of the range would be read twice.
        bundle = Bundle.select(connection, self._selected(body), fitting, arguments) if is_light else None
        pages = [Page(bundle, self.columns, self.encoding)] if bundle and bundle.rows else []
        if bundle and bundle.rows == count:
            return pages, []
        bundled = {key for page in pages for key in page.ids}
        return pages, [key for key in self.keyed.ids(connection, span) if key not in bundled]

    def pages_of(self, connection: Connection, ids: Sequence[Any]) -> Iterator[Page]:
        content = self.columns.content
        values = self._selected(f"IF(LENGTH({quote(content.name)}) > {MOST_BYTES}, NULL, IFNULL({_text(content)}, ''))")
        sql = f"SELECT {', '.join(values)} FROM {self.keyed.table} WHERE {self.keyed.key} IN %s"
        for some in batches(ids, IDS_PER_STATEMENT):
            with connection.stream(sql, some, decode=False) as rows:
                yield from self._pages(rows.fetchall_unbuffered())

    def articles(self, connection: Connection, ids: Sequence[Any]) -> dict[Any, Article]:
        pages = self.pages_of(connection, ids)
        return {key: article for page in pages for key, article in zip(page.ids, page.articles(), strict=True)}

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

    def _selected(self, body: str) -> list[str]:
        """What a `Page` takes."""
        key, _, title, date = self.columns
        return [
            quote(key.name),
            self.keyed.checksum,
            body,
            f"IFNULL(LEFT({_text(title)}, {MOST_TITLE}), '')" if title else "''",
            f"IFNULL(LEFT({_text(date)}, 100), '')" if date else "''",
            *([sort_key(key, quote(key.name))] if key.collation else []),
        ]

    def _pages(self, rows: Iterable[Row]) -> Iterator[Page]:
        for some in batches_by_size(rows, lambda row: len(row[BODY] or b""), PAGE_BYTES):
            too_large = [place for place, row in enumerate(some) if row[BODY] is None]
            yield Page(Bundle.of(some), self.columns, self.encoding, too_large)


def id_text(key: Any) -> str:
    return key.hex() if isinstance(key, bytes) else str(key)


def sort_key(key: Column, column: str) -> str:
    return f"WEIGHT_STRING({column})" if key.collation else column


def _text(column: Column) -> str:
    return f"CAST({quote(column.name)} AS BINARY)" if column.hides_encoding else quote(column.name)
