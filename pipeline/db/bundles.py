"""Many rows as one, joined by the server. pymysql spends longer on each row and field than on all their bytes."""

import secrets
from collections.abc import Sequence
from typing import Any

from pipeline.db.connection import Connection, Row


def select_bundled(
    connection: Connection, values: Sequence[str], test: str, source: str, arguments: list[Any]
) -> tuple[int, list[Row]]:
    """The number of rows in `source`; and as bytes, the values of those that pass the test, as far as they fit.

    The room is `group_concat_max_len` for each column. No value may be NULL in a row that passes, or the server would
    skip it in that column alone.
    """
    boundary = "|" + secrets.token_hex(12)  # As in a MIME message, it is random, so that no text can hold it.
    ending = f"'{boundary}', IF({test}, 0, NULL)"  # A plain literal and a number suit any character set.
    joined = ", ".join(f"GROUP_CONCAT({value}, {ending} SEPARATOR '')" for value in values)
    with connection.stream(f"SELECT COUNT(*), {joined} {source}", *arguments, decode=False) as rows:
        [(count, *columns)] = rows.fetchall()
    return count, list(zip(*((column or b"").split(f"{boundary}0".encode())[:-1] for column in columns), strict=False))
