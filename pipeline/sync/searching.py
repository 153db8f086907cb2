"""The tasks that search the index. Each process keeps the shards that it has been asked about."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pipeline.db.server.database import Database
from pipeline.db.server.pool import borrow
from pipeline.db.store.journal import Journal
from pipeline.group.catalog import Catalog
from pipeline.group.index import Askers, Ballots, Candidates, Standing, poll, tally
from pipeline.group.segment import HALF, DamagedError, entries_of
from pipeline.kernels.arrays import Array, offsets_of
from pipeline.kernels.cache import cache_path
from pipeline.sync.shards import Held, Shard
from pipeline.sync.workers import Workers

TASKS = 32  # At most. Each reads through the index once, and needs memory for its share of the keys.
TASK_KEYS = 1_000_000  # At least.
WINDOW_ENTRIES = 2_000_000  # Of the index, in memory at once.
WINDOW_KEYS = 500  # At least.

MOST_SHARDS, UNUSED_SECONDS = 8, 60

_shards: dict[tuple[int, object], tuple[Shard, float]] = {}  # With when each was last used, the latest last.
_shards_lock = threading.Lock()


class StoredIndex(NamedTuple):
    """The index of a catalog whose pages are in the journal."""

    database: Database
    journal: str
    edition: int
    pages: Array
    standing: Standing
    shards: int = 1

    @classmethod
    def of(cls, database: Database, journal: str, catalog: Catalog, shards: int = 1) -> "StoredIndex":
        return cls(database, journal, catalog.edition, catalog.pages.copy(), Standing.of(catalog), shards)

    def poll(self, number: int, asked: Array, askers: Askers) -> list[Ballots]:
        def read(pages: range) -> Iterator[Array]:
            slots = (
                np.arange(self.pages[pages.start]["first_slot"], self.pages[-1]["end_slot"]) if pages else np.arange(0)
            )
            return (self._own(number, entries) for entries in self.entries(slots, slots))

        shard = _shard(self.edition, self.database.url, self.journal, number, self.shards)
        return poll_shard(shard, self.pages["token"], read, self._own(number, asked), askers, self.standing)

    def entries(self, slots: Array, holders: Array) -> Iterator[Array]:
        """Page by page, `key << 32 | holder` for each key of some sorted slots."""
        lengths = self.standing.shapes["keys"].astype(np.int64)
        offsets, cuts = 4 * offsets_of(lengths), np.searchsorted(slots, self.pages["first_slot"]).tolist()
        parts = [
            (page, slice(*ends))
            for page, ends in zip(self.pages.tolist(), pairwise([*cuts, len(slots)]), strict=True)
            if ends[0] < ends[1]
        ]
        spans = [
            (
                entry,
                offsets[slots[some][0]] - offsets[first_slot],
                offsets[slots[some][-1] + 1] - offsets[slots[some][0]],
            )
            for (entry, _, first_slot, _), some in parts
        ]
        with borrow(self.database) as connection:
            for (_, some), packed in zip(parts, Journal(connection, self.journal).sketches(spans), strict=True):
                own, keys = slots[some], np.frombuffer(packed, "<u4")
                if len(own) <= own[-1] - own[0]:
                    between = np.arange(own[0], own[-1] + 1)
                    keys = keys[np.repeat(np.isin(between, own, kind="table"), lengths[between])]
                yield entries_of(keys, holders[some], lengths[own])

    def _own(self, number: int, entries: Array) -> Array:
        return entries if self.shards == 1 else entries[(entries >> HALF).astype(np.uint32) % self.shards == number]


def search(workers: Workers, index: StoredIndex, slots: Array, first_new: int) -> Candidates:
    keys = np.cumsum(index.standing.shapes["keys"][slots], dtype=np.int64)
    tasks = np.split(slots, np.flatnonzero(np.diff(keys // max(keys[-1] // TASKS, TASK_KEYS))) + 1)
    shared = workers.share(index)

    def submit(number: int, some: Array) -> Any:
        last = number % index.shards  # The worker that polls this shard also adds up.
        others = (
            workers.submit(poll_for, shared, some, first_new, shard, shard=shard)
            for shard in range(index.shards)
            if shard != last
        )
        return workers.submit(search_for, shared, some, first_new, last, *others, shard=last)

    found = workers.results(map(submit, range(len(tasks)), tasks), 1)
    return Candidates(*map(np.concatenate, zip(*found, strict=True)))


def poll_for(index: StoredIndex, slots: Array, first_new: int, shard: int) -> list[Ballots]:
    asked = np.concatenate(list(index.entries(slots, np.arange(len(slots)))))
    return index.poll(shard, asked, _askers(index.standing, slots, first_new))


def search_for(index: StoredIndex, slots: Array, first_new: int, shard: int, *others: list[Ballots]) -> Candidates:
    polls = [ballots for some in (poll_for(index, slots, first_new, shard), *others) for ballots in some]
    return tally(polls, _askers(index.standing, slots, first_new), index.standing)


def poll_shard(
    shard: Shard,
    tokens: Array,
    read: Callable[[range], Iterator[Array]],
    asked: Array,
    askers: Askers,
    standing: Standing,
) -> list[Ballots]:
    asked.sort()
    try:
        return _poll_segments(shard.segments(tokens, read), asked, askers, standing)
    except DamagedError:
        shard.discard()
        return _poll_segments(shard.segments(tokens, read), asked, askers, standing)


def _poll_segments(segments: Sequence[Held], asked: Array, askers: Askers, standing: Standing) -> list[Ballots]:
    """A range of keys at a time."""
    windows = min(sum(held.size for held in segments) // WINDOW_ENTRIES, len(asked) // WINDOW_KEYS) + 1
    cuts = np.searchsorted(asked, asked[np.arange(1, windows) * len(asked) // windows] >> HALF << HALF)
    polls = []
    for some in np.split(asked, cuts):
        keys = (some >> HALF).astype(np.uint32)
        keys = keys[np.r_[True, keys[1:] != keys[:-1]][: len(keys)]]
        held = np.concatenate([some[:0], *(held.holding(keys) for held in segments)])
        if len(segments) > 1:
            held.sort()
        polls.append(poll(some, held, askers, standing))
    return polls


def _askers(standing: Standing, slots: Array, first_new: int) -> Askers:
    return Askers(slots.astype(np.int64), standing.times[slots], standing.shapes[slots], first_new)


def _shard(edition: int, *place: object) -> Shard:
    """A new edition takes over the folder, while checks may still be using the old. Once they are not, it is let go."""
    now = time.monotonic()
    with _shards_lock:
        shard = _shards.pop((edition, place), (None, 0))[0] or Shard(cache_path("index", *place))
        for key in [key for key, (_, used) in _shards.items() if key[1] == place and used < now - UNUSED_SECONDS]:
            del _shards[key]
        _shards[edition, place] = shard, now
        while len(_shards) > MOST_SHARDS:
            del _shards[next(iter(_shards))]
    return shard
