"""Hides a teaser, a lead or a bare headline behind its full text, whichever came first."""

import numpy as np

from pipeline.group.catalog import GONE, Catalog
from pipeline.group.likeness import Likeness
from pipeline.group.verdicts import pair_numbers
from pipeline.kernels.arrays import Array


def hide_teasers(catalog: Catalog, insides: Array, likeness: Likeness) -> Array:
    """Each slot's original by the verdict alone. A teaser's followers go with it, or else none goes."""
    leaders, sizes = catalog.leaders, catalog.rows["size"]
    cuts = insides[insides["is_truncated"] & (sizes[insides["part"]] < sizes[leaders[insides["whole"]]])]
    fulls = leaders[cuts["whole"]]
    best = np.lexsort((catalog.ranks(fulls), -cuts["score"], cuts["part"]))
    best = best[np.diff(cuts["part"][best], prepend=-1) != 0]
    teasers = cuts["part"][best]
    moves = np.r_[np.arange(len(leaders), dtype=np.int32), np.int32(GONE)]
    moves[teasers] = fulls[best]
    while (moves[moves[teasers]] != moves[teasers]).any():  # The fuller text may be a teaser too.
        moves[teasers] = moves[moves[teasers]]

    # Groups do not chain, so whatever moves must itself lie in the text that it will hide behind.
    moving = np.flatnonzero(moves[leaders] != leaders)
    moving = moving[~np.isin(pair_numbers(moving, moves[leaders[moving]]), pair_numbers(cuts["part"], cuts["whole"]))]
    staying = leaders[moving[likeness(moving, moves[leaders[moving]]) < 0]]
    moves[staying] = staying
    return np.asarray(moves[leaders])
