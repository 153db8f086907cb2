"""Prints rows as they come, as a table, JSON or CSV. Crawled text never becomes a formula or a terminal escape."""

import codecs
import csv
import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

import click

from pipeline.model import without_passwords

TABLE_ROWS = 1000  # Column widths are worked out for this many at a time.
CELL_CHARACTERS = 120

# Control characters, and those that reverse the direction of writing. Tabs and line feeds are harmless.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")

Rows = Iterable[Sequence[Any]]


class SafeFormatter(logging.Formatter):
    is_timed = False

    def format(self, record: logging.LogRecord) -> str:
        line = printable(without_passwords(super().format(record)))
        return f"{self.formatTime(record, '%Y-%m-%d %H:%M:%S')} {line}" if self.is_timed else line


class JsonFormatter(logging.Formatter):
    """One object a line. A traceback is part of the message."""

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = without_passwords(super().format(record))
        return _json({"time": time, "level": record.levelname.lower(), "message": message}, sys.stderr)


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def print_rows(columns: Sequence[str], rows: Rows, form: str = "table") -> None:
    rows = iter(rows)
    first = list(islice(rows, 1))  # So that an error comes before any output.
    printers = {"table": _print_table, "json": _print_json, "jsonl": _print_json_lines, "csv": _print_csv}
    printers[form](columns, chain(first, rows))


def print_record(record: dict[str, Any], form: str) -> None:
    if form in ("json", "jsonl"):
        say(_json(record, sys.stdout))
    elif form == "csv":
        print_rows(list(record), [list(record.values())], form)
    else:
        width = max(map(len, record))
        for name, value in record.items():
            say(f"{name.replace('_', ' '):{width}}  {value if isinstance(value, str) else _cell(value)}".rstrip())


def _print_table(columns: Sequence[str], rows: Rows) -> None:
    from tabulate import tabulate

    page = list(islice(rows, TABLE_ROWS))
    while True:
        alignment = [
            "right" if any(isinstance(value, int | float | Decimal) for value in column) else "left"
            for column in zip(*page, strict=True)
        ]
        cells = [list(map(_cell, row)) for row in page]
        click.echo(tabulate(cells, list(map(_cell, columns)), colalign=alignment or None, disable_numparse=True))
        if not (page := list(islice(rows, TABLE_ROWS))):
            return
        click.echo()


def _objects(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    names = [f"{name}_{place + 1}" if name in columns[:place] else name for place, name in enumerate(columns)]
    return (_json(dict(zip(names, row, strict=True)), sys.stdout) for row in rows)


def _print_json(columns: Sequence[str], rows: Rows) -> None:
    sys.stdout.write("[")
    for number, text in enumerate(_objects(columns, rows)):
        sys.stdout.write(",\n " * bool(number) + text)
    print("]", flush=True)


def _print_json_lines(columns: Sequence[str], rows: Rows) -> None:
    sys.stdout.writelines(f"{text}\n" for text in _objects(columns, rows))
    sys.stdout.flush()


def _print_csv(columns: Sequence[str], rows: Rows) -> None:
    def field(value: Any) -> Any:
        if not isinstance(value, str):
            return value.hex() if isinstance(value, bytes) else value
        return "'" * bool(_FORMULA.match(value)) + printable(value.replace("\r\n", "\n"))

    csv.writer(sys.stdout, lineterminator="\n").writerows(map(field, row) for row in chain([columns], rows))
    sys.stdout.flush()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2g}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    text = " ".join((value.hex() if isinstance(value, bytes) else str(value)).split())
    return printable(text if len(text) <= CELL_CHARACTERS else text[: CELL_CHARACTERS - 1] + "…")


def _json(record: dict[str, Any], stream: TextIO) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, Decimal):
            return int(value) if value == int(value) else float(value)
        return value.hex() if isinstance(value, bytes) else str(value)

    # JSON is UTF-8, so a stream in any other encoding gets escapes. So do separators that some readers end a line at.
    is_utf8 = codecs.lookup(stream.encoding or "utf-8").name == "utf-8"
    text = json.dumps(record, ensure_ascii=not is_utf8, default=plain)
    return printable(text).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
