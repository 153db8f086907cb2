"""Reads articles from JSON Lines, CSV and text files, plain or compressed."""

import bz2
import csv
import gzip
import html
import json
import lzma
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from pipeline.formats.decoding import read_text, reading
from pipeline.model import MOST_BYTES, Article, DedupError
from pipeline.text.dates import parse_date

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
FIELDS = ("id", "title", "content", "url", "published_at")
HEADER_LINES = 20  # A spreadsheet may put a heading and notes above the header.
BLANKS = ("", "null", "\\n", "n/a", "na", "nan", "nat", "none", "-")

Fields = Iterator[tuple[str, Mapping[str, Any]]]


class Record(NamedTuple):
    id: Any
    title: str | None
    content: str | None
    url: str | None
    published_at: datetime | None
    place: str  # The file and line, for messages.


def read_records(path: Path, names: Mapping[str, str | None] | None = None, encoding: str = "") -> Iterator[Record]:
    """The articles in a file. `names` gives the fields that the file calls by other names."""
    spelt = {field: _plain((names or {}).get(field) or field) for field in FIELDS}
    opener = OPENERS.get(path.suffix.lower(), open)
    inner = path if opener is open else path.with_suffix("")
    reader = _READERS.get(inner.suffix.lower())
    if not reader:
        raise DedupError(f"Cannot tell the format of {path}. Give it one of the endings {', '.join(_READERS)}.")
    with reading(path, encoding) as codec, opener(path, "rt", encoding=codec, newline="") as file:
        for place, fields in reader(file, path, spelt["content"]):
            yield _record({field: fields.get(name, fields.get(field)) for field, name in spelt.items()}, place)


def read_article(path: str, encoding: str | None) -> Article:
    """From a file of text or HTML. Of one that is too large, only enough is read to tell so."""
    text = read_text(path, encoding or "", MOST_BYTES + 1)
    return Article(text, _page_title(text) or "")


def _page_title(text: str) -> str | None:
    """A file's name says nothing of its subject, so only a web page has a title."""
    title = re.search(r"(?i)<title>([^<]*)</title>", text[:100_000])
    return html.unescape(title[1]).strip() if title else None


def _json(file: IO[str], path: Path, content: str) -> Fields:
    for place, text in _json_texts(file, path):
        try:
            value = json.loads(text, strict=False)
            objects = [
                {_plain(name): field for name, field in item.items()}
                for item in (value if isinstance(value, list) else [value])
            ]
        except (ValueError, AttributeError, RecursionError):
            raise DedupError(
                f"{place} is not a JSON object. Give one whole object on each line, or one array of them."
            ) from None
        for number, fields in enumerate(objects, 1):
            where = f"{place}, item {number}" if isinstance(value, list) else place
            if content not in fields and "content" not in fields:
                raise DedupError(
                    f"{where} has no {content}, only {', '.join(fields)}. Name the body with --content-column."
                )
            yield where, fields


def _json_texts(file: IO[str], path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file, 1):
        if (line := line.strip("\ufeff\x1a \t\r\n")).startswith("["):
            yield f"{path}, line {number}", line + file.read()
        elif line:
            yield f"{path}, line {number}", line


def _table(file: IO[str], path: Path, content: str) -> Fields:
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    opening = list(islice(file, HEADER_LINES))
    headers = (
        (
            skipped,
            delimiter,
            [_plain(name) for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])],
        )
        for skipped, line in enumerate(opening)
        for delimiter in ",;\t|"
    )
    skipped, delimiter, header = next((found for found in headers if {content, "content"} & set(found[2])), (0, "", []))
    if not header:
        raise DedupError(f"{path} has no header that names a column {content}. Name the body with --content-column.")
    if repeated := [name for name in (*FIELDS, content) if header.count(name) > 1]:
        raise DedupError(f"{path} has two columns named {repeated[0]}. Rename or remove one.")
    rows = csv.reader(chain(opening[skipped + 1 :], file), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            place = f"{path}, line {skipped + 1 + rows.line_num}"
            if any(map(str.strip, row[len(header) :])):
                raise DedupError(
                    f"{place} has more fields than the header. Put quotes around text that has a {delimiter!r}."
                )
            if "".join(row).strip("\x1a \t") and [_plain(cell[:100]) for cell in row] != header:
                if len(row) <= header.index(content if content in header else "content"):
                    raise DedupError(f"{place} ends before its {content}. Put quotes around text that has line breaks.")
                yield place, dict(zip(header, row, strict=False))
    except csv.Error as error:
        place = f"{path}, line {skipped + 1 + rows.line_num}"
        raise DedupError(
            f"{place} has a stray or missing quote ({error}). Double each quote inside quoted text."
        ) from None


def _text(file: IO[str], path: Path, content: str) -> Fields:
    text = file.read().replace("\r\n", "\n")
    yield str(path), {content: text, "title": _page_title(text), "url": path.name}


_READERS = {".jsonl": _json, ".ndjson": _json, ".json": _json, ".csv": _table, ".tsv": _table}
_READERS |= dict.fromkeys((".txt", ".md", ".html", ".htm"), _text)


def _record(fields: dict[str, Any], place: str) -> Record:
    for name, value in fields.items():
        if isinstance(value, list | dict | bool):
            raise DedupError(f"{place}: {name} must be text or a number.")
        if value is not None:
            # JSON can spell half of a surrogate pair, which no database will take.
            fields[name] = str(value).encode(errors="replace").decode()
    key, title, content, url, date = (fields[field] for field in FIELDS)
    key, date = (None if value is None or value.strip().lower() in BLANKS else value.strip() for value in (key, date))
    published = parse_date(date) if date else None
    if date and not published and not re.match(r"(0+|1970|1900|0001)\b", date):
        raise DedupError(f"{place}: the date {date[:40]!r} is unreadable or ambiguous. Write it as 2024-05-18 09:30.")
    return Record(key and re.sub(r"^(\d+)\.0+$", r"\1", key), title and title.strip(), content, url, published, place)


def _plain(name: str) -> str:
    return re.sub(r"[ -]", "_", name.strip().lower())
