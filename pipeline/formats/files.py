"""Reads articles from JSON, CSV, workbooks and text files, plain or compressed."""

import bz2
import gzip
import html
import lzma
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.formats.decoding import WINDOWS_EURO, read_text, reading
from pipeline.formats.fields import FLAGS, Fields, listed
from pipeline.formats.json_items import Items, json_items
from pipeline.formats.tables import delimited_items, workbook_items
from pipeline.model import MOST_BYTES, Article, DedupError
from pipeline.text.dates import field_orders, parse_date

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
JSON, DELIMITED = (".jsonl", ".ndjson", ".jl", ".json"), (".csv", ".tsv")
WORKBOOKS, TEXTS = (".xlsx", ".xls", ".ods"), (".txt", ".md", ".html", ".htm")
BLANKS = ("", "null", "\\n", "n/a", "#n/a", "na", "nan", "nat", "none", "-")
BODILESS_ITEMS = 10_000  # If a file opens with this many that have no body, the body's field has another name.
SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class Record(NamedTuple):
    id: Any
    title: str | None
    content: str | None
    url: str | None
    published_at: datetime | None
    place: str  # The file and line, for messages.
    site: str | None = None
    guessed: tuple[str, ...] = ()  # The parts whose fields were recognised, not named.


def read_records(
    path: Path, names: Mapping[str, str | None] | None = None, encoding: str = "", notes: Counter[str] | None = None
) -> Iterator[Record]:
    """The articles in a file. `names` gives the fields that the user has named.

    `notes` gathers what they should be told, each with its count, or with 0 if it counts nothing.
    """
    return _File(path, Fields(names or {}), encoding, Counter() if notes is None else notes).records()


def read_article(path: str, encoding: str | None) -> Article:
    """From a file of text or HTML. Of one that is too large, only enough is read to tell so."""
    text = read_text(path, encoding or "", MOST_BYTES + 1)
    return Article(text, _page_title(text) or "")


class _File:
    def __init__(self, path: Path, fields: Fields, encoding: str, notes: Counter[str]) -> None:
        self._path, self._fields, self._encoding, self._notes = path, fields, encoding, notes
        self._seen: dict[str, None] = {}
        self._used: set[tuple[str, str]] = set()
        self._layout = lru_cache(256)(self._find_layout)

    def records(self) -> Iterator[Record]:
        records, opening = (self._record(*item) for item in self._items(self._notes)), []
        for record in islice(records, BODILESS_ITEMS):
            opening.append(record)
            if "content" in dict(self._used):
                break
        else:
            if opening:
                raise self._fields.no_body(self._path, self._seen)
        yield from chain(opening, records)
        self._note_fields()

    def _items(self, notes: Counter[str]) -> Items:
        path, opener = self._path, OPENERS.get(self._path.suffix.lower(), open)
        ending = (path if opener is open else path.with_suffix("")).suffix.lower()
        if ending not in (endings := (*JSON, *DELIMITED, *WORKBOOKS, *TEXTS)):
            raise DedupError(f"Cannot tell the format of {path}. Give it one of the endings {', '.join(endings)}.")
        with reading(path, self._encoding) as codec:
            as_text = {"mode": "rt", "encoding": codec, "errors": WINDOWS_EURO, "newline": ""}
            with opener(path, **({"mode": "rb"} if ending in WORKBOOKS else as_text)) as file:
                if ending in WORKBOOKS:
                    yield from workbook_items(file, path, self._fields, notes)
                elif ending in TEXTS:
                    text = file.read().replace("\r\n", "\n")
                    yield str(path), {"content": text, "title": _page_title(text), "url": path.name}
                else:
                    yield from (json_items if ending in JSON else delimited_items)(file, path, self._fields)

    def _find_layout(self, names: tuple[str, ...]) -> tuple[dict[str, str], tuple[str, ...]]:
        """The field for each part, and which parts were guessed."""
        chosen = self._fields.choose(names)
        self._seen |= dict.fromkeys(names)
        self._used |= chosen.items()
        return chosen, tuple(part for part, name in chosen.items() if self._fields.is_guess(part, name))

    def _record(self, place: str, item: dict[str, Any]) -> Record:
        chosen, guessed = self._layout(tuple(item))
        parts: dict[str, str | None] = dict.fromkeys(FLAGS)
        for part, name in chosen.items():
            try:
                parts[part] = _text(item[name], part)
            except TypeError:
                if part in ("id", "content"):
                    raise DedupError(f"{place}: {name} must be text, a number or a list of them.") from None
                self._notes[f"Values of {name} left out, as they are not text"] += 1
        key, title, content, url, date, site = parts.values()
        if not content or content.isspace():
            self._notes["Rows with no body"] += 1
        key, date, site = _unless_blank(key), _unless_blank(date), _unless_blank(site)
        key = key and re.sub(r"^(\d+)\.0+$", r"\1", key)
        published = self._date(date) if date else None
        return Record(key, title and title.strip(), content, url, published, place, site, guessed)

    def _date(self, text: str) -> datetime | None:
        if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", text):  # A spreadsheet's count of days, from 1954 to 2091.
            text = str(SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400)))
        moment = parse_date(text) or (parse_date(text, self._field_order) if field_orders(text) else None)
        if not moment:
            self._notes["Zero, unreadable or ambiguous dates, taken as unknown"] += 1
        return moment

    @cached_property
    def _field_order(self) -> str:
        """The one order of day, month and year that suits the whole file, which is read again to find it."""
        orders = {"dmy", "mdy", "ymd"}
        if self._path.is_file():  # A pipe can be read only once.
            for _, item in self._items(Counter()):
                name = self._layout(tuple(item))[0].get("published_at")
                with suppress(TypeError):
                    orders &= set(field_orders(_text(item[name], "published_at") or "" if name else "") or orders)
        return orders.pop() if len(orders) == 1 else ""

    def _note_fields(self) -> None:
        used = {name for _, name in self._used}
        notes = [] if self._seen else [f"{self._path} is empty: it holds no article"]
        if guesses := sorted(f"{name} as {part}" for part, name in self._used if self._fields.is_guess(part, name)):
            notes.append(f"Fields recognised: {', '.join(guesses)}")
        if unused := [name for name in self._seen if name.strip() and name not in used]:
            flags = ", ".join(flag for part, flag in FLAGS.items() if part not in dict(self._used))
            notes.append(f"Fields not used: {listed(unused)}" + f". To use one, name it with {flags}" * bool(flags))
        self._notes.update(dict.fromkeys(notes, 0))


def _text(value: Any, part: str) -> str | None:
    """A field's text. Scrapy gives lists of pieces, and MongoDB and WordPress wrap a value in an object."""
    if isinstance(value, list):
        pieces = [text for piece in value if (text := _text(piece, part)) and text.strip()]
        return ("\n" if part == "content" else " ").join(pieces[:1] if part in ("url", "site") else pieces) or None
    if isinstance(value, dict) and (len(value) == 1 or "rendered" in value):
        return _text(value.get("rendered", next(iter(value.values()))), part)
    if isinstance(value, dict | bool):
        raise TypeError(value)
    # JSON can spell half of a surrogate pair, which no database will take.
    return None if value is None else str(value).encode(errors="replace").decode()


def _unless_blank(text: str | None) -> str | None:
    return None if text is None or text.strip().lower() in BLANKS else text.strip()


def _page_title(text: str) -> str | None:
    """A file's name says nothing of its subject, so only a web page has a title."""
    title = re.search(r"(?i)<title(?:\s[^<>]*)?>([^<]*)</title\s*>", text[:100_000])
    return html.unescape(title[1]).strip() if title else None
