"""Stretches of ids: the unit in which the source and the results are compared, and work is handed out."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from pipeline.db.server.connection import Connection

RANGE_ROWS = 1000
DENSE_RANGES = 16


class Range(NamedTuple):
    """The ids above `low`, up to and including `high`. `None` leaves that end open."""

    low: Any = None
    high: Any = None


class Keyed(NamedTuple):
    """A table with a key and a checksum of each row, all three as SQL. Source and results both have this form."""

    table: str
    key: str
    checksum: str

    def within(self, span: Range) -> tuple[str, list[Any]]:
        """A FROM and WHERE for the rows in a range, with their arguments."""
        bounds = [(test, value) for test, value in zip((">", "<="), span, strict=True) if value is not None]
        tests = " AND ".join(f"{self.key} {test} %s" for test, _ in bounds) or f"{self.key} IS NOT NULL"
        return f"FROM {self.table} WHERE {tests}", [value for _, value in bounds]

    def split(self, connection: Connection, span: Range) -> Iterator[Range]:
        """Covers a range with shorter ones, found one at a time as they are needed."""
        low = span.low
        while True:
            source, arguments = self.within(Range(low, span.high))
            high = connection.value(
                f"SELECT {self.key} {source} ORDER BY 1 LIMIT 1 OFFSET {RANGE_ROWS - 1}", *arguments
            )
            # Finding an end reads the rows before it. Where ids count up closely, the next few ends are known anyway.
            is_dense = isinstance(low, int) and high is not None and high - low <= 1.25 * RANGE_ROWS
            for end in range(high, high + DENSE_RANGES * RANGE_ROWS, RANGE_ROWS) if is_dense else [high]:
                if end is None or end == span.high or (is_dense and span.high is not None and end > span.high):
                    yield Range(low, span.high)
                    return
                yield Range(low, end)
                low = end

    def around(self, connection: Connection, keys: Iterable[Any]) -> Iterator[Range]:
        """For each key, the range from just after the one before it."""
        for key in set(keys):
            sql = f"SELECT {self.key} FROM {self.table} WHERE {self.key} < %s ORDER BY 1 DESC LIMIT 1"
            yield Range(connection.value(sql, key), key)

    def key_from_end(self, connection: Connection, skip: int = 0) -> Any:
        return connection.value(f"SELECT {self.key} FROM {self.table} ORDER BY {self.key} DESC LIMIT 1 OFFSET {skip}")

    def size(self, connection: Connection, span: Range, most: int) -> int:
        source, arguments = self.within(span)
        return int(connection.value(f"SELECT COUNT(*) FROM (SELECT 1 {source} LIMIT {most}) counted", *arguments))

    def keys(self, connection: Connection) -> tuple[Any, ...]:
        """A total that changes when a row is inserted or deleted anywhere."""
        return self._replace(checksum=f"CRC32({self.key})").total(connection, Range())

    def total(self, connection: Connection, span: Range) -> tuple[Any, ...]:
        """A count and a sum, worked out on the server, that change when any row in the range does."""
        source, arguments = self.within(span)
        return connection.rows(f"SELECT COUNT(*), SUM({self.checksum}) {source}", *arguments)[0]

    def checksums(self, connection: Connection, span: Range) -> dict[Any, int]:
        source, arguments = self.within(span)
        return {row[0]: row[1] for row in connection.rows(f"SELECT {self.key}, {self.checksum} {source}", *arguments)}
