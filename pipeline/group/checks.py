"""Has pairs judged and measured on their texts, in parcels that a worker can fetch, and remembers the verdicts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from pipeline.group.catalog import Catalog
from pipeline.kernels.arrays import Array
from pipeline.model import KINDS, Kind

UNKNOWN, DIFFERENT = -1, Kind.DIFFERENT.number
# The sizes of parcels, in keys. A sketch has one for every eight tokens.
JUDGED_KEYS, MEASURED_KEYS = 100_000, 40_000
LINK = np.dtype(
    [("copy", int), ("original", int), ("kind", np.int8), ("score", float), ("coverage", float), ("marked", np.int8)]
)


class Parcel(NamedTuple):
    """Pairs of places in `ids`."""

    ids: list[Any]
    checksums: Array
    firsts: Array
    seconds: Array


Delegate = Callable[[Sequence[Parcel]], Iterable[Any]]


class Checks:
    def __init__(self, catalog: Catalog, judge_all: Delegate, measure_all: Delegate) -> None:
        self.links = np.empty(0, LINK)
        self._catalog, self._judge_all, self._measure_all = catalog, judge_all, measure_all
        self._pairs = np.array([np.iinfo(np.int64).max])  # Sorted, with an end that no search runs past.
        self._kinds = np.array([DIFFERENT], np.int8)

    def __len__(self) -> int:
        return len(self._pairs) - 1

    def kinds(self, laters: Array, earliers: Array) -> Array:
        """The verdict on each pair, or `UNKNOWN`."""
        pairs = pair_numbers(laters, earliers)
        places = np.searchsorted(self._pairs, pairs)
        return np.where(self._pairs[places] == pairs, self._kinds[places], UNKNOWN)

    def check(self, laters: Array, earliers: Array) -> Array:
        """The verdict on each of some pairs that are still unknown."""
        links = self.judge(laters, earliers)
        known = np.concatenate([self._pairs, pair_numbers(laters, earliers)])
        order = np.argsort(known)
        self._pairs, self._kinds = known[order], np.concatenate([self._kinds, links["kind"]])[order]
        self.links = np.concatenate([self.links, links[links["kind"] != DIFFERENT]])
        return links["kind"]

    def judge(self, laters: Array, earliers: Array) -> Array:
        """A link for each pair, whatever the verdict. The later is the copy, unless the earlier is an excerpt."""
        links, turned = np.zeros(len(laters), LINK), np.zeros(len(laters), bool)
        for some, found in self._delegate(self._judge_all, laters, earliers, JUDGED_KEYS):
            for name in ("kind", "score", "coverage"):
                links[name][some] = found[name]
            turned[some] = found["second_is_part"]
        links["copy"], links["original"] = np.where(turned, [earliers, laters], [laters, earliers])
        return links

    def measure(self, links: Array) -> Iterator[dict[str, list[Any]]]:
        """Columns for the table of links, a parcel at a time. The workers start at once."""

        def columns(some: Array, measures: dict[str, Array]) -> dict[str, list[Any]]:
            return {
                "article_id": self._catalog.ids_of(some["copy"]),
                "duplicate_of": self._catalog.ids_of(some["original"]),
                "kind": [KINDS[kind].value for kind in some["kind"]],
                **{name: some[name].tolist() for name in ("score", "coverage", "marked")},
                **{name: values.tolist() for name, values in measures.items()},
            }

        measured = self._delegate(self._measure_all, links["copy"], links["original"], MEASURED_KEYS)
        return (columns(links[some], measures) for some, measures in measured)

    def _delegate(
        self, run: Delegate, firsts: Array, seconds: Array, most: int
    ) -> Iterator[tuple[Array, dict[str, Array]]]:
        """For each parcel, the numbers of its pairs and what was found."""
        catalog, parcels = self._catalog, []
        shares = _share_out(firsts, seconds, catalog.index.sizes, most)
        for some in shares:
            slots, places = np.unique([firsts[some], seconds[some]], return_inverse=True)
            parcels.append(Parcel(catalog.ids_of(slots), catalog.checksums[slots], *places))
        return zip(shares, run(parcels), strict=True)


def pair_numbers(laters: Array, earliers: Array) -> Array:
    return np.asarray(laters.astype(np.int64) << 32 | earliers)


def _share_out(laters: Array, earliers: Array, sizes_of: Callable[[Array], Array], most: int) -> list[Array]:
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
    budget = np.clip(spent[-1] / 8, 10_000, most)
    cuts = np.flatnonzero(np.diff(spent // budget)) + 1
    return [order[start:end] for start, end in pairwise([0, *cuts, len(order)])]
