"""Every article's fingerprint and group, in memory. It is derived from the result tables, and never saved."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pipeline.group.index import Index, Standing
from pipeline.kernels.arrays import Array, Ragged, extend, offsets_of
from pipeline.model import Status, Stored

GONE = -1
UNDATED = np.iinfo(np.int64).max
STATUS_NUMBERS = {status.value: number for number, status in enumerate(Status)}


class Catalog:
    """Each version of an article has a slot in these arrays. An edit takes a new slot and retires the old."""

    def __init__(self) -> None:
        self.index = Index()
        self.ids: list[Any] = []
        self.slots: dict[Any, int] = {}  # Of the articles as they are now.
        self.originals = np.empty(0, np.int32)  # By the verdict alone; `GONE` in a retired slot.
        self.stored = np.empty(0, np.int32)  # The original that the results table names; `GONE` if not known.
        self.statuses = np.empty(0, np.uint8)
        self.checksums = np.empty(0, np.uint32)
        self.published = np.empty(0, np.int64)
        self.id_ranks = np.empty(0, np.int32)
        self.unsettled: list[int] = []  # Slots whose links are out of date, retired ones included.
        self._sort_keys: list[Any] = []
        self._by_id = np.empty(0, np.int32)

    @property
    def is_wasteful(self) -> bool:
        return len(self.ids) > 1.25 * len(self.slots) + 1000

    @property
    def standing(self) -> Standing:
        return Standing(self.originals, self.published, self.id_ranks)

    def add(self, rows: Sequence[Stored], deleted: Sequence[Any] = ()) -> None:
        """Takes new and edited articles, and the ids of deleted ones."""
        self.retire(deleted)
        if not rows:
            return
        ids, sort_keys, statuses, _, published, checksums, sketches = zip(*rows, strict=True)
        slots = list(range(len(self.ids), len(self.ids) + len(ids)))  # A list, so that its holders share each int.
        edited = self.slots.keys() & ids
        self.retire(edited)
        self.ids += ids
        self.slots.update(zip(ids, slots, strict=True))
        self.unsettled += slots
        self._sort_keys += sort_keys
        extend(self.originals, slots)
        # An edited row keeps its old original in the table; so does a "new" id that is a deleted one in another case.
        extend(self.stored, [GONE] * len(ids) if edited or deleted else slots)
        extend(self.statuses, [STATUS_NUMBERS[status] for status in statuses])
        extend(self.checksums, checksums)
        extend(self.published, [UNDATED if moment is None else moment for moment in published])
        self.index.add(Ragged(np.frombuffer(b"".join(sketches), "<u4"), offsets_of(list(map(len, sketches))) // 4))

    def retire(self, ids: Iterable[Any]) -> None:
        slots = [self.slots.pop(key) for key in ids if key in self.slots]
        self.originals[slots] = GONE
        self.unsettled += slots

    def restore(self, copies: Iterable[Sequence[Any]], joins: Iterable[Sequence[Any]], pending: Iterable[Any]) -> None:
        """Takes up the groups that were stored with the fingerprints. The `pending` ones were stored since."""
        self.unsettled = [self.slots[key] for key in pending]
        changed = set(self.unsettled)
        for copy, original in copies:
            self.stored[self.slots[copy]] = self.slots.get(original, GONE)
        for copy, original in joins:
            slot, joined = self.slots.get(copy), self.slots.get(original)
            if slot is None:
                continue
            if joined is None or joined in changed:
                self.unsettled.append(slot)
            else:
                self.originals[slot] = joined

    def sort(self) -> None:
        """Makes what was added ready for searching and ranking."""
        self.index.sort()
        key = self._sort_keys.__getitem__
        added = sorted(range(len(self._by_id), len(self.ids)), key=key)
        places = [bisect(self._by_id.data, key(slot), key=key) for slot in added] if len(self._by_id) else 0
        self._by_id = np.insert(self._by_id, places, added)
        self.id_ranks = np.empty_like(self._by_id)
        self.id_ranks[self._by_id] = np.arange(len(self._by_id), dtype=np.int32)

    def before(self, a: Array, b: Array) -> Any:
        """The order that picks a group's original: by date, undated last, then by id."""
        published_a, published_b = self.published[a], self.published[b]
        return np.where(published_a == published_b, self.id_ranks[a] < self.id_ranks[b], published_a < published_b)

    def ranks(self, slots: Array) -> Array:
        """Numbers that put the slots in that order."""
        distinct, places = np.unique(slots, return_inverse=True)
        return np.argsort(np.lexsort((self.id_ranks[distinct], self.published[distinct])))[places]

    def ids_of(self, slots: Array) -> list[Any]:
        return [self.ids[slot] for slot in slots.tolist()]
