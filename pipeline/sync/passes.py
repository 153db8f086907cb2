"""One pass: find what changed in the source, fingerprint it, form the groups again, and write them."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from itertools import chain, islice
from typing import TYPE_CHECKING

from pipeline.changes import changed_ranges
from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.pool import borrow, spare_connections
from pipeline.db.source.ranges import Range
from pipeline.db.source.table import Source
from pipeline.db.store.runs import Run, close_abandoned, note_failure, note_success
from pipeline.db.store.schema import Tables, prepare, read_state, require_source, take_turn
from pipeline.group.rulings import Mark
from pipeline.job import Job, Pass, Progress
from pipeline.model import DedupError, without_passwords
from pipeline.settings import Recipe, Settings
from pipeline.sync.workers import start_workers

if TYPE_CHECKING:
    from pipeline.group.catalog import Catalog

Plan = Callable[[Connection, Job], Iterable[Range]]

log = logging.getLogger(__name__)


def everything(connection: Connection, job: Job) -> Iterable[Range]:
    if keyless := job.source.count_keyless(connection):
        log.warning("Rows of %s that have no id, so no result can name them: %d.", job.source.table, keyless)
    return job.source.keyed.split(connection, Range())


class Batch:
    """Makes passes over one table. The catalog is kept from one to the next, unless another writer comes between."""

    def __init__(self, settings: Settings, database: Database, progress: Progress = lambda *_: None) -> None:
        self._settings, self._database, self._progress = settings, database, progress
        self._recipe = Recipe.of(settings)
        self._kept: dict[tuple[int, int], Catalog] = {}  # Under the salt and the generation that it reflects.
        self._unrecorded: Run | None = None

    def run(
        self,
        plan: Plan = everything,
        *,
        rebuild: bool = False,
        mark: Mark | None = None,
        next_due_in: int | None = None,
    ) -> Run:
        run = Run()
        try:
            with borrow(self._database) as connection:
                tables = Tables.named(connection, self._settings.prefix)
                with (
                    take_turn(connection, tables),
                    start_workers(self._settings, spare_connections(connection)) as workers,
                ):
                    self._record_failure(connection)
                    source = Source.find(connection, self._settings)
                    if not tables.existing(connection):  # The compiler can load while the server makes the tables.
                        workers.local.executor.submit(import_module, "pipeline.update")
                    state = prepare(connection, tables, source, self._recipe.record(source), rebuild)
                    close_abandoned(connection, tables)
                    job = Job(self._database, source.salted(state.salt), tables.keyed, self._recipe)
                    work = Pass(connection, tables, state, job, workers, run, self._progress)
                    self._update(work, plan(connection, job), mark)
                    note_success(connection, tables, next_due_in)
        except BaseException as error:
            was_stopped = isinstance(error, KeyboardInterrupt)
            if run.outcome != "ok" and (run.run_id or not (was_stopped or mark)):
                run.finish("interrupted" if was_stopped else "failed", without_passwords(str(error)) or None)
                self._unrecorded = run
                with suppress(DedupError), borrow(self._database) as connection:
                    self._record_failure(connection)
            raise
        return run

    def rule(self, mark: Mark) -> None:
        """Stores a ruling and applies it, in a pass that makes sure of having read the two articles."""
        self.run(lambda connection, job: job.source.keyed.around(connection, mark[:2]), mark=mark)

    def _update(self, work: Pass, spans: Iterable[Range], mark: Mark | None) -> None:
        state, looks = work.state, changed_ranges(work, spans)
        first = list(islice(looks, 1))
        if not first and not mark and state.generation == state.settled:
            work.run.finish("ok")
            return
        # Not before now, so that the server reads while the compiler loads, and a pass with no work does without it.
        from pipeline.update import Update

        update = Update(work, self._kept.pop((state.salt, state.generation), None))
        self._kept.clear()
        update.read(chain(first, looks))
        update.finish(mark)
        if update.catalog:
            self._kept[state.salt, update.generation] = update.catalog

    def _record_failure(self, connection: Connection) -> None:
        """Stores the last failure, now or when the server is back, provided that the tables are this source's."""
        if self._unrecorded:
            tables = Tables.named(connection, self._settings.prefix)
            state = read_state(connection, tables)
            if state and "runs" in tables.existing(connection):
                require_source(connection, tables, state, self._settings.table)
                note_failure(connection, tables, self._unrecorded)
            self._unrecorded = None
