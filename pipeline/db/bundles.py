"""Many rows as one, joined by the server. pymysql spends longer on each row and field than on all their bytes."""

import secrets
from collections.abc import Sequence
from typing import Any

from pipeline.db.connection import Connection, Row


def select_bundled(
    connection: Connection, values: Sequence[str], test: str, source: str, arguments: list[Any]
) -> tuple[int, list[Row]]:
    """The number of rows in `source`; and as bytes, the values of those that pass the test, which must not be NULL.

    Rows that do not fit within `group_concat_max_len` are left out too.
    """
    boundary = "|" + secrets.token_hex(12)  # As in a MIME message, it is random, so that no text can hold it.
    ending = f"IF({test}, '{boundary}', NULL)"
    joined = ", ".join(f"GROUP_CONCAT({value}, {ending} SEPARATOR '')" for value in values)
    with connection.stream(f"SELECT COUNT(*), {joined} {source}", *arguments, decode=False) as rows:
        [(count, *columns)] = rows.fetchall()
    return count, list(zip(*((column or b"").split(boundary.encode())[:-1] for column in columns), strict=False))
