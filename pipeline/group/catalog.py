"""Every article's place in the groups, in memory."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

import numpy as np

from pipeline.group import journal
from pipeline.kernels.arrays import Array, extend, offsets_of
from pipeline.model import Article, ArticleKey
from pipeline.text.dates import microseconds

GONE = -1
PAGES_AT_ONCE = 30  # Each time that the arrays grow, they may be copied.
UNDATED = np.iinfo(np.int64).max
# A page of the journal, and the pass that wrote it.
PAGE = np.dtype([("entry", "i8"), ("token", "i8"), ("first_slot", "i8"), ("end_slot", "i8")])


def published_of(articles: Iterable[Article]) -> Array:
    moments = (microseconds(article.published_at) for article in articles)
    return np.array([UNDATED if moment is None else moment for moment in moments], np.int64)


class Catalog:
    """Each version of an article has a slot in these arrays. An edit takes a new slot and retires the old.

    The arrays grow in place, so no view of one may outlive a call that adds to them.
    """

    def __init__(self, edition: int = 0, base_entry: int = 0) -> None:
        self.edition, self.last_entry, self.last_token = edition, base_entry, 0
        self.ids: list[Any] = []
        self.sources: dict[str, int] = {}  # The numbers by which `rows` names these,
        self.sites: dict[str, int] = {}  # and these.
        self.pages = np.empty(0, PAGE)
        self.rows = np.empty(0, journal.ROW)
        self.shapes = np.empty(0, journal.SHAPE)
        self.leaders = np.empty(0, np.int32)  # The earliest article that each duplicates; `GONE` in a retired slot.
        self.originals = np.empty(0, np.int32)  # The same once teasers are hidden and rulings applied.
        self.links = np.empty(0, np.int64)  # In order; see `group.links`.
        self.insides = np.empty(0, journal.INSIDE)  # Verdicts that later passes need. A slot's text never changes,
        self.likenesses = np.empty(0, journal.LIKENESS)  # so they hold for good.
        self.by_key = np.empty(0, np.int32)  # The present slots, by source and then by id.
        self.key_ranks = np.empty(0, np.int32)  # Each one's place there.
        self._by_id: dict[str, Array] = {}
        self._starts: dict[str, int] = {}
        self._sort_keys = self.ids  # Until some id does not sort as itself.
        self._collated: dict[ArticleKey, int] = {}  # Only the server can say where such an id sorts.

    def replay(self, entries: Iterable[tuple[int, int, bytes]]) -> None:
        """Takes each entry's number, token and contents."""
        toggled, pages = [], list[tuple[int, int, journal.Page]]()
        for number, token, contents in entries:
            self.last_entry, self.last_token, entry = number, token, journal.decode(contents)
            if len(pages) == PAGES_AT_ONCE or not isinstance(entry, journal.Page):
                self._add(pages)
            if isinstance(entry, journal.Page):
                pages.append((number, token, entry))
                continue
            moves = entry["moves"]
            self.leaders[moves["slot"]], self.originals[moves["slot"]] = moves["leader"], moves["original"]
            self.rows["is_stale"][entry["stale"]] = True
            extend(self.insides, entry["insides"])
            extend(self.likenesses, entry["likenesses"])
            toggled.append(entry["links"])
        self._add(pages)
        if toggled:
            links, counts = np.unique(np.concatenate([self.links, *toggled]), return_counts=True)
            self.links = links[counts % 2 == 1]

    def retire(self, slots: Any) -> None:
        self.leaders[slots] = GONE

    def sort(self) -> None:
        """Brings `by_key` up to date with what was added and retired."""
        first, key = len(self.key_ranks), self._sort_keys.__getitem__
        keys, numbers = np.fromiter(self._sort_keys[first:], object), self.rows["source"][first:].copy()
        for name, number in self.sources.items():
            slots = self._by_id.get(name, self.by_key[:0])
            added = np.flatnonzero((numbers == number) & (self.leaders[first:] != GONE))
            slots = slots[self.leaders[slots] != GONE]
            new = (first + added[np.argsort(keys[added], kind="stable")]).astype(np.int32)
            if len(new) and len(slots) and key(new[0]) <= key(slots[-1]):
                slots = np.insert(slots, [bisect_left(slots.data, key(slot), key=key) for slot in new.data], new)
            elif len(new):
                slots = np.concatenate([slots, new])
            self._by_id[name] = slots
        names = sorted(self._by_id)
        self._starts = dict(zip(names, offsets_of([len(self._by_id[name]) for name in names]).tolist(), strict=False))
        self.by_key = np.concatenate([self.by_key[:0], *map(self._by_id.__getitem__, names)])
        self.key_ranks = np.zeros(len(self.ids), np.int32)
        self.key_ranks[self.by_key] = np.arange(len(self.by_key), dtype=np.int32)

    def stretch(self, source: str) -> slice:
        """Where a table's articles are in `by_key`."""
        start = self._starts.get(source, 0)
        return slice(start, start + len(self._by_id.get(source, ())))

    def place(self, key: ArticleKey, weight: bytes | None = None) -> int:
        """Where in `by_key` an article is, or would go."""
        stretch, wanted = self.stretch(key.source), key.id if weight is None else weight
        return bisect_left(self.by_key.data, wanted, stretch.start, stretch.stop, key=self._sort_keys.__getitem__)

    def find(self, key: ArticleKey) -> int | None:
        """The slot of an article that is present."""
        stretch = self.stretch(key.source)
        if stretch.start == stretch.stop or type(key.id) is not type(self.ids[self.by_key[stretch.start]]):
            return None
        if isinstance(key.id, str):
            slot = self._collated.get(key)
        else:
            slot = int(self.by_key[min(self.place(key), stretch.stop - 1)])
        return slot if slot is not None and self.ids[slot] == key.id and self.leaders[slot] != GONE else None

    def keys(self, slots: Array) -> list[ArticleKey]:
        return list(map(ArticleKey, self.sources_of(slots), self.ids_of(slots)))

    def ids_of(self, slots: Array) -> list[Any]:
        return list(map(self.ids.__getitem__, slots.tolist()))

    def sources_of(self, slots: Array) -> list[str]:
        return list(map(list(self.sources).__getitem__, self.rows["source"][slots].tolist()))

    def before(self, a: Array, b: Array) -> Any:
        """The order that picks a group's original: by date, undated last, then by table and id."""
        published_a, published_b = self.rows["published"][a], self.rows["published"][b]
        return np.where(published_a == published_b, self.key_ranks[a] < self.key_ranks[b], published_a < published_b)

    def ranks(self, slots: Array) -> Array:
        """Numbers that put the slots in that order."""
        ranks = np.zeros(len(self.ids), np.int32)
        ranks[slots] = 1
        some = np.flatnonzero(ranks)
        ranks[some[np.lexsort((self.key_ranks[some], self.rows["published"][some]))]] = np.arange(len(some))
        return np.asarray(ranks[slots])

    def _add(self, pages: list[tuple[int, int, journal.Page]]) -> None:
        """Takes entries' numbers, tokens and pages, and empties the list."""
        first, collated = len(self.ids), list[int]()
        extend(self.rows, np.frombuffer(b"".join(page.rows for *_, page in pages), journal.ROW))
        extend(self.shapes, np.frombuffer(b"".join(page.shapes for *_, page in pages), journal.SHAPE))
        for entry, token, page in pages:
            start, end = len(self.ids), len(self.ids) + len(page.ids)
            for field, names, numbers in (("source", page.sources, self.sources), ("site", page.sites, self.sites)):
                column = self.rows[field][start:end]
                column[:] = np.array([numbers.setdefault(name, len(numbers)) for name in names])[column]
            self.ids += page.ids
            if page.sort_keys and self._sort_keys is self.ids:
                self._sort_keys = self.ids[:start]
            if self._sort_keys is not self.ids:
                self._sort_keys += page.sort_keys or page.ids
            collated += range(start, end) if page.sort_keys else ()
            extend(self.pages, [(entry, token, start, end)])
        pages.clear()
        extend(self.leaders, np.arange(first, len(self.ids)))
        extend(self.originals, np.arange(first, len(self.ids)))
        for slot, key in zip(collated, self.keys(np.array(collated, int)), strict=True):
            if isinstance(key.id, str):
                self.retire([self._collated[key]] if key in self._collated else [])
                self._collated[key] = slot
