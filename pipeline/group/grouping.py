"""Forms groups. Taking articles from the earliest on, each joins the earliest original that it duplicates, or else
is an original itself. So groups cannot chain, and follow from the articles alone.

Only the articles that a change can affect are looked at again, and only the pairs that can matter are checked.
"""

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

import numpy as np

from pipeline.group.catalog import GONE, Catalog
from pipeline.group.checks import UNKNOWN, Checks, pair_numbers
from pipeline.group.index import FLOODED, HAMPERED, Candidates
from pipeline.kernels.arrays import Array, distinct
from pipeline.model import Kind

NEAR = Kind.NEAR.number
SEARCHES = 32  # At most, as each counts the holders of crowded keys for itself.
GUESSES = 2  # Rounds in which an article is checked against only its likeliest original.
FLOOD_RETRIES = 5

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Grouping:
    """The work of one pass on a catalog's `originals`."""

    def __init__(self, catalog: Catalog, checks: Checks, parallel_map: Map) -> None:
        catalog.sort()
        self.relinked = np.zeros(len(catalog.ids), bool)  # The slots whose links must be written afresh.
        self._crowding = np.zeros(len(catalog.ids), np.int8)
        self._catalog, self._checks, self._map = catalog, checks, parallel_map

    @property
    def capped(self) -> int:
        """How many originals were not compared with all that they resemble, because there were too many."""
        return len(self._originals_at_least(FLOODED))

    def regroup(self, slots: Array) -> None:
        """Settles the slots, and whatever that unsettles in turn."""
        originals = self._catalog.originals
        self.relinked[slots] = True
        unsettled, retries = distinct(slots[originals[slots] != GONE], self._orphans()), 0
        rivalled = [slots[:0]]
        while len(unsettled):
            originals[unsettled], self.relinked[unsettled] = unsettled, True
            rivalled.append(self._settle(unsettled))
            crowd_thinned = (self._crowding[unsettled] * (originals[unsettled] != unsettled)).max() == FLOODED
            unsettled = self._orphans()
            if crowd_thinned and retries < FLOOD_RETRIES:
                unsettled, retries = distinct(unsettled, self._originals_at_least(HAMPERED)), retries + 1
        # The index finds a large group by its original alone, so its members must look for an earlier one themselves.
        members = np.flatnonzero(np.isin(originals, np.concatenate(rivalled), kind="table"))
        if len(members := members[originals[members] != members]):
            self._settle(members)

    def _settle(self, slots: Array) -> Array:
        """Finds the slots' originals and copies. Returns the originals that resemble an earlier one, yet stay apart."""
        catalog, originals = self._catalog, self._catalog.originals

        def could_move(laters: Array, earliers: Array) -> Any:
            return (originals[earliers] == earliers) & catalog.before(earliers, originals[laters])

        candidates = self._candidates(slots)
        worth_keeping = could_move(*candidates[:2])
        laters, earliers, alike = (column[worth_keeping] for column in candidates)
        at_first, kinds = originals[laters], self._checks.kinds(laters, earliers)
        for attempt in count():
            originals[laters] = at_first
            self._join(laters[kinds >= NEAR], earliers[kinds >= NEAR])
            wanted = np.flatnonzero(could_move(laters, earliers) & (kinds == UNKNOWN))
            if not len(wanted):
                break
            if attempt < GUESSES:
                wanted = wanted[alike[wanted]]
                wanted = wanted[np.diff(laters[wanted], prepend=-1) != 0]
            kinds[wanted] = self._checks.check(laters[wanted], earliers[wanted])
        self.relinked[laters[originals[laters] != at_first]] = True
        return np.asarray(laters[(originals[laters] == laters) & (originals[earliers] == earliers)])

    def _candidates(self, slots: Array) -> tuple[Array, Array, Array]:
        """Distinct pairs, in order of the later article and then of the earlier; and whether each looks alike."""
        catalog = self._catalog
        parts = np.array_split(slots, min(len(slots) // 200 + 1, SEARCHES))
        first_new = len(catalog.ids) - np.count_nonzero(slots == np.arange(-len(slots), 0) + len(catalog.ids))
        searches = self._map(lambda part: catalog.index.search(part, catalog.standing, int(first_new)), parts)
        asking, found, alike, crowding = Candidates(*map(np.concatenate, zip(*searches, strict=True)))
        self._crowding[slots] = crowding
        ranks = catalog.ranks(np.concatenate([asking, found])).reshape(2, -1)
        _, order = np.unique(pair_numbers(ranks.max(0), ranks.min(0)), return_index=True)
        asks_later = ranks[0] > ranks[1]
        return np.where(asks_later, asking, found)[order], np.where(asks_later, found, asking)[order], alike[order]

    def _join(self, laters: Array, earliers: Array) -> None:
        """Takes duplicates in the order of `_candidates`, so an earlier article's fate is known before it is needed."""
        joined: dict[int, int] = {}
        for later, earlier in zip(laters.tolist(), earliers.tolist(), strict=True):
            if earlier not in joined:
                joined.setdefault(later, earlier)
        self._catalog.originals[list(joined)] = list(joined.values())

    def _orphans(self) -> Array:
        """The members whose original is gone, or has joined another."""
        originals = self._catalog.originals
        return np.flatnonzero((originals[originals] != originals) & (originals != GONE))

    def _originals_at_least(self, crowding: int) -> Array:
        slots = np.flatnonzero(self._crowding >= crowding)
        return np.asarray(slots[self._catalog.originals[slots] == slots])
