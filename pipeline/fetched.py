"""The texts of a parcel of pairs, from memory if the pass has just read them, or else from MySQL."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pipeline.arrays import Array
from pipeline.article import Article
from pipeline.batching import batches_by_size
from pipeline.db.pages import Page
from pipeline.db.pool import borrow
from pipeline.db.source import PAGE_BYTES
from pipeline.job import Job
from pipeline.match.checks import Parcel


def pages_of(job: Job, ids: Sequence[Any]) -> Iterator[Page]:
    if ids:
        with borrow(job.database) as connection:
            yield from job.source.pages_of(connection, ids)


class Fetched:
    """A parcel's articles as they now stand, a page at a time. The properties hold once those have been taken."""

    def __init__(self, job: Job, parcel: Parcel) -> None:
        self._job, self._parcel = job, parcel
        self._ids: list[Any] = []
        self._checksums: dict[Any, int] = {}

    def __iter__(self) -> Iterator[list[Article]]:
        job, ids = self._job, self._parcel.ids
        recent = job.recent.find(ids)
        self._ids = [*recent]
        yield [Article("")]  # Row 0 stands in for any article that has just been deleted.
        yield from batches_by_size(recent.values(), lambda article: len(article.content), PAGE_BYTES)
        missing = [key for key in ids if key not in recent]
        self._checksums = dict.fromkeys(missing, -1)  # Stays so if the row is gone.
        for page in pages_of(job, missing):
            self._ids += page.ids
            self._checksums.update(zip(page.ids, page.checksums, strict=True))
            yield page.articles

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        """The parcel's pairs, as rows of those pages."""
        rows_by_id = {key: row for row, key in enumerate(self._ids, 1)}
        rows = np.array([rows_by_id.get(key, 0) for key in self._parcel.ids])
        return rows[self._parcel.firsts], rows[self._parcel.seconds]

    @property
    def stale(self) -> list[Any]:
        expected = dict(zip(self._parcel.ids, self._parcel.checksums, strict=True))
        return [key for key, found in self._checksums.items() if found != expected.get(key)]
