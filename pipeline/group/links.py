"""The links that follow from the groups. Each is one number, which packs its two slots and its role."""

from typing import Any

import numpy as np

from pipeline.group.catalog import GONE, Catalog
from pipeline.group.rulings import Ruled
from pipeline.group.verdicts import pair_numbers, unordered_pairs
from pipeline.kernels.arrays import Array
from pipeline.model import Kind

COPY, TEASER, EXCERPT, MARKED = range(4)


def list_links(catalog: Catalog, judged: Array, targets: Array, insides: Array, ruled: Ruled) -> Array:
    """In order. `judged` has the originals before any ruling."""
    copies = np.flatnonzero((targets != np.arange(len(targets))) & (targets != GONE))
    roles = np.where(catalog.leaders[copies] == judged[copies], COPY, TEASER)
    a, b = ruled.same[catalog.originals[ruled.same[:, 0]] == catalog.originals[ruled.same[:, 1]]].T
    laters, earliers = np.where(catalog.before(a, b), [b, a], [a, b])
    is_needed = (targets[laters] != earliers) & (targets[earliers] != laters)
    marked = _pack(laters[is_needed], earliers[is_needed], MARKED)
    return np.sort(np.concatenate([_pack(copies, targets[copies], roles), _excerpts(catalog, insides, ruled), marked]))


def unpack(links: Array) -> tuple[Array, Array, Array]:
    """Their copies, their targets and their roles."""
    return links >> 33, links >> 2 & 0x7FFFFFFF, links & 3


def link_kinds(roles: Array, verdicts: Array) -> Array:
    """The kind that readers see, which is the verdict's unless the role says otherwise."""
    is_duplicate = (roles != EXCERPT) & (verdicts >= Kind.NEAR.number)
    kinds: list[Any] = [verdicts, Kind.EXCERPT.number, Kind.TRUNCATED.number]
    return np.asarray(np.select([is_duplicate, roles == EXCERPT, roles == TEASER], kinds, Kind.NEAR.number))


def _excerpts(catalog: Catalog, insides: Array, ruled: Ruled) -> Array:
    """One for each two groups of which one has an excerpt of the other: between their originals, if it can be."""
    originals, parts, wholes = catalog.originals, insides["part"], insides["whole"]
    groups = pair_numbers(originals[parts], originals[wholes])
    ranks = catalog.ranks(np.stack([parts, wholes]))
    best = np.lexsort((*ranks, originals[wholes] != wholes, originals[parts] != parts, groups))
    best = best[np.diff(groups[best], prepend=-1) != 0]
    inner, outer = originals[parts[best]], originals[wholes[best]]
    ruled_out = np.isin(unordered_pairs(inner, outer), unordered_pairs(*originals[ruled.different].T))
    best = best[(inner != outer) & ~ruled_out]
    return _pack(parts[best], wholes[best], EXCERPT)


def _pack(copies: Array, targets: Array, roles: Array | int) -> Array:
    return np.asarray(copies.astype(np.int64) << 33 | targets.astype(np.int64) << 2 | roles)
