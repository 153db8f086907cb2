"""Articles over time, on an axis where equal distances are equal periods."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from pipeline.db.store.figures import Day

MOST_PERIODS = 100
MOST_TICKS = 8  # A phone shows every other one.
STRAYS = 0.03  # So many articles with far-off dates may be left off, and counted, for the sake of a finer axis.


class Unit(NamedTuple):
    name: str
    number: Callable[[date], int]
    label: Callable[[int], str]


UNITS = (
    Unit("day", date.toordinal, lambda number: date.fromordinal(number).isoformat()),
    Unit("month", lambda day: 12 * day.year + day.month - 1, lambda number: f"{number // 12}-{number % 12 + 1:02}"),
    Unit("year", lambda day: day.year, str),
)


class Period(NamedTuple):
    label: str
    articles: int
    duplicates: int

    @property
    def rate(self) -> float:
        return self.duplicates / max(self.articles, 1)


class Timeline(NamedTuple):
    unit: str
    periods: list[Period]  # With none skipped.
    undated: int
    earlier: int = 0
    later: int = 0

    @property
    def ticks(self) -> range:
        """The places of the periods that are labelled. They are evenly spaced, and clear of the right edge."""
        step = math.ceil(len(self.periods) / MOST_TICKS)
        return range(0, len(self.periods) - step // 2, step)


def timeline(days: list[Day]) -> Timeline:
    """By day, month or year: the finest that fits."""
    undated = sum(day.articles for day in days if not day.day)
    for unit in UNITS:
        articles, duplicates = Counter[int](), Counter[int]()
        for day, count, copies in days:
            if day:
                articles[unit.number(day)] += count
                duplicates[unit.number(day)] += copies
        if not articles:
            return Timeline(unit.name, [], undated)
        shown = _fullest_span(articles)
        earlier = sum(count for number, count in articles.items() if number < shown.start)
        later = sum(count for number, count in articles.items() if number >= shown.stop)
        if earlier + later <= STRAYS * articles.total():
            break
    periods = [Period(unit.label(number), articles[number], duplicates[number]) for number in shown]
    return Timeline(unit.name, periods, undated, earlier, later)


def _fullest_span(articles: Counter[int]) -> range:
    """Ends with next to no articles are trimmed, or a few wrong dates would squeeze the rest."""
    numbers = sorted(articles)
    before = [0, *accumulate(articles[number] for number in numbers)]
    spans = [(first, bisect_right(numbers, start + MOST_PERIODS - 1)) for first, start in enumerate(numbers)]
    first, end = max(reversed(spans), key=lambda span: before[span[1]] - before[span[0]])
    few = (before[end] - before[first]) // 500
    kept = [at for at in range(first, end) if before[at + 1] - before[first] > few < before[end] - before[at]]
    return range(numbers[kept[0]], numbers[kept[-1]] + 1)
