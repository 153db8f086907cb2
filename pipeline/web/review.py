"""Which merges await a ruling, and what the rulings on random ones say of the rest."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline.db.batching import batches
from pipeline.db.store.reader import Reader
from pipeline.db.store.rulings import StoredRuling
from pipeline.model import ArticleKey, Link

Z_95 = 1.959964
CHECKED_AT_ONCE = 50


class Rulings:
    def __init__(self, reader: Reader) -> None:
        self.all = reader.rulings()
        self._standing = {frozenset(stored.ruling[1:3]): stored for stored in self.all if stored.holds}

    def on(self, first: ArticleKey, second: ArticleKey | None = None) -> StoredRuling | None:
        return self._standing.get(frozenset((first, second)))

    def estimate(self) -> "Estimate":
        words = [stored.ruling.ruling for stored in self.all if stored.ruling.is_sampled]
        return Estimate(len(words), words.count("different"))


class Estimate(NamedTuple):
    """Of the share of merges that are wrong."""

    ruled: int
    wrong: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%. Unlike the usual one, it holds when few or none are wrong."""
        middle = self.wrong + Z_95**2 / 2
        margin = Z_95 * math.sqrt(self.wrong * (self.ruled - self.wrong) / max(self.ruled, 1) + Z_95**2 / 4)
        return max(middle - margin, 0) / (self.ruled + Z_95**2), min((middle + margin) / (self.ruled + Z_95**2), 1)


def awaiting(reader: Reader, merges: Iterable[Link], rulings: Rulings) -> Iterator[Link]:
    """Those that still stand and have no ruling. `merges` may be from an earlier pass."""
    for some in batches((link for link in merges if not rulings.on(link.copy, link.target)), CHECKED_AT_ONCE):
        standing = {link[:2] for link in reader.links_from(link.copy for link in some) if link.kind.joins}
        yield from (link for link in some if link[:2] in standing)
