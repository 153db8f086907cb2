"""Articles with their bodies cleaned: a page of them, or those of a parcel of pairs."""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Array, Ragged, Spans, code_points
from pipeline.article import Status
from pipeline.dates import microseconds
from pipeline.db.pages import Page
from pipeline.db.pool import borrow
from pipeline.job import Job
from pipeline.match.checks import Parcel
from pipeline.text.clean import clean_spans

INK = re.compile(r"\S")
REPLACEMENT = 0xFFFD  # Stands for bytes that could not be decoded.

CleanRow = tuple[Array, str, int | None]  # A body, a title and a date.


class CleanPage(NamedTuple):
    bodies: Ragged
    titles: Sequence[str]
    published: Sequence[int | None]  # In microseconds.
    faults: dict[int, Status]
    bad_dates: int

    @classmethod
    def of(cls, page: Page) -> "CleanPage":
        (whole, boundary), (moments, bad_dates) = page.joined_bodies(), page.dates()
        bodies = Spans.between(code_points(whole), code_points(boundary), len(page.ids))
        faults = _faults(whole, bodies) | dict.fromkeys(page.too_large, Status.TOO_LARGE)
        return cls(clean_spans(bodies), page.titles(), list(map(microseconds, moments)), faults, bad_dates)

    def rows(self) -> list[CleanRow]:
        return list(zip(self.bodies.compact_rows(), self.titles, self.published, strict=True))


class Fetched(NamedTuple):
    bodies: Ragged
    titles: Sequence[str]
    published: Sequence[int | None]
    firsts: Array  # The parcel's pairs, as rows of those three.
    seconds: Array
    stale: list[Any]


def fetch_texts(job: Job, parcel: Parcel) -> Fetched:
    """The articles as they now stand: from memory if the pass has just read them, or else from MySQL."""
    recent = job.recent.find(parcel.ids)
    expected = {key: total for key, total, row in zip(parcel.ids, parcel.checksums, recent, strict=True) if not row}
    read: dict[Any, CleanRow] = {}
    found: dict[Any, int] = {}
    for page in pages_of(job, list(expected)):
        read.update(zip(page.ids, CleanPage.of(page).rows(), strict=True))
        found.update(zip(page.ids, page.checksums, strict=True))
    deleted = Ragged.from_strings([]).values, "", None
    rows = [row or read.get(key, deleted) for key, row in zip(parcel.ids, recent, strict=True)]
    bodies, titles, published = zip(*rows, strict=True)
    stale = [key for key in expected.keys() | found.keys() if expected.get(key) != found.get(key)]
    return Fetched(Ragged.from_rows(bodies), titles, published, parcel.firsts, parcel.seconds, stale)


def pages_of(job: Job, ids: Sequence[Any]) -> Iterator[Page]:
    if ids:
        with borrow(job.database) as connection:
            yield from job.source.pages_of(connection, ids)


def _faults(whole: str, bodies: Spans) -> dict[int, Status]:
    """By place in the page, the statuses of the bodies that cannot be compared."""
    points, starts, ends = bodies
    lost = np.flatnonzero(points == REPLACEMENT)
    garbled = np.flatnonzero(5 * (lost.searchsorted(ends) - lost.searchsorted(starts)) > ends - starts)
    inks = map(INK.search, repeat(whole), starts.tolist(), ends.tolist())
    blank = {place: Status.EMPTY for place, ink in enumerate(inks) if not ink}
    return dict.fromkeys(garbled.tolist(), Status.UNDECODABLE) | blank
