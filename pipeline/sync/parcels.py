"""The tasks that look at pairs of texts, and the parcels in which the pairs are handed out."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pipeline.db.server.pool import borrow
from pipeline.group.catalog import Catalog
from pipeline.judge.closeness import closeness
from pipeline.judge.verdict import VERDICT, judge_pairs
from pipeline.kernels.arrays import Array
from pipeline.model import Article, ArticleKey
from pipeline.settings import Recipe
from pipeline.sync.job import Job
from pipeline.sync.workers import Workers
from pipeline.text.extract import extract

PARCEL_CHARACTERS = 2_000_000
PARCELS_AHEAD = 32  # For each thread. What comes back is small.
ARTICLE_CHARACTERS = 100  # What an article costs beside its body.

PairTask = Callable[[list[Article], Array, Array, Recipe], Any]


class Parcel(NamedTuple):
    spooled: Array
    missing: dict[int, tuple[ArticleKey, int]]  # By place, the key and the checksum of each that the task must read.
    firsts: Array  # Pairs of places.
    seconds: Array


class Parcels:
    """Has pairs of slots looked at by the workers."""

    def __init__(
        self,
        job: Job,
        catalog: Catalog,
        workers: Workers,
        spooled: Array,
        progress: Callable[[str, int, int], None],
    ) -> None:
        self.stale: set[int] = set()  # Slots whose rows have changed since they were fingerprinted.
        self._job, self._catalog, self._workers, self._spooled, self._progress = (
            job,
            catalog,
            workers,
            spooled,
            progress,
        )

    def judge(self, firsts: Array, seconds: Array) -> Array:
        return self._gather(judge_pairs, firsts, seconds, VERDICT)

    def likeness(self, firsts: Array, seconds: Array) -> Array:
        return self._gather(closeness, firsts, seconds, float)

    def each(
        self, stage: str, task_for: Callable[[Array], PairTask], firsts: Array, seconds: Array
    ) -> Iterator[tuple[Array, Any]]:
        """The numbers of each parcel's pairs, which `task_for` takes, and what was found. Work starts at once."""
        shares, parcels = _share_out(firsts, seconds, self._catalog.rows["size"]), []

        def submit(some: Array) -> Any:
            slots, places = np.unique([firsts[some], seconds[some]], return_inverse=True)
            parcels.append(slots)
            return self._workers.submit(open_parcel, self._job, task_for(some), self._parcel(slots, *places))

        def noted(results: Iterator[tuple[Any, list[int]]]) -> Iterator[tuple[Array, Any]]:
            for number, (found, stale) in enumerate(results):
                self.stale.update(parcels[number][stale].tolist())
                self._progress(stage, len(shares[number]), len(firsts))
                yield shares[number], found

        return noted(self._workers.results(map(submit, shares), PARCELS_AHEAD))

    def _gather(self, task: PairTask, firsts: Array, seconds: Array, kind: Any) -> Array:
        results = np.empty(len(firsts), kind)
        for some, found in self.each("Checking pairs", lambda _: task, firsts, seconds):
            results[some] = found
        return results

    def _parcel(self, slots: Array, firsts: Array, seconds: Array) -> Parcel:
        places = np.flatnonzero(self._spooled[slots, 1] == 0)
        rows = zip(
            self._catalog.keys(slots[places]), self._catalog.rows["checksum"][slots[places]].tolist(), strict=True
        )
        return Parcel(self._spooled[slots], dict(zip(places.tolist(), rows, strict=True)), firsts, seconds)


def open_parcel(job: Job, task: PairTask, parcel: Parcel) -> tuple[Any, list[int]]:
    """What `task` finds of the articles as they now stand; and the places of those that have changed."""
    articles: list[Article | None] = job.spool.read(parcel.spooled) if job.spool else [None] * len(parcel.spooled)
    stale = []
    if parcel.missing:
        with borrow(job.database) as connection:
            rows = job.sources.rows(connection, [key for key, _ in parcel.missing.values()])
        for place, (key, checksum) in parcel.missing.items():
            articles[place] = extract(rows[key].article) if key in rows else None
            stale += [place] if key not in rows or rows[key].checksum != checksum else []
    return task([article or Article("") for article in articles], parcel.firsts, parcel.seconds, job.recipe), stale


def _share_out(firsts: Array, seconds: Array, sizes: Array) -> list[Array]:
    """Splits pairs into parcels of bounded size. Pairs that share articles go together, so few are prepared twice."""
    if not len(firsts):
        return []
    clusters = np.arange(len(sizes), dtype=np.int32)
    for _ in range(3):
        lowest = np.minimum(clusters[firsts], clusters[seconds])
        np.minimum.at(clusters, firsts, lowest)
        np.minimum.at(clusters, seconds, lowest)
    order = np.argsort(
        np.minimum(clusters[firsts], clusters[seconds]).astype(np.int64) << 32 | np.minimum(firsts, seconds)
    )
    uses = np.stack([firsts[order], seconds[order]], 1).ravel()
    first_uses, turns = np.empty(len(sizes), np.int32), np.arange(len(uses), dtype=np.int32)
    first_uses[uses[::-1]] = turns[::-1]
    costs = sizes[uses] + ARTICLE_CHARACTERS
    costs[first_uses[uses] != turns] //= 8  # Preparing a text costs more than using it again.
    spent = np.cumsum(costs[::2] + costs[1::2], dtype=np.int64)
    budget = np.clip(spent[-1] / 8, PARCEL_CHARACTERS / 15, PARCEL_CHARACTERS)  # A small job is still shared.
    cuts = np.flatnonzero(np.diff(spent // int(budget))) + 1
    return [order[start:end] for start, end in pairwise([0, *cuts, len(order)])]
