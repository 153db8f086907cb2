"""Checks pairs on their texts, in parcels that a worker can fetch and judge by itself, and remembers the verdicts."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Array
from pipeline.match.catalog import Catalog
from pipeline.match.measures import MEASURES
from pipeline.match.verdict import DIFFERENT

UNKNOWN = -1
PARCEL_KEYS = 100_000  # A sketch has a key for every eight tokens, so this stands for 800,000 tokens.
LINK = np.dtype(
    [("copy", np.int64), ("original", np.int64), ("kind", np.int8), ("score", float), ("coverage", float)]
    + [(name, np.int8 if name == "hamming" else float) for name in MEASURES]
)


class Parcel(NamedTuple):
    """Pairs of places in `ids`. The later article of each pair comes first."""

    ids: list[Any]
    checksums: list[int]
    laters: Array
    earliers: Array
    measure_all: bool = False


class Findings(NamedTuple):
    kinds: Array
    links: Array  # A `LINK`, between places in the parcel's ids, for each pair that is not different.
    stale: list[Any]  # Ids whose rows have changed since they were fingerprinted.


class Checks:
    def __init__(self, catalog: Catalog, check_all: Callable[[Sequence[Parcel]], Iterable[Findings]]) -> None:
        self.links = np.empty(0, LINK)
        self.stale: set[Any] = set()
        self._catalog = catalog
        self._check_all = check_all
        self._pairs = np.array([np.iinfo(np.int64).max])  # Sorted, with an end that no search runs past.
        self._kinds = np.array([DIFFERENT], np.int8)

    def __len__(self) -> int:
        return len(self._pairs) - 1

    def kinds(self, laters: Array, earliers: Array) -> Array:
        """The verdict on each pair, or `UNKNOWN`."""
        pairs = pair_numbers(laters, earliers)
        places = np.searchsorted(self._pairs, pairs)
        return np.where(self._pairs[places] == pairs, self._kinds[places], UNKNOWN)

    def check(self, laters: Array, earliers: Array) -> None:
        pairs, kinds, links = self._run(laters, earliers, measure_all=False)
        known = np.concatenate([self._pairs, *pairs])
        order = np.argsort(known)
        self._pairs, self._kinds = known[order], np.concatenate([self._kinds, *kinds])[order]
        self.links = np.concatenate([self.links, *links])

    def measure(self, laters: Array, earliers: Array) -> Array:
        """A link for each pair, whatever the verdict."""
        return np.concatenate([self.links[:0], *self._run(laters, earliers, measure_all=True)[2]])

    def _run(self, laters: Array, earliers: Array, measure_all: bool) -> tuple[list[Array], list[Array], list[Array]]:
        catalog, parcels, slots_by_parcel = self._catalog, [], []
        for some in _share_out(laters, earliers, catalog.index.sizes):
            slots, places = np.unique([laters[some], earliers[some]], return_inverse=True)
            ids, checksums = catalog.ids_of(slots), catalog.checksums[slots].tolist()
            parcels.append(Parcel(ids, checksums, places[0], places[1], measure_all))
            slots_by_parcel.append(slots)
        pairs, kinds, links = [], [], []
        for parcel, slots, findings in zip(parcels, slots_by_parcel, self._check_all(parcels), strict=True):
            pairs.append(pair_numbers(slots[parcel.laters], slots[parcel.earliers]))
            kinds.append(findings.kinds.astype(np.int8))
            links.append(findings.links.copy())
            for end in ("copy", "original"):
                links[-1][end] = slots[findings.links[end]]
            self.stale.update(findings.stale)
        return pairs, kinds, links


def pair_numbers(laters: Array, earliers: Array) -> Array:
    return np.asarray(laters.astype(np.int64) << 32 | earliers)


def _share_out(laters: Array, earliers: Array, sizes_of: Callable[[Array], Array]) -> list[Array]:
    """Splits pairs into parcels of bounded size. Pairs that share articles go together, so few are fetched twice."""
    if not len(laters):
        return []
    slots, ends = np.unique([laters, earliers], return_inverse=True)
    clusters = np.arange(len(slots))
    for _ in range(3):
        lowest = clusters[ends].min(0)
        for end in ends:
            np.minimum.at(clusters, end, lowest)
    order = np.lexsort((ends.min(0), clusters[ends].min(0)))
    uses = ends[:, order].T.ravel()
    costs = sizes_of(slots)[uses] / 8
    costs[np.unique(uses, return_index=True)[1]] *= 8  # Fetching a text costs more than using it again.
    spent = np.cumsum(costs)[1::2]
    # A small job is still cut up, for the threads to share.
    budget = np.clip(spent[-1] / 8, PARCEL_KEYS / 10, PARCEL_KEYS)
    cuts = np.flatnonzero(np.diff(spent // budget)) + 1
    return [order[start:end] for start, end in pairwise([0, *cuts, len(order)])]
