"""Many rows as one, joined by the server. pymysql spends longer on each row and field than on all their bytes."""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline.db.connection import Connection, Row


class Bundle(NamedTuple):
    size: int
    boundary: bytes  # Ends each value. As in a MIME message, it is random, so that no text can hold it.
    columns: Sequence[bytes]

    @classmethod
    def select(cls, connection: Connection, values: Sequence[str], source: str, arguments: list[Any]) -> "Bundle":
        """None of the values may be NULL, which the server would skip."""
        boundary = "|" + secrets.token_hex(12)
        joined = ", ".join(f"IFNULL(GROUP_CONCAT({value}, '{boundary}' SEPARATOR ''), '')" for value in values)
        with connection.stream(f"SELECT COUNT(*), {joined} {source}", *arguments, decode=False) as rows:
            [(count, *columns)] = rows.fetchall()
        return cls(count, boundary.encode(), columns)

    def rows(self) -> list[Row]:
        """Fewer than `size` if the server cut a column short, as it does at `group_concat_max_len`."""
        return list(zip(*(column.split(self.boundary)[:-1] for column in self.columns), strict=False))
