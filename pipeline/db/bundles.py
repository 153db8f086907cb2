"""Many rows as one, joined by the server. pymysql spends longer on each row and field than on all their bytes."""

import secrets
from collections.abc import Sequence
from typing import Any

from pipeline.db.connection import Connection, Row


def select_bundled(connection: Connection, values: Sequence[str], source: str, arguments: list[Any]) -> list[Row]:
    """The values of the rows in `source` as bytes, up to the first row that takes a column past `BUNDLE_BYTES`.

    No value may be NULL, or the server would skip it in that column alone.
    """
    boundary = "|" + secrets.token_hex(12)  # As in a MIME message, it is random, so that no text can hold it.
    joined = ", ".join(f"GROUP_CONCAT({value}, '{boundary}' SEPARATOR '')" for value in values)
    with connection.stream(f"SELECT {joined} {source}", *arguments, decode=False) as rows:
        [columns] = rows.fetchall()
    return list(zip(*((column or b"").split(boundary.encode())[:-1] for column in columns), strict=False))
