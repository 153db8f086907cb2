"""Looks at a database, and proposes the table and the columns that hold its articles."""

import re
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from pipeline.db.server.connection import Connection, quote
from pipeline.db.source.columns import (
    Column,
    add_index,
    add_key,
    indexed_columns,
    list_columns,
    list_tables,
    split_name,
)
from pipeline.db.source.sources import others_tables
from pipeline.db.source.table import Source
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import Settings
from pipeline.text.dates import parse_date

SAMPLE_ROWS = 200
SAMPLE_CHARACTERS = 5000
SHORTEST_BODY = 30
BODY_NAME = re.compile(r"(?i)cont|cnt|body|text|html|article|detail|正文|内容")
TITLE_NAME = re.compile(r"(?i)tit|headline|subject|标题|题目")
DATE_NAME = re.compile(r"(?i)date|time|pub|_at$|^ts$|时间|日期")
PUBLISHED_NAME = re.compile(r"(?i)pub|post|release|发布|发表")
BOOKKEEPING_NAME = re.compile(r"(?i)updat|modif|crawl|fetch|spider|insert|creat|add|更新|抓取|采集|入库")


class Choice(NamedTuple):
    value: str
    reason: str


class Sample(NamedTuple):
    column: Column
    values: list[str]  # Those that are not blank.
    length: float  # On average, blanks included.

    def share(self, test: Callable[[str], object]) -> float:
        return fmean([bool(test(value)) for value in self.values] or [0])


def propose(connection: Connection, settings: Settings, given: set[str]) -> dict[str, Choice]:
    """A choice for each setting that says where the articles are. The `given` ones stand as they are."""

    def choose(name: str, find: Callable[[], Choice]) -> Choice:
        return Choice(getattr(settings, name), "you named it") if name in given else find()

    table = choose("table", lambda: _table(connection))
    samples = _sample(connection, table.value)
    choices = {"table": table, "content_column": choose("content_column", lambda: _body(samples, table.value))}
    others = [sample for sample in samples if sample.column.name != choices["content_column"].value]
    choices["id_column"] = choose("id_column", lambda: _key(connection, table.value, others))
    choices["title_column"] = choose("title_column", lambda: _title(others))
    choices["date_column"] = choose("date_column", lambda: _date(others))
    Source.find(
        connection, replace(settings.source_settings[0], **{name: choice.value for name, choice in choices.items()})
    )
    return choices


def _sample(connection: Connection, table: str) -> list[Sample]:
    columns = list_columns(connection, table)
    selected = ", ".join(f"LEFT({quote(column.name)}, {SAMPLE_CHARACTERS})" for column in columns)
    sql = f"SELECT {selected} FROM {quote(*split_name(connection, table))} LIMIT {SAMPLE_ROWS}"
    with connection.stream(sql, decode=False) as stream:
        rows = [[(value or b"").decode(errors="replace").strip() for value in row] for row in stream]
    return [
        Sample(column, [row[at] for row in rows if row[at]], fmean([len(row[at]) for row in rows] or [0]))
        for at, column in enumerate(columns)
    ]


def _bodies(samples: list[Sample]) -> list[Sample]:
    """The columns that could be the body: the longest prose and its close rivals or, in an empty table, by name."""
    texts = [
        sample for sample in samples if sample.column.is_text and sample.share(re.compile(r"https?://\S+$").match) < 0.5
    ]
    if not any(sample.values for sample in samples):
        return [sample for sample in texts if BODY_NAME.search(sample.column.name) and "text" in sample.column.type]
    longest = max((sample.length for sample in texts), default=0)
    long = [sample for sample in texts if sample.length >= max(longest / 3, SHORTEST_BODY)]
    named = [sample for sample in long if BODY_NAME.search(sample.column.name)]
    return sorted(named or long, key=lambda sample: -sample.length)


def _table(connection: Connection) -> Choice:
    found = {}
    for table in others_tables(list_tables(connection, connection.database.name)):
        try:
            samples = _sample(connection, table) if connection.is_alive() else []
        except DatabaseError:  # One that this account may not read, or a broken view.
            continue
        if bodies := _bodies(samples):
            found[table] = _describe(bodies[0])
    if len(found) == 1:
        return Choice(*found, "it is the only table with long texts")  # type: ignore[call-arg]
    if not found:
        raise DedupError(
            f"No table in {connection.database} has long texts. Name yours with --table and --content-column, "
            "or fill a new one with `gather-dedup load`."
        )
    raise _ambiguous("tables", "--table", [f"{table}: {body}" for table, body in found.items()])


def _body(samples: list[Sample], table: str) -> Choice:
    bodies = _bodies(samples)
    if len(bodies) == 1:
        return Choice(bodies[0].column.name, f"it has the longest texts, of about {bodies[0].length:,.0f} characters")
    if not bodies:
        raise DedupError(f"No column of {table} has long texts. Name the body with --content-column.")
    raise _ambiguous("columns", "--content-column", list(map(_describe, bodies)))


def _key(connection: Connection, table: str, samples: list[Sample]) -> Choice:
    indexed = indexed_columns(connection, table)
    usable = [sample for sample in samples if sample.column.can_be_key]
    usable.sort(key=lambda sample: (not sample.column.counts_up, not sample.column.is_integer))
    if keys := [sample.column.name for sample in usable if indexed and indexed.get(sample.column.name)]:
        return _first_of(keys, "it is a unique key")
    likely = [
        sample.column.name
        for sample in usable
        if re.search(r"(?i)id$|编号", sample.column.name) and len(set(sample.values)) == len(sample.values)
    ]
    if likely and (indexed is None or likely[0] in indexed):
        return _first_of(likely, "its name and its distinct values suggest a key")
    if indexed is None:
        raise DedupError(f"No column of the view {table} looks like a key. Name one with --id-column.")
    name = "row_id" if any(sample.column.name.lower() == "id" for sample in samples) else "id"
    cure = f"Make {likely[0]} one: {add_index(table, likely[0])}" if likely else f"Add one: {add_key(table, name)}"
    raise DedupError(f"Table {table} has no unique key. {cure}")


def _title(samples: list[Sample]) -> Choice:
    titles = [sample for sample in samples if sample.column.is_text and TITLE_NAME.search(sample.column.name)]
    titles.sort(key=lambda sample: (-round(len(sample.values) / SAMPLE_ROWS, 1), len(sample.column.name)))
    return _first_of([sample.column.name for sample in titles], "its name suggests a title")


def _date(samples: list[Sample]) -> Choice:
    def holds_dates(sample: Sample) -> bool:
        if sample.share(str.isdigit) > 0.5 and not DATE_NAME.search(sample.column.name):
            return False
        is_typed = sample.column.type.startswith(("date", "timestamp"))
        return sample.share(lambda value: len(value) < 40 and parse_date(value)) > 0.5 or (
            is_typed and not sample.values
        )

    names = [sample.column.name for sample in samples if holds_dates(sample)]
    names.sort(key=lambda name: (not PUBLISHED_NAME.search(name), bool(BOOKKEEPING_NAME.search(name))))
    return _first_of(names, "its values read as dates")


def _first_of(names: list[str], reason: str) -> Choice:
    if not names:
        return Choice("", "none was found, and it can be done without")
    return Choice(names[0], reason + (f"; it could also be {' or '.join(names[1:])}" if names[1:] else ""))


def _describe(sample: Sample) -> str:
    return f"{sample.column.name}, of about {sample.length:,.0f} characters"


def _ambiguous(things: str, flag: str, options: list[str]) -> DedupError:
    return DedupError(f"Several {things} could hold the articles. Choose one with {flag}:\n  " + "\n  ".join(options))
