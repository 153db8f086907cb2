"""Finds what has changed in the sources. The server does most of the work, and no kernel is needed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.db.batching import batches
from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.pool import borrow
from pipeline.db.source.sources import Sources
from pipeline.db.source.splitting import TASK_BYTES, split
from pipeline.db.source.table import Range, Source
from pipeline.group.catalog import Catalog
from pipeline.kernels.arrays import Array
from pipeline.model import ArticleKey
from pipeline.sync.workers import Workers

RANGE_ROWS = 1000
STALE = -1  # No row has this checksum.


class Unread(NamedTuple):
    """Rows that are new or edited."""

    source: str
    rows: Range | Sequence[Any]
    size: int  # In bytes, roughly.


class _Known(NamedTuple):
    source: Source
    span: Range
    total: tuple[int, int]


class Scan:
    """Compares some of a catalog's articles with their rows, and looks past the last id of every table."""

    def __init__(self, connection: Connection, sources: Sources, catalog: Catalog, workers: Workers) -> None:
        self.deleted = 0
        self._connection, self._sources, self._catalog, self._workers = connection, sources, catalog, workers

    def changes(self, due: Array) -> Iterator[Unread]:
        """`due` flags places in `by_key`. It retires the articles that were edited or deleted as it finds them."""
        catalog = self._catalog
        for name in catalog.sources.keys() - self._sources.keys():
            catalog.retire(slots := catalog.by_key[catalog.stretch(name)])
            self.deleted += len(slots)
        due = due | catalog.rows["is_stale"][catalog.by_key]
        stretches = [(source, places) for source in self._sources.values() for places in self._stretches(source, due)]
        known = (_Known(source, self._span(source, places), self._total(places)) for source, places in stretches)
        compared = self._workers.map(compare_range, known, self._connection.database)
        for (source, places), present in zip(stretches, compared, strict=True):
            if present is not None:
                yield from self._differences(source, catalog.by_key[places], present)
        for name, source in self._sources.items():
            stretch = catalog.stretch(name)
            beyond = Range(self._id_before(source, stretch.stop))
            yield from (Unread(name, span, size) for span, size in split(self._connection, source, beyond))

    def _stretches(self, source: Source, due: Array) -> Iterator[slice]:
        whole = self._catalog.stretch(source.name)
        edges = whole.start + np.flatnonzero(np.diff(due[whole], prepend=False, append=False))
        for start, end in edges.reshape(-1, 2).tolist():
            yield from (slice(first, min(first + RANGE_ROWS, end)) for first in range(start, end, RANGE_ROWS))

    def _span(self, source: Source, places: slice) -> Range:
        return Range(self._id_before(source, places.start), self._id_before(source, places.stop))

    def _id_before(self, source: Source, place: int) -> Any:
        catalog = self._catalog
        return catalog.ids[catalog.by_key[place - 1]] if place > catalog.stretch(source.name).start else None

    def _total(self, places: slice) -> tuple[int, int]:
        checksums = self._checksums(self._catalog.by_key[places])
        return len(checksums), int(checksums.sum())

    def _checksums(self, slots: Array) -> Array:
        rows = self._catalog.rows[slots]
        return np.where(rows["is_stale"], STALE, rows["checksum"].astype(np.int64))

    def _differences(self, source: Source, slots: Array, present: dict[Any, int]) -> Iterator[Unread]:
        stored = dict(zip(self._catalog.ids_of(slots), self._checksums(slots).tolist(), strict=True))
        self._catalog.retire(slots[[present.get(key) != checksum for key, checksum in stored.items()]])
        self.deleted += len(stored.keys() - present.keys())
        for some in batches((key for key, checksum in present.items() if stored.get(key) != checksum), RANGE_ROWS):
            yield Unread(source.name, some, TASK_BYTES * len(some) // RANGE_ROWS)


def around(catalog: Catalog, articles: Iterable[tuple[ArticleKey, bytes | None]]) -> Array:
    """Flags just enough for a scan to see some articles, each given with the weight of its id."""
    due = np.zeros(len(catalog.by_key) + 1, bool)
    for key, weight in articles:
        due[catalog.place(key, weight)] = True
    return due[:-1]


def compare_range(database: Database, known: _Known) -> dict[Any, int] | None:
    """The checksum of each row in a range, unless all are as they were."""
    with borrow(database) as connection:
        if known.source.total(connection, known.span) == known.total:
            return None
        known.source.require_distinct_ids(connection, known.span)
        return known.source.checksums(connection, known.span)
