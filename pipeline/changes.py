"""Finds and fetches what has changed in the source. The server does most of the work, and no kernel is needed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from pipeline.db.pages import Page
from pipeline.db.server.pool import borrow
from pipeline.db.source.ranges import Range
from pipeline.job import Job, Pass
from pipeline.sync.workers import Pool

BYTES_AHEAD = 120_000_000  # Of texts in memory. Past this, a range is left for its worker to fetch.


class Look(NamedTuple):
    """What the totals of a range's checksums show."""

    span: Range
    unchanged: int = 0  # The number of rows, if they are all as stored.
    is_new: bool = False  # Nothing in the range is stored.


class Changes(NamedTuple):
    rows_seen: int
    pages: Sequence[Page]  # Of rows that are new or edited.
    unread: Sequence[Any]  # The ids of any other such rows.
    deleted: Sequence[Any] = ()


def changed_ranges(work: Pass, spans: Iterable[Range]) -> Iterator[Look | Changes]:
    """Fetched ahead of the workers, unless those are on other machines and fetch their own."""

    def changed() -> Iterator[Look]:
        for look in work.workers.waiting.map(look_at, spans, work.job):
            work.note_read(look.unchanged)
            if not look.unchanged:
                yield look

    looks = (Look(span, is_new=True) for span in spans) if work.is_first else changed()
    return _fetched_ahead(work.workers.reading, work.job, looks) if work.workers.reading else looks


def look_at(job: Job, span: Range) -> Look:
    with borrow(job.database) as connection:
        stored = job.stored.total(connection, span)
        if stored[0]:
            return Look(span, stored[0] if stored == job.source.keyed.total(connection, span) else 0)
        return Look(span, is_new=True)


def fetch_changes(job: Job, look: Look) -> Changes:
    source, span = job.source, look.span
    with borrow(job.database) as connection:
        source.require_distinct_ids(connection, span)
        if look.is_new:
            pages, unread = source.pages_within(connection, span)
            return Changes(sum(len(page.ids) for page in pages) + len(unread), pages, unread)
        stored, present = job.stored.checksums(connection, span), source.keyed.checksums(connection, span)
        changed = [key for key, checksum in present.items() if stored.get(key) != checksum]
        pages, unread = source.pages_within(connection, span) if len(changed) == len(present) else ([], changed)
    # A row may have come back since the checksums were read.
    kept = {*present, *unread}.union(*(page.ids for page in pages))
    return Changes(len(present), pages, unread, [key for key in stored if key not in kept])


def _fetched_ahead(pool: Pool, job: Job, looks: Iterable[Look]) -> Iterator[Look | Changes]:
    held: dict[int, int] = {}

    def fetch(look: Look) -> Look | Changes:
        if sum(held.copy().values()) > BYTES_AHEAD:
            return look
        changes = fetch_changes(job, look)
        held[id(changes)] = sum(page.size for page in changes.pages)
        return changes

    for found in pool.map(fetch, looks):
        held.pop(id(found), None)
        yield found
