"""What a pass tells its workers, and its first look at each range, which the server does the work of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipeline.db.bundles import Bundle
from pipeline.db.connection import Connection
from pipeline.db.database import Database
from pipeline.db.pool import borrow
from pipeline.db.ranges import Keyed, Range
from pipeline.db.runs import Run
from pipeline.db.schema import State, Tables
from pipeline.db.source import Source
from pipeline.recent import RecentArticles
from pipeline.recipe import Recipe
from pipeline.workers import Workers

Progress = Callable[[str, int, int], None]  # A stage, the steps just done, and about how many it has.


class Job(NamedTuple):
    database: Database
    source: Source
    stored: Keyed
    recipe: Recipe
    recent: RecentArticles


@dataclass(frozen=True)
class Pass:
    """What stays with the thread that holds the lock."""

    connection: Connection
    tables: Tables
    state: State
    job: Job
    workers: Workers
    run: Run
    progress: Progress

    @cached_property
    def is_first(self) -> bool:
        return not self.job.stored.size(self.connection, Range(), 1)

    @cached_property
    def expected_rows(self) -> int:
        return self.job.source.estimate_rows(self.connection)

    def note_read(self, rows: int) -> None:
        self.progress("Reading articles", rows, self.expected_rows)


class Look(NamedTuple):
    span: Range
    unchanged: int = 0  # The number of rows, if they are all as stored.
    is_new: bool = False  # Nothing in the range is stored.
    bundle: Bundle | None = None


def changed_ranges(work: Pass, spans: Iterable[Range]) -> Iterator[Look]:
    def changed() -> Iterator[Look]:
        for look in work.workers.waiting.map(look_at, spans, work.job):
            work.note_read(look.unchanged)
            if not look.unchanged:
                yield look

    looks = (Look(span, is_new=True) for span in spans) if work.is_first else changed()
    return work.workers.reading.map(read_ahead, looks, work.job) if work.workers.reading else looks


def look_at(job: Job, span: Range) -> Look:
    with borrow(job.database) as connection:
        stored = job.stored.total(connection, span)
        if stored[0]:
            return Look(span, stored[0] if stored == job.source.keyed.total(connection, span) else 0)
        return Look(span, is_new=True)


def read_ahead(job: Job, look: Look) -> Look:
    if not look.is_new:
        return look
    with borrow(job.database) as connection:
        return look._replace(bundle=job.source.bundle(connection, look.span))
