"""Many rows written as one, with a string for each column. MySQL parses that far sooner than a list of values."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any

import msgspec

from pipeline.db.server.connection import STATEMENT_CHARACTERS, Connection

MOST_PLACES = 1000
_DIGITS = "(" + " UNION ALL ".join(f"SELECT {digit} digit" for digit in range(10)) + ")"
_PLACES = f"SELECT a.digit * 100 + b.digit * 10 + c.digit place FROM {_DIGITS} a, {_DIGITS} b, {_DIGITS} c ORDER BY 1"


def insert_bundled(
    connection: Connection, table: str, columns: Mapping[str, Sequence[Any]], update: Collection[str] = ()
) -> None:
    """Like `Connection.insert`, for columns of text, of bytes, or of numbers and `None`.

    It leaves gaps in an AUTO_INCREMENT column.
    """
    start, count, step = 0, len(next(iter(columns.values()))), MOST_PLACES
    while step := min(step, count - start):
        values = [_value_at_place(connection, column[start : start + step]) for column in columns.values()]
        if sum(map(len, values)) > STATEMENT_CHARACTERS and step > 1:
            step = (step + 1) // 2
            continue
        rows = f"SELECT {', '.join(values)} FROM ({_PLACES} LIMIT {step}) places"
        connection.insert_from(table, columns, rows, update)
        start += step


def _value_at_place(connection: Connection, values: Sequence[Any]) -> str:
    """SQL for `values[place]`."""
    if values[0] == values[-1] and values.count(values[0]) == len(values):
        return connection.spell(values[0])
    if isinstance(values[0], str):
        return f"CONVERT({_value_at_place(connection, list(map(str.encode, values)))} USING utf8mb4)"
    if isinstance(values[0], bytes):
        lengths = list(map(len, values))
        starts = list(accumulate(lengths, initial=1))
        span = f"{_value_at_place(connection, starts)}, {_value_at_place(connection, lengths)}"
        return f"SUBSTRING(X'{b''.join(values).hex()}', {span})"
    numbers = tuple(msgspec.json.encode(list(values))[1:-1].split(b","))  # Several times as quick as `str` on each.
    width = max(map(len, numbers))
    padded = (b"%%%ds" % width * len(numbers) % numbers).decode()
    cell = f"SUBSTRING(_binary '{padded}', place * {width} + 1, {width})"
    return f"NULLIF({cell}, '{'null':>{width}}')" if "n" in padded else cell
