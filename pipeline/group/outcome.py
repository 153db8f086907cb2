"""Settles a catalog, step by step, and says what has changed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pipeline.group import journal
from pipeline.group.catalog import GONE, Catalog
from pipeline.group.grouping import Grouping, Search, may_lie_inside
from pipeline.group.likeness import Likeness, remembered
from pipeline.group.links import list_links
from pipeline.group.rulings import Ruled, apply_rulings
from pipeline.group.teasers import hide_teasers
from pipeline.group.verdicts import Verdicts
from pipeline.kernels.arrays import Array, distinct, extend
from pipeline.model import Status


class Outcome(NamedTuple):
    rewritten: Array  # Slots that are new, or have another original.
    retired: Array
    resized: Array  # Originals, past and present, whose groups have changed,
    sizes: Array  # and their sizes now.
    new_links: Array
    old_links: Array
    counts: dict[str, int]  # Of all the articles.
    capped: int
    change: dict[str, Array]  # For the journal.

    def entries(self, stale: Array) -> Iterator[bytes]:
        return journal.change_entries(**self.change, stale=stale)


def settle(
    catalog: Catalog, old_leaders: Array, ruled: Ruled, search: Search, verdicts: Verdicts, likeness: Likeness
) -> Outcome:
    """`old_leaders` has the leaders as the last pass left them, before slots were added and retired."""
    new = np.arange(len(old_leaders), len(catalog.ids), dtype=np.int32)
    originals, links, likenesses = catalog.originals, catalog.links, len(catalog.likenesses)

    grouping = Grouping(catalog, search, verdicts)
    grouping.regroup(new, old_leaders)
    extend(catalog.insides, found := grouping.insides())
    insides = catalog.insides[may_lie_inside(catalog, catalog.insides["part"], catalog.insides["whole"])]
    likeness = remembered(catalog, likeness)
    judged = hide_teasers(catalog, insides, likeness)
    catalog.originals, targets = apply_rulings(catalog, judged, ruled, likeness)
    catalog.links = list_links(catalog, judged, targets, insides, ruled)

    is_present, moved = catalog.originals != GONE, np.flatnonzero(catalog.originals != originals)
    noted = distinct(moved, np.flatnonzero(catalog.leaders != np.concatenate([old_leaders, new])))
    resized = distinct(originals[moved], catalog.originals[moved])
    sizes = np.bincount(catalog.originals[is_present], minlength=len(is_present))
    statuses = np.bincount(catalog.rows["status"][is_present], minlength=len(Status)).tolist()
    counts = {"articles": sum(statuses), "groups": int((sizes > 1).sum()), "links": len(catalog.links)}
    counts |= {"duplicates": sum(statuses) - int((sizes > 0).sum()), **dict(zip(Status, statuses, strict=True))}
    toggled = np.setxor1d(links, catalog.links, assume_unique=True)
    is_old, rewritten = np.isin(toggled, links, assume_unique=True), distinct(moved, new)
    return Outcome(
        rewritten=rewritten[is_present[rewritten]],
        retired=moved[~is_present[moved]],
        resized=resized,
        sizes=sizes[resized],
        new_links=toggled[~is_old],
        old_links=toggled[is_old],
        counts=counts,
        capped=grouping.capped,
        change={
            "moves": np.rec.fromarrays([noted, catalog.leaders[noted], catalog.originals[noted]], journal.MOVE),
            "links": toggled,
            "insides": found,
            "likenesses": catalog.likenesses[likenesses:].copy(),
        },
    )
