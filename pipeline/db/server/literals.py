"""Values as SQL, a column at a time, which is several times as quick as a value at a time."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from pymysql.converters import escape_item

_AS_IN_JSON = {int, float, bool, datetime, type(None)}


def spell_rows(columns: Iterable[Sequence[Any]]) -> list[str]:
    """Each row's values, with commas between."""
    return list(map(",".join, zip(*map(_spell_column, columns), strict=True)))


def _spell_column(values: Sequence[Any]) -> Iterable[str]:
    if values and _AS_IN_JSON.issuperset(map(type, values)):
        return msgspec.json.encode(list(values))[1:-1].decode().replace('"', "'").split(",")
    return map({value: _spell(value) for value in set(values)}.__getitem__, values)


def _spell(value: Any) -> str:
    if isinstance(value, datetime):
        return f"'{datetime.isoformat(value)}'"
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    if isinstance(value, str) and not value.isascii():  # Escaping it would take eight times as long.
        return f"_utf8mb4 X'{value.encode().hex()}'"
    return str(escape_item(value, "utf8mb4"))
