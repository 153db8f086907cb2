"""Settles a catalog, rulings included, and lists the changes that the result tables need."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.group.catalog import GONE, Catalog
from pipeline.group.checks import Checks, pair_numbers
from pipeline.group.grouping import Grouping, Map
from pipeline.group.rulings import Unions
from pipeline.kernels.arrays import Array, distinct
from pipeline.model import Kind, Ruling, Status

EXCERPT, NEAR, EXACT = Kind.EXCERPT.number, Kind.NEAR.number, Kind.EXACT.number


class Outcome(NamedTuple):
    replaces_all: bool  # No stored link or size stays.
    relinked: list[Any]  # Ids that lose their own links, and the excerpt links to them.
    resized: list[Any]  # Ids that lose their stored size.
    deleted: list[Any]
    originals: dict[str, list[Any]]  # These two are columns for their tables.
    sizes: dict[str, list[Any]]
    links: Array  # Between slots, and yet to be measured.
    counts: dict[str, int]  # Of the whole table.
    capped: int


def work_out(catalog: Catalog, checks: Checks, marks: Sequence[Ruling], parallel_map: Map) -> Outcome:
    slots, named = catalog.slots, {key for mark in marks for key in mark[:2]}
    marks = [Ruling(slots[a], slots[b], ruling) for a, b, ruling in marks if a in slots and b in slots]
    ruled = np.array(sorted(slots[key] for key in named if key in slots), np.int64)
    # Rulings withhold links, so every link that they bear on, or bore on until now, is worked out again.
    changed = [slot for slot in catalog.unsettled if catalog.ids[slot] in named] if named else []
    formerly = distinct(catalog.originals[ruled], catalog.stored[changed])
    grouping = Grouping(catalog, checks, parallel_map)
    grouping.regroup(np.concatenate([np.array(catalog.unsettled, np.int64), ruled, formerly]))
    if len(ruled):
        grouping.regroup(catalog.originals[ruled].astype(np.int64))
    shown = _apply_rulings(catalog, marks, ruled)
    links = _links(catalog, checks.links, grouping.relinked, shown, marks), _marked_links(catalog, checks, marks)

    present, relinked = shown != GONE, np.flatnonzero(grouping.relinked)
    moved = np.flatnonzero(shown != catalog.stored)
    resized = distinct(moved, shown[moved], catalog.stored[moved])
    replaces_all = bool(grouping.relinked[present].all())
    sizes = np.bincount(shown[present], minlength=len(shown))
    groups = np.flatnonzero(sizes > 1) if replaces_all else resized[sizes[resized] > 1]
    statuses = np.bincount(catalog.statuses[present], minlength=len(Status)).tolist()
    counts = {
        "articles": len(slots),
        "groups": int((sizes > 1).sum()),
        "duplicates": len(slots) - int((sizes > 0).sum()),
    }
    moved = moved[present[moved]]
    catalog.stored, catalog.unsettled = shown, []
    return Outcome(
        replaces_all=replaces_all,
        relinked=[] if replaces_all else catalog.ids_of(relinked),
        resized=catalog.ids_of(resized),
        deleted=[key for key in catalog.ids_of(relinked[~present[relinked]]) if key not in slots],
        originals={"article_id": catalog.ids_of(moved), "original_id": catalog.ids_of(shown[moved])},
        sizes={"original_id": catalog.ids_of(groups), "size": sizes[groups].tolist()},
        links=np.concatenate(links),
        counts=counts | dict(zip(Status, statuses, strict=True)),
        capped=grouping.capped,
    )


def _apply_rulings(catalog: Catalog, marks: Sequence[Ruling], ruled: Array) -> Array:
    """Each slot's original as readers see it. `same` merges two groups; `different` takes an article out of one."""
    unions, originals = Unions(marks), catalog.originals
    if not marks:
        return originals.copy()
    involved = distinct(ruled, originals[ruled])
    involved = involved[np.argsort(catalog.ranks(involved))].tolist()
    for slot in involved:
        unions.merge(slot, int(originals[slot]))
    earliest: dict[int, int] = {}
    for slot in involved:
        if slot not in earliest:
            earliest |= dict.fromkeys(unions.set_of(slot), slot)
    moves = np.r_[np.arange(len(originals)), GONE].astype(np.int32)
    moves[list(earliest)] = list(earliest.values())
    shown: Array = moves[originals]
    shown[ruled] = moves[ruled]
    return shown


def _links(catalog: Catalog, links: Array, relinked: Array, shown: Array, marks: Sequence[Ruling]) -> Array:
    """Of the pairs that were found to match: each copy with its original, and excerpts between originals."""
    originals, copies, sources = catalog.originals, links["copy"], links["original"]
    together = shown[copies] == shown[sources]
    joins = (links["kind"] >= NEAR) & (originals[copies] == sources) & relinked[copies] & together
    excerpts = (links["kind"] == EXCERPT) & (originals[copies] == copies) & (originals[sources] == sources) & ~together
    apart = shown[np.array([mark[:2] for mark in marks if mark.ruling == "different"], np.int64).reshape(-1, 2)]
    ruled_out = pair_numbers(apart.ravel(), apart[:, ::-1].ravel())
    return np.asarray(links[joins | (excerpts & ~np.isin(pair_numbers(shown[copies], shown[sources]), ruled_out))])


def _marked_links(catalog: Catalog, checks: Checks, marks: Sequence[Ruling]) -> Array:
    """A link for each pair that is ruled the same, unless the verdict has made that very link."""
    a, b = np.array([mark[:2] for mark in marks if mark.ruling == "same"], np.int64).reshape(-1, 2).T
    laters, earliers = np.where(catalog.before(a, b), [b, a], [a, b])
    needed = catalog.originals[laters] != earliers
    links = checks.judge(laters[needed], earliers[needed])
    links["copy"], links["original"], links["marked"] = laters[needed], earliers[needed], True
    links["kind"], links["score"] = np.where(links["kind"] == EXACT, EXACT, NEAR), 1
    return links
