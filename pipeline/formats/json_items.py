"""The objects in a JSON file: one a line, spread over lines, in an array, or in the envelope of an API's answer."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from pipeline.formats.fields import Fields
from pipeline.model import DedupError

Items = Iterator[tuple[str, dict[str, Any]]]  # Each with its place in the file, for messages.

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_PADDING = "\ufeff\x1a \t\r\n"
_GAP = re.compile(f"[{_PADDING},]*")


def json_items(file: IO[str], path: Path, fields: Fields) -> Items:
    for line, value in _values(file, path):
        place = f"{path}, line {line}"
        if isinstance(value, dict):
            value = _enveloped(value, fields) or value
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            where = f"{place}, item {number}" if isinstance(value, list) else place
            if not isinstance(item, dict):
                raise _not_an_object(where)
            yield where, item


def _values(file: IO[str], path: Path) -> Iterator[tuple[int, Any]]:
    for number, text in enumerate(file, 1):
        try:
            if text.strip(_PADDING):
                yield number, _DECODER.decode(text.strip(_PADDING))
        except (ValueError, RecursionError):
            yield from _spread_values(text + file.read(), number, path)


def _spread_values(text: str, line: int, path: Path) -> Iterator[tuple[int, Any]]:
    start = end = 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            broken = line + text.count("\n", start, getattr(error, "pos", start))
            raise _not_an_object(f"{path}, line {line}", f" (it breaks at line {broken})" * (broken > line)) from None
        yield line, value


def _enveloped(value: dict[str, Any], fields: Fields) -> list[Any]:
    """The list of articles in an object that is not an article itself, as in {"data": {"items": [...]}}."""
    nested = [inner for inner in value.values() if isinstance(inner, list | dict)]
    if not nested or fields.candidates("content", value) or fields.candidates("title", value):
        return []
    lists = [_enveloped(inner, fields) if isinstance(inner, dict) else inner for inner in nested]
    lists = [some for some in lists if any(isinstance(x, dict) and fields.candidates("content", x) for x in some)]
    return lists[0] if len(lists) == 1 else []


def _not_an_object(place: str, detail: str = "") -> DedupError:
    return DedupError(
        f"{place} is not a JSON object{detail}. Give one whole object on each line, or one array of them."
    )
