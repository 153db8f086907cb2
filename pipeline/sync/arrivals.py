"""Rows that no pass has published yet, fingerprinted in memory so that a check can see them."""

import secrets
from collections.abc import Iterator
from typing import Any

import numpy as np

from pipeline.db.batching import batches, batches_by_size
from pipeline.db.server.connection import Connection, Row
from pipeline.db.source.table import Range
from pipeline.group.catalog import Catalog
from pipeline.group.index import Askers, Standing, tally
from pipeline.group.segment import entries_of
from pipeline.kernels.arrays import Array
from pipeline.kernels.cache import cache_path
from pipeline.model import ArticleKey
from pipeline.sync.job import Job
from pipeline.sync.reading import read_rows
from pipeline.sync.scan import RANGE_ROWS, Unread
from pipeline.sync.searching import poll_shard
from pipeline.sync.shards import Shard

RECENT_ROWS = 500  # Ids commit out of order, so this many before the last are watched too. The tables share them,
FEWEST_RECENT = 25  # with at least this many each.


class Arrivals:
    def __init__(self, published: Catalog) -> None:
        self._published, self._token = published, secrets.randbits(62)
        self._catalog, self._sketches = Catalog(), list[bytes]()
        self._standing = Standing.of(self._catalog)
        self._shard = Shard(cache_path("arrivals"))
        self._recent: dict[
            str, list[Any]
        ] = {}  # For each table, the id after which it is watched, and those seen since.
        self._totals: dict[str, Row] = {}

    def catch_up(self, connection: Connection, job: Job) -> None:
        """It takes one query, unless rows have arrived."""
        window = max(RECENT_ROWS // max(len(job.sources), 1), FEWEST_RECENT)
        for name in job.sources.keys() - self._recent.keys():
            stretch = self._published.by_key[self._published.stretch(name)]
            self._recent[name] = [None, *self._published.ids_of(stretch[-window - 1 :])][-window - 1 :]
        totals = job.sources.totals_of_ids(connection, {name: Range(self._recent[name][0]) for name in job.sources})
        unread, recent = [], {}
        for name in (name for name in totals if totals[name] != self._totals.get(name)):
            low, *seen = self._recent[name]
            ids, known = job.sources[name].ids(connection, Range(low)), set(seen)
            unread += [
                Unread(name, some, len(some)) for some in batches((key for key in ids if key not in known), RANGE_ROWS)
            ]
            recent[name] = [low, *ids][-window - 1 :]
        for task in batches_by_size(unread, lambda some: some.size, RANGE_ROWS):
            for read in read_rows(job, task):
                self._catalog.replay([(0, self._token, read.entry.contents)])
                self._sketches.append(read.entry.sketches)
        if unread:
            self._catalog.sort()
            self._standing = Standing.of(self._catalog)
        self._recent |= recent
        self._totals = totals

    def candidates(self, asked: Array, askers: Askers) -> list[ArticleKey]:
        if not self._sketches:
            return []
        polls = poll_shard(self._shard, self._catalog.pages["token"], self._entries, asked, askers, self._standing)
        return self._catalog.keys(tally(polls, askers, self._standing).found)

    def _entries(self, pages: range) -> Iterator[Array]:
        for number in pages:
            slots = np.arange(*self._catalog.pages[["first_slot", "end_slot"]][number].item())
            yield entries_of(np.frombuffer(self._sketches[number], "<u4"), slots, self._catalog.shapes["keys"][slots])
