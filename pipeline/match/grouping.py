"""Forms groups. Taking articles from the earliest on, each joins the earliest original that it duplicates, or else
is an original itself. So groups cannot chain, and follow from the articles alone.

Only the articles that a change can affect are looked at again, and only the pairs that can matter are checked.
"""

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

import numpy as np

from pipeline.arrays import Array
from pipeline.match.catalog import GONE, Catalog
from pipeline.match.checks import UNKNOWN, Checks, pair_numbers
from pipeline.match.index import CROWD, Candidates
from pipeline.match.verdict import NEAR

SEARCHES = 32  # At most, as each counts the holders of crowded keys for itself.
GUESSES = 2  # Rounds in which an article is checked against only its likeliest original.
FLOOD_RETRIES = 5

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Grouping:
    """The work of one pass on a catalog's `originals`."""

    def __init__(self, catalog: Catalog, checks: Checks, parallel_map: Map = map) -> None:
        catalog.sort()
        self.relinked = np.zeros(len(catalog.ids), bool)  # The slots whose links must be written afresh.
        self._flooded = np.zeros(len(catalog.ids), bool)
        self._catalog, self._checks, self._map = catalog, checks, parallel_map

    @property
    def capped(self) -> int:
        """How many originals were not compared with all that they resemble, because there were too many."""
        return len(self._flooded_originals())

    def regroup(self, slots: Array) -> None:
        """Settles the slots, and whatever that unsettles in turn."""
        originals = self._catalog.originals
        self.relinked[slots] = True
        unsettled, retries = np.union1d(slots[originals[slots] != GONE], self._orphans()), 0
        while len(unsettled):
            originals[unsettled] = unsettled
            outranked = self._settle(unsettled)
            crowd_thinned = (self._flooded[unsettled] & (originals[unsettled] != unsettled)).any()
            unsettled = np.union1d(self._orphans(), outranked)
            if crowd_thinned and retries < FLOOD_RETRIES:
                unsettled, retries = np.union1d(unsettled, self._flooded_originals()), retries + 1

    def _settle(self, slots: Array) -> Array:
        """Finds the originals of the slots, and their copies. Returns the members that they may yet take."""
        catalog, originals = self._catalog, self._catalog.originals
        laters, earliers, alike = self._candidates(slots)
        at_first = originals[laters]
        for attempt in count():
            kinds = self._checks.kinds(laters, earliers)
            originals[laters] = at_first
            self._join(laters[kinds >= NEAR], earliers[kinds >= NEAR])
            matters = (originals[earliers] == earliers) & catalog.before(earliers, originals[laters])
            wanted = np.flatnonzero(matters & (kinds == UNKNOWN))
            if not len(wanted):
                break
            if attempt < GUESSES:
                wanted = wanted[alike[wanted]]
                wanted = wanted[np.diff(laters[wanted], prepend=-1) != 0]
            self._checks.check(laters[wanted], earliers[wanted])
        self.relinked[slots] = True
        self.relinked[laters[originals[laters] != at_first]] = True
        # The index finds a large group by its original alone, so its members must look for themselves.
        rivals = laters[(originals[laters] == laters) & (originals[earliers] == earliers) & ~self.relinked[laters]]
        members = np.flatnonzero(np.isin(originals, rivals)) if len(rivals) else rivals
        _, group, sizes = np.unique(originals[members], return_inverse=True, return_counts=True)
        return np.asarray(members[(sizes[group] > CROWD // 10) & (originals[members] != members)])

    def _candidates(self, slots: Array) -> tuple[Array, Array, Array]:
        """Distinct pairs, in order of the later article and then of the earlier; and whether each looks alike."""
        catalog = self._catalog
        parts = np.array_split(slots, min(len(slots) // 200 + 1, SEARCHES))
        first_new = len(catalog.ids) - np.count_nonzero(slots == np.arange(-len(slots), 0) + len(catalog.ids))
        searches = self._map(lambda part: catalog.index.search(part, catalog.standing, int(first_new)), parts)
        asking, found, alike, flooded = Candidates(*map(np.concatenate, zip(*searches, strict=True)))
        self._flooded[slots], self._flooded[flooded] = False, True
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

    def _flooded_originals(self) -> Array:
        flooded = np.flatnonzero(self._flooded)
        return np.asarray(flooded[self._catalog.originals[flooded] == flooded])
