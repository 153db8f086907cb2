"""Operators' rulings, laid over the groups that the verdict forms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.group.catalog import GONE, Catalog
from pipeline.group.likeness import Likeness
from pipeline.kernels.arrays import Array, distinct
from pipeline.model import ArticleKey, DedupError, Ruling


class Ruled(NamedTuple):
    """The rulings in force, as rows of two slots."""

    same: Array
    different: Array


class Unions:
    """Sets that can be merged, unless that would bring together two things that are ruled different."""

    def __init__(self, same: Iterable[Sequence[Any]], different: Iterable[Sequence[Any]] = ()) -> None:
        self._sets: dict[Any, set[Any]] = {}
        self._rivals = defaultdict(set)
        for first, second in different:
            self._rivals[first].add(second)
            self._rivals[second].add(first)
        for first, second in same:
            self.merge(first, second)

    def set_of(self, member: Any) -> set[Any]:
        return self._sets.setdefault(member, {member})

    def conflict(self, a: Any, b: Any) -> tuple[Any, Any] | None:
        """Two that are ruled different, and that merging would bring together."""
        small, large = sorted((self.set_of(a), self.set_of(b)), key=len)
        return next(
            ((member, rival) for member in small for rival in self._rivals.get(member, ()) if rival in large), None
        )

    def merge(self, a: Any, b: Any) -> bool:
        small, large = sorted((self.set_of(a), self.set_of(b)), key=len)
        if small is not large:
            if self.conflict(a, b):
                return False
            large |= small
            self._sets.update(dict.fromkeys(small, large))
        return True


def apply_rulings(catalog: Catalog, judged: Array, ruled: Ruled, likeness: Likeness) -> tuple[Array, Array]:
    """Each slot's original as readers see it, and the slot that its link points to.

    `same` merges two groups. `different` splits one, and each of the rest goes with the closer of the two.
    """
    targets = judged.copy()
    poles = distinct(ruled.different[judged[ruled.different[:, 0]] == judged[ruled.different[:, 1]]].ravel())
    split = np.flatnonzero(np.isin(judged, judged[poles], kind="table"))
    named = np.concatenate(ruled).ravel()
    involved = distinct(named, judged[named], split)
    is_teaser = catalog.leaders[involved] != judged[involved]
    involved = involved[np.lexsort((catalog.ranks(involved), is_teaser))]
    group_of = dict(zip(involved.tolist(), judged[involved].tolist(), strict=True))

    unions, is_pole = Unions(ruled.same.tolist(), ruled.different.tolist()), set(poles.tolist())
    choices = _choices(group_of, is_pole, likeness)
    for slot in sorted(group_of, key=lambda slot: slot not in is_pole):
        options = choices[slot] if slot in is_pole else [*choices[slot], group_of[slot]]
        any(unions.merge(slot, option) for option in options)

    earliest: dict[int, int] = {}
    nearest: dict[tuple[int, int], int] = {}
    for slot, group in group_of.items():
        if slot not in earliest:
            earliest |= dict.fromkeys(unions.set_of(slot), slot)
        targets[slot] = nearest.setdefault((earliest[slot], group), slot)
    moves = np.r_[np.arange(len(judged), dtype=np.int32), np.int32(GONE)]
    moves[list(earliest)] = list(earliest.values())
    originals = moves[judged]
    originals[involved] = moves[involved]
    return originals, targets


def _choices(group_of: dict[int, int], poles: set[int], likeness: Likeness) -> dict[int, list[int]]:
    """For each slot of a group that is split, the poles that it matches, closest first; for a pole, earlier ones."""
    poles_in: dict[int, list[int]] = defaultdict(list)
    pairs = []
    for slot, group in group_of.items():
        if slot in poles:
            pairs += [(slot, earlier) for earlier in poles_in[group]]
            poles_in[group].append(slot)
    pairs += [(slot, pole) for slot, group in group_of.items() if slot not in poles for pole in poles_in.get(group, ())]
    closeness = likeness(*np.array(pairs, np.int64).reshape(-1, 2).T)
    choices = defaultdict(list)
    for at in np.argsort(-closeness, kind="stable")[: np.count_nonzero(closeness >= 0)].tolist():
        choices[pairs[at][0]].append(pairs[at][1])
    return choices


def require_consistent(rulings: Sequence[Ruling], new: Ruling, spell: Callable[[ArticleKey], str]) -> None:
    """Refuses a ruling on two articles that contradicts the others."""
    if new.second is None:
        return
    first, second = spell(new.first), spell(new.second)
    if new.first == new.second:
        raise DedupError(f"Both ids are {first}. Name two articles.")
    same, different = (
        [(old.first, old.second) for old in rulings if old.ruling == word and old.second]
        for word in ("same", "different")
    )
    unions = Unions(same, different)
    if new.ruling == "same" and (conflict := unions.conflict(new.first, new.second)):
        a, b = map(spell, conflict)
        raise DedupError(
            f"That would make {a} and {b} the same, and they are marked different. "
            f"Clear that first with `gather-dedup mark {a} {b} clear`."
        )
    if new.ruling == "different" and new.second in (joined := unions.set_of(new.first)):
        chain = [f"{spell(a)} = {spell(b)}" for a, b in same if a in joined]
        raise DedupError(
            f"Other rulings make {first} and {second} the same: {', '.join(chain)}. "
            "Clear one first with `gather-dedup mark ID ID clear`."
        )
