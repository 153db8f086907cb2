"""What a pass tells its workers, and what it keeps to itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.source.ranges import Keyed, Range
from pipeline.db.source.table import Source
from pipeline.db.store.runs import Run
from pipeline.db.store.schema import State, Tables
from pipeline.settings import Recipe
from pipeline.sync.workers import Workers

Progress = Callable[[str, int, int], None]  # A stage, the steps just done, and about how many it has.


class Job(NamedTuple):
    database: Database
    source: Source
    stored: Keyed
    recipe: Recipe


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
