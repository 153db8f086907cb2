"""Asks the judge about pairs of slots, once each."""

from collections.abc import Callable

import numpy as np

from pipeline.kernels.arrays import Array
from pipeline.model import Kind

UNKNOWN, DIFFERENT = -1, Kind.DIFFERENT.number
# `first` is the part of `second`, if either is a part of the other.
MATCH = np.dtype([("first", "i4"), ("second", "i4"), ("kind", "i1"), ("score", "f8"), ("coverage", "f8")])

# From pairs of slots to records of `kind`, `score`, `coverage` and `second_is_part`.
Judge = Callable[[Array, Array], Array]


class Verdicts:
    def __init__(self, judge: Judge) -> None:
        self.matches = np.empty(0, MATCH)  # The pairs that are not different.
        self._judge = judge
        self._pairs = np.array([np.iinfo(np.int64).max])  # Sorted, with an end that no search runs past.
        self._kinds = np.array([DIFFERENT], np.int8)

    def __len__(self) -> int:
        return len(self._pairs) - 1

    def known(self, a: Array, b: Array) -> Array:
        """The kind of each pair, or `UNKNOWN`."""
        pairs = unordered_pairs(a, b)
        places = np.searchsorted(self._pairs, pairs)
        return np.where(self._pairs[places] == pairs, self._kinds[places], UNKNOWN)

    def ask(self, a: Array, b: Array) -> Array:
        """The kind of each of some distinct pairs that are still unknown."""
        found = self._judge(a, b)
        pairs = unordered_pairs(a, b)
        order = np.argsort(pairs)
        places = np.searchsorted(self._pairs, pairs[order])
        self._pairs = np.insert(self._pairs, places, pairs[order])
        self._kinds = np.insert(self._kinds, places, found["kind"][order])
        some = found["kind"] != DIFFERENT
        self.matches = np.concatenate([self.matches, _as_matches(a[some], b[some], found[some])])
        return np.array(found["kind"])

    def on(self, a: Array, b: Array) -> Array:
        """A `MATCH` for each pair, whatever its kind."""
        wanted, known = unordered_pairs(a, b), unordered_pairs(self.matches["first"], self.matches["second"])
        missing = ~np.isin(wanted, known)
        every = np.concatenate([self.matches, _as_matches(a[missing], b[missing], self._judge(a[missing], b[missing]))])
        known = np.concatenate([known, wanted[missing]])
        order = np.argsort(known)
        return np.asarray(every[order[np.searchsorted(known[order], wanted)]])


def pair_numbers(a: Array, b: Array) -> Array:
    return np.asarray(a.astype(np.int64) << 32 | b)


def unordered_pairs(a: Array, b: Array) -> Array:
    return pair_numbers(np.maximum(a, b), np.minimum(a, b))


def _as_matches(a: Array, b: Array, found: Array) -> Array:
    ends = np.where(found["second_is_part"], [b, a], [a, b])
    return np.asarray(np.rec.fromarrays([*ends, found["kind"], found["score"], found["coverage"]], MATCH))
