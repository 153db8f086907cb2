"""Finds articles by title, URL, site and date. The sources have no index on those, so this asks the catalog."""

from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import NamedTuple

import numpy as np

from pipeline.db.server.connection import Connection
from pipeline.db.store.journal import Journal
from pipeline.group.catalog import GONE, UNDATED, Catalog
from pipeline.kernels.arrays import Array
from pipeline.model import ArticleKey
from pipeline.sync.lookup import Lookup
from pipeline.sync.reading import searchable
from pipeline.text.dates import DAY, microseconds


class Filter(NamedTuple):
    text: str = ""  # Words in a title or a URL, in any case.
    site: str = ""
    first_day: date | None = None
    last_day: date | None = None
    only_grouped: bool = False


def browse(
    lookup: Lookup, connection: Connection, wanted: Filter, count: int, offset: int
) -> list[tuple[ArticleKey, int]]:
    """Articles and the sizes of their groups: the latest published first or, for a text, the latest read."""
    with lookup.view(connection) as view:
        catalog, words = view.catalog, searchable(wanted.text).split()
        originals, pages = catalog.originals.copy(), catalog.pages.copy()
        sizes = np.bincount(originals[originals != GONE], minlength=1)
        is_wanted = _filter(catalog, sizes, wanted)
        if not words:
            slots = _latest(np.flatnonzero(is_wanted), catalog.rows["published"], offset + count)[offset:]
    if words:  # The server reads every title, and checks need not wait for that.
        labelled = _labelled(pages, Journal(connection, view.reader.tables["journal"]), words)
        slots = np.array(list(islice((slot for slot in labelled if is_wanted[slot]), offset, offset + count)), int)
    with lookup.view(connection):
        return list(zip(catalog.keys(slots), sizes[originals[slots]].tolist(), strict=True))


def count_by_site(catalog: Catalog) -> dict[str, int]:
    """The largest first."""
    counts = np.bincount(catalog.rows["site"][catalog.by_key], minlength=len(catalog.sites)).tolist()
    return dict(
        sorted(
            ((site, count) for site, count in zip(catalog.sites, counts, strict=True) if site and count),
            key=lambda pair: -pair[1],
        )
    )


def _filter(catalog: Catalog, sizes: Array, wanted: Filter) -> Array:
    """Flags the slots that meet all but its text."""
    published, is_wanted = catalog.rows["published"], catalog.originals != GONE
    if wanted.site:
        is_wanted &= catalog.rows["site"] == catalog.sites.get(wanted.site, len(catalog.sites))
    if wanted.first_day or wanted.last_day:
        first, last = (
            microseconds(datetime.combine(day, time.min)) or 0
            for day in (wanted.first_day or date.min, wanted.last_day or date.max)
        )
        is_wanted &= (first <= published) & (published < last + DAY)
    if wanted.only_grouped:
        is_wanted &= sizes[catalog.originals] > 1
    return np.asarray(is_wanted)


def _labelled(pages: Array, journal: Journal, words: list[bytes]) -> Iterator[int]:
    first_slots = dict(zip(pages["entry"].tolist(), pages["first_slot"].tolist(), strict=True))
    after, last = min(first_slots, default=1) - 1, max(first_slots, default=0)
    for entry, labels in journal.labels_with(max(words, key=len), after, last):
        yield from reversed(
            [
                slot
                for slot, line in enumerate(labels.split(b"\n"), first_slots[entry])
                if all(word in line for word in words)
            ]
        )


def _latest(slots: Array, published: Array, count: int) -> Array:
    """Undated ones come last."""
    ages = np.where(published[slots] == UNDATED, UNDATED, -published[slots])
    if len(slots) > count:
        is_young = ages <= np.partition(ages, count)[count]
        slots, ages = slots[is_young], ages[is_young]
    return np.asarray(slots[np.lexsort((-slots, ages))[:count]])
