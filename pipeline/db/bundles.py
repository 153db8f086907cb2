"""Many rows as one, with a string for each column.

pymysql, when it reads, and MySQL, when it parses, spend longer on each row and field than on all their bytes.
"""

import mmap
import secrets
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any

from pipeline.db.connection import STATEMENT_CHARACTERS, Connection, Row, overwriting

MAPPED_BYTES = 500_000  # A column this large gets a mapping of its own.
MOST_PLACES = 1000
_DIGITS = "(" + " UNION ALL ".join(f"SELECT {digit} digit" for digit in range(10)) + ")"
_PLACES = f"SELECT a.digit * 100 + b.digit * 10 + c.digit place FROM {_DIGITS} a, {_DIGITS} b, {_DIGITS} c ORDER BY 1"


def select_bundled(connection: Connection, values: Sequence[str], source: str, arguments: list[Any]) -> list[Row]:
    """The values of the rows in `source` as bytes, up to the first row that takes a column past `BUNDLE_BYTES`.

    No value may be NULL, or the server would skip it in that column alone.
    """
    boundary = "|" + secrets.token_hex(12)  # As in a MIME message, it is random, so that no text can hold it.
    joined = ", ".join(f"GROUP_CONCAT({value}, '{boundary}' SEPARATOR '')" for value in values)
    with connection.stream(f"SELECT {joined} {source}", *arguments, decode=False) as rows:
        [columns] = rows.fetchall()
    return list(zip(*(_cells(column or b"", boundary.encode()) for column in columns), strict=False))


def _cells(column: bytes, boundary: bytes) -> Sequence[bytes | memoryview]:
    if len(column) < MAPPED_BYTES:
        return column.split(boundary)[:-1]
    # Freed in the usual way, the memory of a thread that reads ahead would be of no use to the other threads.
    copy = memoryview(mmap.mmap(-1, len(column), access=mmap.ACCESS_COPY))
    copy[:] = column
    cells, start = [], 0
    while (end := column.find(boundary, start)) >= 0:
        cells.append(copy[start:end])
        start = end + len(boundary)
    return cells


def insert_bundled(
    connection: Connection, table: str, columns: Mapping[str, Sequence[Any]], update: Collection[str] = ()
) -> None:
    """Like `Connection.insert`, for columns of text, of bytes, or of numbers and `None`.

    It leaves gaps in an AUTO_INCREMENT column.
    """
    start, count, step = 0, len(next(iter(columns.values()))), MOST_PLACES
    while step := min(step, count - start):
        values = ", ".join(_value_at_place(column[start : start + step]) for column in columns.values())
        if len(values) > STATEMENT_CHARACTERS and step > 1:
            step = (step + 1) // 2
            continue
        rows = f"SELECT {values} FROM ({_PLACES} LIMIT {step}) places"
        connection.rows(f"INSERT INTO {table} ({', '.join(columns)}) {rows} {overwriting(update)}")
        start += step


def _value_at_place(values: Sequence[Any]) -> str:
    """SQL for `values[place]`."""
    if isinstance(values[0], str):
        return f"CONVERT({_value_at_place(list(map(str.encode, values)))} USING utf8mb4)"
    if isinstance(values[0], bytes):
        lengths = list(map(len, values))
        starts = list(accumulate(lengths, initial=1))
        return f"SUBSTRING(X'{b''.join(values).hex()}', {_value_at_place(starts)}, {_value_at_place(lengths)})"
    numbers = tuple(map(str, values))
    width = max(map(len, numbers))
    cell = f"SUBSTRING(_binary '{f'%{width}s' * len(numbers) % numbers}', place * {width} + 1, {width})"
    return f"NULLIF({cell}, '{'None':>{width}}')" if "None" in cell else cell
