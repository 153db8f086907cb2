"""Guesses, from some rows of tables that have one shape, which columns hold an article's parts."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from pipeline.db.server.connection import Connection, quote
from pipeline.db.source.columns import Column, add_index, add_key, split_name
from pipeline.model import DedupError
from pipeline.text.dates import parse_date

SAMPLE_CHARACTERS = 5000
SHORTEST_BODY = 30
SHORTEST_UNNAMED_BODY = 200  # In a table that nobody asked for, a shorter text with another name is a description.
BODY_NAME = re.compile(r"(?i)cont|cnt|body|text|html|article|detail|正文|内容")
TITLE_NAME = re.compile(r"(?i)titl|tittle|tit$|headline|subject|标题|题目")
DATE_NAME = re.compile(r"(?i)date|time|pub|_at$|^ts$|时间|日期")
PUBLISHED_NAME = re.compile(r"(?i)pub|post|release|发布|发表")
BOOKKEEPING_NAME = re.compile(r"(?i)updat|modif|crawl|fetch|spider|insert|creat|add|更新|抓取|采集|入库")
DELETED_NAME = re.compile(r"(?i)(is_?)?(del|deleted?|removed|是否删除|已删除)(_?(flag|at|time))?$")
URL_NAME = re.compile(r"(?i)(url|link|href|链接|网址)$")
SITE_NAME = re.compile(r"(?i)(site|domain|host|网站|站点)_?(name|名称)?$")
ELSEWHERE_NAME = re.compile(r"(?i)pic|img|image|cover|thumb|logo|icon|avatar|video|refer|parent|author|图")
URL = re.compile(r"https?://\S+$")
PICTURE = re.compile(r"(?i)\.(jpe?g|png|gif|webp)\b")
NOT_PROSE = re.compile(r'https?://\S+$|\[?\s*\{\s*"|\["')


class Choice(NamedTuple):
    value: str
    reason: str


class Sample(NamedTuple):
    column: Column
    values: list[str]  # Those that are not blank.
    length: float  # On average, blanks included.

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_distinct(self) -> bool:
        return len(set(self.values)) == len(self.values)

    def share(self, test: Callable[[str], object]) -> float:
        return fmean([bool(test(value)) for value in self.values] or [0])


def is_readable(column: Column) -> bool:
    """Vectors, geometry and JSON hold no part of an article, and some refuse to be read as text."""
    return column.is_text or column.is_integer or column.type.startswith(("date", "timestamp", "enum", "bit"))


def sample_rows(connection: Connection, table: str, columns: Sequence[Column], count: int) -> list[list[str]]:
    def opening(column: Column) -> str:
        left = f"LEFT({quote(column.name)}, {SAMPLE_CHARACTERS})"
        return f"CAST({left if column.hides_encoding else f'CONVERT({left} USING utf8mb4)'} AS BINARY)"

    sql = f"SELECT {', '.join(map(opening, columns))} FROM {quote(*split_name(connection, table))} LIMIT {count}"
    return [[(value or b"").decode(errors="replace").strip() for value in row] for row in connection.rows(sql)]


class Shape:
    """`indexed` is as `indexed_columns` gives it, and `rows` come from any of the tables."""

    def __init__(
        self, tables: list[str], columns: Sequence[Column], indexed: Mapping[str, bool] | None, rows: list[list[str]]
    ) -> None:
        self.tables, self.indexed, self.is_empty = tables, indexed, not rows
        self.samples = [
            Sample(column, [row[at] for row in rows if row[at]], fmean([len(row[at]) for row in rows] or [0]))
            for at, column in enumerate(columns)
        ]

    def has(self, column: str) -> bool:
        return any(sample.name.lower() == column.lower() for sample in self.samples)

    def choose(self, named: Mapping[str, str]) -> dict[str, Choice]:
        """A column for each setting. The `named` ones stand as they are."""
        choices = {name: Choice(column, "you named it") for name, column in named.items()}
        finders = {"content": self._body, "id": self._key, "title": _title, "date": _date, "url": _url, "site": _site}
        for part, find in finders.items():
            taken = {choice.value.lower() for name, choice in choices.items() if name != "id_column"}  # A URL can be.
            if f"{part}_column" not in choices:
                choices[f"{part}_column"] = find(
                    [sample for sample in self.samples if sample.name.lower() not in taken]
                )
        return {f"{part}_column": choices[f"{part}_column"] for part in finders}

    @cached_property
    def bodies(self) -> list[Sample]:
        """The columns that could be the body: the longest prose and its close rivals or, with no rows, by name."""
        texts = [sample for sample in self.samples if _is_prose(sample) and not TITLE_NAME.search(sample.name)]
        if self.is_empty:
            return [sample for sample in texts if BODY_NAME.search(sample.name) and "text" in sample.column.type]
        longest = max((sample.length for sample in texts), default=0)
        long = [sample for sample in texts if sample.length >= max(longest / 3, SHORTEST_BODY)]
        named = [sample for sample in long if BODY_NAME.search(sample.name)]
        return sorted(named or long, key=lambda sample: -sample.length)

    @cached_property
    def holds_articles(self) -> bool:
        return any(BODY_NAME.search(body.name) or body.length >= SHORTEST_UNNAMED_BODY for body in self.bodies)

    @cached_property
    def has_title(self) -> bool:
        return bool(_title(self.samples).value)

    @cached_property
    def unique_keys(self) -> list[str]:
        """The handiest first."""
        keys = [sample.column for sample in self.samples if sample.column.can_be_key]
        keys.sort(key=lambda column: (not column.counts_up, not column.is_integer))
        return [column.name for column in keys if self.indexed and self.indexed.get(column.name)]

    @property
    def likely_filter(self) -> str:
        """A condition that would leave out the rows which are flagged as deleted, if there is such a flag."""
        for column, *_ in self.samples:
            if DELETED_NAME.match(column.name):
                if column.is_integer or column.type.startswith("bit"):
                    return f"{column.name} IS NOT TRUE" if column.nullable else f"{column.name} = 0"
                if column.nullable and column.type.startswith(("date", "timestamp")):
                    return f"{column.name} IS NULL"
        return ""

    def _body(self, _: list[Sample]) -> Choice:
        if not self.bodies:
            raise DedupError(f"No column of {self.tables[0]} has long texts. Name the body with --content-column.")
        if self.bodies[1:]:
            options = "".join(f"\n  {body.name}, of about {body.length:,.0f} characters" for body in self.bodies)
            raise DedupError(
                f"Several columns of {self.tables[0]} could be the body. Choose one with --content-column:{options}"
            )
        [body] = self.bodies
        measured = f"it has the longest texts, of about {body.length:,.0f} characters"
        return Choice(body.name, "its name suggests a body" if self.is_empty else measured)

    def _key(self, samples: list[Sample]) -> Choice:
        if self.unique_keys:
            return _first_of(self.unique_keys, "it is a unique key")
        table = self.tables[0]
        likely = [
            sample.name
            for sample in sorted(samples, key=lambda sample: not sample.column.is_integer)
            if sample.column.can_be_key and re.search(r"(?i)id$|编号", sample.name)
            if sample.is_distinct or (self.tables[1:] and sample.name.lower() == "id")  # Tables may share ids.
        ]
        if usable := [name for name in likely if self.indexed is None or name in self.indexed]:
            return _first_of(usable, "its name and its distinct values suggest a key")
        if self.indexed is None:
            raise DedupError(f"No column of the view {table} looks like a key. Name one with --id-column.")
        name = "row_id" if self.has("id") else "id"
        cure = f"Make {likely[0]} one: {add_index(table, likely[0])}" if likely else f"Add one: {add_key(table, name)}"
        raise DedupError(f"Table {table} has no unique key. {cure}")


def _is_prose(sample: Sample) -> bool:
    is_binary_data = sample.column.is_bytes and sample.share(lambda value: "\0" in value) > 0.5
    return sample.column.is_text and not is_binary_data and sample.share(NOT_PROSE.match) < 0.5


def _title(samples: list[Sample]) -> Choice:
    titles = [sample for sample in samples if _is_prose(sample) and TITLE_NAME.search(sample.name)]
    fullest = max((len(sample.values) for sample in titles), default=0)
    titles.sort(key=lambda sample: (len(sample.values) < 0.9 * fullest, len(sample.name)))
    return _first_of([sample.name for sample in titles], "its name suggests a title")


def _date(samples: list[Sample]) -> Choice:
    def holds_dates(sample: Sample) -> bool:
        if DELETED_NAME.match(sample.name) or (sample.share(str.isdigit) > 0.5 and not DATE_NAME.search(sample.name)):
            return False
        is_typed = sample.column.type.startswith(("date", "timestamp"))
        return sample.share(lambda value: len(value) < 40 and parse_date(value)) > 0.5 or (
            is_typed and not sample.values
        )

    names = [sample.name for sample in samples if holds_dates(sample)]
    names.sort(key=lambda name: (not PUBLISHED_NAME.search(name), bool(BOOKKEEPING_NAME.search(name))))
    return _first_of(names, "its values read as dates")


def _url(samples: list[Sample]) -> Choice:
    """An article's own address. That of its site or its list would recur."""
    names = [
        sample.name
        for sample in samples
        if sample.column.is_text and not ELSEWHERE_NAME.search(sample.name) and sample.share(PICTURE.search) < 0.5
        if (sample.share(URL.match) > 0.5 or URL_NAME.search(sample.name))
        and 4 * len(set(sample.values)) >= len(sample.values)
    ]
    names.sort(key=lambda name: (not URL_NAME.search(name), len(name)))
    return _first_of(names, "it looks like each article's own address")


def _site(samples: list[Sample]) -> Choice:
    """`source` and 来源 will not do: they usually credit the agency that the site copied."""
    names = [
        sample.name
        for sample in samples
        if SITE_NAME.search(sample.name) and not ELSEWHERE_NAME.search(sample.name)
        if sample.share(re.compile(r"/.*/.*/.").search) < 0.5
    ]
    return _first_of(sorted(names, key=len), "its name suggests a site")


def _first_of(names: list[str], reason: str) -> Choice:
    if not names:
        return Choice("", "none was found, and it can be done without")
    return Choice(names[0], reason + (f"; it could also be {' or '.join(names[1:])}" if names[1:] else ""))
