"""Many rows read as one, with a string for each column.

pymysql spends longer on each row and field than on all their bytes, and so does decoding.
"""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline.db.server.connection import Connection, Row


class Bundle(NamedTuple):
    columns: Sequence[bytes]  # Each value is followed by the boundary. Anything past the last row is to be ignored.
    boundary: str
    rows: int

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Bundle":
        """Of bytes, whole numbers and `None`, which becomes an empty value."""
        boundary = _new_boundary()
        columns = ([*map(_as_bytes, values), b""] for values in zip(*rows, strict=True))
        return cls(list(map(boundary.encode().join, columns)), boundary, len(rows))

    @classmethod
    def select(cls, connection: Connection, values: Sequence[str], source: str, arguments: list[Any]) -> "Bundle":
        """The values of the rows in `source`, up to the first row that takes a column past `BUNDLE_BYTES`.

        No value may be NULL, or the server would skip it in that column alone.
        """
        boundary = _new_boundary()
        joined = ", ".join(f"GROUP_CONCAT({value}, '{boundary}' SEPARATOR '')" for value in values)
        with connection.stream(f"SELECT {joined} {source}", *arguments, decode=False) as found:
            [row] = found.fetchall()
        columns = [column or b"" for column in row]
        return cls(columns, boundary, min(column.count(boundary.encode()) for column in columns))

    def cells(self, column: int) -> list[bytes]:
        return self.columns[column].split(self.boundary.encode(), self.rows)[:-1]

    def text(self, column: int, codec: str, errors: str) -> str:
        """A column decoded, with its boundaries."""
        if codec == "utf-8":  # In other codecs, half a character at the end of a value could swallow the boundary.
            return str(self.columns[column], codec, errors)
        return "".join(cell.decode(codec, errors) + self.boundary for cell in self.cells(column))

    def strings(self, column: int, codec: str, errors: str) -> list[str]:
        return self.text(column, codec, errors).split(self.boundary, self.rows)[:-1]


def _as_bytes(value: bytes | int | None) -> bytes:
    return b"%d" % value if isinstance(value, int) else value or b""


def _new_boundary() -> str:
    """As in a MIME message, it is random, so that no text can hold it."""
    # It is sought by its first character, which is rare in prose and yet is in every character set.
    return "*" + secrets.token_urlsafe(12)
