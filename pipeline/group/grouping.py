"""Finds each article's leader. Taking articles from the earliest on, each follows the earliest leader that it
duplicates, or else is a leader itself. So groups cannot chain, and follow from the articles alone.

Only the articles that a change can affect are looked at again, and only the pairs that can matter are judged.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from pipeline.group.catalog import GONE, Catalog
from pipeline.group.index import FLOODED, HAMPERED, Candidates
from pipeline.group.journal import INSIDE
from pipeline.group.verdicts import UNKNOWN, Verdicts, pair_numbers
from pipeline.kernels.arrays import Array, distinct
from pipeline.model import Kind

GUESSES = 2  # Rounds in which an article is judged against only its likeliest leader.
FLOOD_RETRIES = 5
PART_SIZE = 0.8  # Of a follower, at most, for a text to be tried as a part of it.
DUPLICATE = Kind.NEAR.number  # And above.

# From sorted slots, and the `Askers.first_new` among them, to their candidates.
Search = Callable[[Array, int], Candidates]


class Grouping:
    """The work of one pass on a catalog's `leaders`."""

    def __init__(self, catalog: Catalog, search: Search, verdicts: Verdicts) -> None:
        self._catalog, self._search, self._verdicts = catalog, search, verdicts
        self._crowding = np.zeros(len(catalog.ids), np.int8)
        self._searched = np.zeros(len(catalog.ids), bool)
        self._unequal = [np.empty(0, np.int64)]  # Candidates of which the first is much the smaller.

    @property
    def capped(self) -> int:
        """How many leaders were not compared with all that they resemble, because there were too many."""
        return len(self._leaders_at_least(FLOODED))

    def regroup(self, new: Array, old_leaders: Array) -> None:
        """Settles the new slots, the followers of retired ones, and whatever that unsettles in turn.

        `old_leaders` has the leaders as the last pass left them.
        """
        leaders = self._catalog.leaders
        rivalled = [new[:0]]
        unsettled, retries = distinct(new[leaders[new] != GONE], self._orphans()), 0
        while len(unsettled):
            leaders[unsettled] = unsettled
            rivalled.append(self._settle(unsettled))
            crowd_thinned = (self._crowding[unsettled] * (leaders[unsettled] != unsettled)).max() == FLOODED
            unsettled = self._orphans()
            if crowd_thinned and retries < FLOOD_RETRIES:
                unsettled, retries = distinct(unsettled, self._leaders_at_least(HAMPERED)), retries + 1
        # The index finds a large group by its leader alone, so its followers must look for an earlier one themselves.
        followers = np.flatnonzero(np.isin(leaders, np.concatenate(rivalled), kind="table"))
        has_looked = self._searched[followers] & (self._crowding[followers] == 0)
        if len(followers := followers[(leaders[followers] != followers) & ~has_looked]):
            self._settle(followers)
        # What lies inside a follower depends on its group; and a twin that the index passed over may now stand for it.
        moved, insides = np.flatnonzero(leaders[: len(old_leaders)] != old_leaders), self._catalog.insides
        slots = distinct(moved, insides["part"][np.isin(insides["whole"], moved)])
        if len(slots := slots[(leaders[slots] != GONE) & ~self._searched[slots]]):
            self._candidates(slots)

    def insides(self) -> Array:
        """The new findings that one article lies inside another."""
        pairs = distinct(*self._unequal)
        parts, wholes = pairs >> 32, pairs & 0xFFFFFFFF
        wanted = may_lie_inside(self._catalog, parts, wholes) & (self._verdicts.known(parts, wholes) == UNKNOWN)
        self._verdicts.ask(parts[wanted], wholes[wanted])
        found, known = self._verdicts.matches, self._catalog.insides
        found = found[found["kind"] < DUPLICATE]
        found = found[
            ~np.isin(pair_numbers(found["first"], found["second"]), pair_numbers(known["part"], known["whole"]))
        ]
        fields = [found["first"], found["second"], found["score"], found["kind"] == Kind.TRUNCATED.number]
        return np.asarray(np.rec.fromarrays(fields, INSIDE))

    def _settle(self, slots: Array) -> Array:
        """Finds the slots' leaders and followers. Returns the leaders that resemble an earlier one, yet stay apart."""
        catalog, leaders = self._catalog, self._catalog.leaders

        def could_move(laters: Array, earliers: Array) -> Any:
            return (leaders[earliers] == earliers) & catalog.before(earliers, leaders[laters])

        laters, earliers, alike = self._candidates(slots)
        worth_keeping = could_move(laters, earliers)
        laters, earliers, alike = laters[worth_keeping], earliers[worth_keeping], alike[worth_keeping]
        at_first, kinds = leaders[laters], self._verdicts.known(laters, earliers)
        for attempt in count():
            leaders[laters] = at_first
            self._join(laters[kinds >= DUPLICATE], earliers[kinds >= DUPLICATE])
            wanted = np.flatnonzero(kinds == UNKNOWN)
            wanted = wanted[could_move(laters[wanted], earliers[wanted])]
            if not len(wanted):
                break
            if attempt < GUESSES:
                wanted = wanted[alike[wanted]]
                wanted = wanted[np.diff(laters[wanted], prepend=-1) != 0]
            kinds[wanted] = self._verdicts.ask(laters[wanted], earliers[wanted])
        return np.asarray(laters[(leaders[laters] == laters) & (leaders[earliers] == earliers)])

    def _candidates(self, slots: Array) -> tuple[Array, Array, Array]:
        """Distinct pairs, in order of the later article and then of the earlier; and whether each looks alike."""
        catalog, total = self._catalog, len(self._catalog.ids)
        first_new = total - np.count_nonzero(slots == np.arange(total - len(slots), total))
        asking, found, alike, self._crowding[slots] = self._search(slots, int(first_new))
        self._searched[slots] = True
        for parts, wholes in ((asking, found), (found, asking)):
            is_smaller = _is_much_smaller(catalog, parts, wholes)
            self._unequal.append(pair_numbers(parts[is_smaller], wholes[is_smaller]))
        asks_later = catalog.before(found, asking)
        laters, earliers = np.where(asks_later, asking, found), np.where(asks_later, found, asking)
        del asking, found  # There may be millions.
        order = _distinct_order(pair_numbers(*catalog.ranks(np.stack([laters, earliers]))))
        return laters[order], earliers[order], alike[order]

    def _join(self, laters: Array, earliers: Array) -> None:
        """Takes duplicates in the order of `_candidates`, so an earlier article's fate is known before it is needed."""
        joined: dict[int, int] = {}
        for later, earlier in zip(laters.tolist(), earliers.tolist(), strict=True):
            if earlier not in joined:
                joined.setdefault(later, earlier)
        self._catalog.leaders[list(joined)] = list(joined.values())

    def _orphans(self) -> Array:
        """The followers whose leader is gone, or now follows another."""
        leaders = self._catalog.leaders
        return np.flatnonzero((leaders[leaders] != leaders) & (leaders != GONE))

    def _leaders_at_least(self, crowding: int) -> Array:
        slots = np.flatnonzero(self._crowding >= crowding)
        return np.asarray(slots[self._catalog.leaders[slots] == slots])


def may_lie_inside(catalog: Catalog, parts: Array, wholes: Array) -> Any:
    """The pairs that are judged in any order of arrival, and so the only ones whose findings may count.

    The part is a leader. The whole is another, or a follower of another with a larger body of its own.
    """
    leaders, digests = catalog.leaders[wholes], catalog.rows["digest"]
    has_own_text = (digests[wholes] != digests[leaders]) & _is_much_smaller(catalog, parts, wholes)
    return (
        (catalog.leaders[parts] == parts)
        & (leaders != GONE)
        & (leaders != parts)
        & ((leaders == wholes) | has_own_text)
    )


def _distinct_order(numbers: Array) -> Array:
    """The first place of each number, from the lowest number up. To save memory, it sorts them in place."""
    order = np.argsort(numbers, kind="stable")
    numbers.sort()
    return np.asarray(order[np.r_[True, numbers[1:] != numbers[:-1]][: len(order)]])


def _is_much_smaller(catalog: Catalog, parts: Array, wholes: Array) -> Any:
    return catalog.rows["size"][parts] < PART_SIZE * catalog.rows["size"][wholes]
