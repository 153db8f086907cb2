"""How close a follower is to an article other than its leader. It is asked once, and kept in the catalog."""

from collections.abc import Callable

import numpy as np

from pipeline.group.catalog import Catalog
from pipeline.group.journal import LIKENESS
from pipeline.group.verdicts import pair_numbers
from pipeline.kernels.arrays import Array, distinct, extend

# For each pair of slots: higher for a closer pair, and negative if the second cannot stand for the first.
Likeness = Callable[[Array, Array], Array]


def remembered(catalog: Catalog, measure: Likeness) -> Likeness:
    def likeness(firsts: Array, seconds: Array) -> Array:
        pairs = pair_numbers(firsts, seconds)
        if len(missing := distinct(pairs[~np.isin(pairs, catalog.likenesses["pair"])])):
            extend(
                catalog.likenesses, np.rec.fromarrays([missing, measure(missing >> 32, missing & 0xFFFFFFFF)], LIKENESS)
            )
        known = catalog.likenesses[np.argsort(catalog.likenesses["pair"])]
        return np.asarray(known["likeness"][np.searchsorted(known["pair"], pairs)])

    return likeness
