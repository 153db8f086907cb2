"""Operators' rulings, laid over the groups that the verdict forms."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from pipeline.model import DedupError, Ruling


class Unions:
    """Sets that can be merged, unless that would bring together two things that are ruled different."""

    def __init__(self, marks: Sequence[Ruling]) -> None:
        self._sets: dict[Any, set[Any]] = {}
        self._rivals = defaultdict(set)
        for first, second, ruling in marks:
            if ruling == "different":
                self._rivals[first].add(second)
                self._rivals[second].add(first)
        for first, second, ruling in marks:
            if ruling == "same":
                self.merge(first, second)

    def set_of(self, member: Any) -> set[Any]:
        return self._sets.setdefault(member, {member})

    def conflict(self, a: Any, b: Any) -> tuple[Any, Any] | None:
        """Two that are ruled different, and that merging would bring together."""
        small, large = sorted((self.set_of(a), self.set_of(b)), key=len)
        return next(((member, rival) for member in small for rival in self._rivals[member] & large), None)

    def merge(self, a: Any, b: Any) -> None:
        if self.conflict(a, b):
            return
        small, large = sorted((self.set_of(a), self.set_of(b)), key=len)
        large |= small
        self._sets.update(dict.fromkeys(small, large))


def amend(marks: Sequence[Ruling], new: Ruling, spell: Callable[[Any], str]) -> list[Ruling]:
    """The rulings with a new one in place of any on the same pair. Refuses one that contradicts the old."""
    first, second = spell(new.first), spell(new.second)
    if new.first == new.second:
        raise DedupError(f"Both ids are {first}. Name two articles.")
    others = [mark for mark in marks if {mark.first, mark.second} != {new.first, new.second}]
    unions = Unions(marks)
    if new.ruling == "same" and (conflict := unions.conflict(new.first, new.second)):
        a, b = map(spell, conflict)
        raise DedupError(
            f"That would make {a} and {b} the same, and they are marked different. "
            f"Clear that first with `gather-dedup mark {a} {b} clear`."
        )
    if new.ruling == "different" and new.second in (joined := unions.set_of(new.first)):
        chain = [f"{spell(a)} = {spell(b)}" for a, b, ruling in marks if ruling == "same" and a in joined]
        raise DedupError(
            f"Other rulings make {first} and {second} the same: {', '.join(chain)}. "
            "Clear one first with `gather-dedup mark ID ID clear`."
        )
    return [*others, new]
