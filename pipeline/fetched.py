"""Fetches the articles of a parcel of pairs."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.cleaned import Cleaned, clean_page
from pipeline.db.pages import Page
from pipeline.db.server.pool import borrow
from pipeline.group.checks import Parcel
from pipeline.job import Job
from pipeline.kernels.arrays import Array, Ragged
from pipeline.recent import RecentArticles


class Fetched(NamedTuple):
    articles: Cleaned
    firsts: Array  # The parcel's pairs, as rows of those.
    seconds: Array
    stale: list[Any]


def fetch_texts(recent: RecentArticles, job: Job, parcel: Parcel) -> Fetched:
    """The articles as they now stand: from memory if the pass has just read them, or else from MySQL."""
    parts = [kept] if (kept := recent.find(parcel.ids)) else []
    totals = zip(parcel.ids, parcel.checksums.tolist(), strict=True)
    expected = {key: total for key, total in totals if key not in recent}
    found: dict[Any, int] = {}
    for page in pages_of(job, list(expected)):
        parts.append(clean_page(page)[0])
        found.update(zip(page.ids, page.checksums, strict=True))
    if deleted := list(expected.keys() - found.keys()):
        blanks = [""] * len(deleted)
        parts.append(Cleaned(deleted, Ragged.from_strings(blanks), blanks, [None] * len(deleted)))
    articles = Cleaned.join(parts)
    row_of = {key: row for row, key in enumerate(articles.ids)}
    rows = np.array([row_of[key] for key in parcel.ids])
    stale = [key for key in expected.keys() | found.keys() if expected.get(key) != found.get(key)]
    return Fetched(articles, rows[parcel.firsts], rows[parcel.seconds], stale)


def pages_of(job: Job, ids: Sequence[Any]) -> Iterator[Page]:
    if ids:
        with borrow(job.database) as connection:
            yield from job.source.pages_of(connection, ids)
