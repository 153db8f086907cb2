"""One pass: find what changed in the source, fingerprint it, form the groups again, and write them."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pipeline.article import Status
from pipeline.db.connection import Connection
from pipeline.db.database import Database
from pipeline.db.marks import read_marks, save_mark
from pipeline.db.pool import borrow
from pipeline.db.ranges import Range
from pipeline.db.results import Results
from pipeline.db.runs import Run, close_abandoned, note_failure, note_success
from pipeline.db.schema import State, Tables, prepare, read_state, require_source, take_turn
from pipeline.db.source import Source, id_text
from pipeline.errors import DedupError, without_passwords
from pipeline.match.catalog import Catalog
from pipeline.match.checks import Checks, Findings, Parcel
from pipeline.match.outcome import settle
from pipeline.match.rulings import Mark, amend
from pipeline.recent import RecentArticles
from pipeline.recipe import Recipe
from pipeline.settings import Settings
from pipeline.tasks import Job, check_pairs, count_unchanged, scan_range
from pipeline.workers import Workers, start_workers

Plan = Callable[[Connection, Job], Iterable[Range]]
Progress = Callable[[str, int, int], None]  # A stage, the steps just done, and about how many it has.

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
                with take_turn(connection, tables), start_workers(self._settings) as workers:
                    self._record_failure(connection)
                    source = Source.find(connection, self._settings)
                    state = prepare(connection, tables, source, self._recipe.record(source), rebuild)
                    close_abandoned(connection, tables)
                    job = Job(
                        self._database,
                        source.salted(state.salt),
                        tables.keyed,
                        self._recipe,
                        RecentArticles(),
                    )
                    work = _Pass(connection, tables, state, job, workers, run, self._progress)
                    work.catalog = self._kept.pop((state.salt, state.generation), None)
                    self._kept.clear()
                    work.read(plan(connection, job))
                    work.settle(mark)
                    if work.catalog:
                        self._kept[state.salt, work.generation] = work.catalog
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

    def _record_failure(self, connection: Connection) -> None:
        """Stores the last failure, now or when the server is back, provided that the tables are this source's."""
        if self._unrecorded:
            tables = Tables.named(connection, self._settings.prefix)
            state = read_state(connection, tables)
            if state and "runs" in tables.existing(connection):
                require_source(connection, tables, state, self._settings.table)
                note_failure(connection, tables, self._unrecorded)
            self._unrecorded = None


class _Pass:
    def __init__(
        self,
        connection: Connection,
        tables: Tables,
        state: State,
        job: Job,
        workers: Workers,
        run: Run,
        progress: Progress,
    ) -> None:
        self.catalog: Catalog | None = None
        self.generation = state.generation
        self._connection, self._tables, self._state, self._job = connection, tables, state, job
        self._workers, self._run, self._progress = workers, run, progress
        self._results = Results(connection, tables)
        self._deleted: list[object] = []

    def read(self, spans: Iterable[Range]) -> None:
        """Workers read and fingerprint ranges while this thread stores the ones that they have finished."""
        run, expected = self._run, self._job.source.estimate_rows(self._connection)

        def changed_spans() -> Iterator[Range]:
            for span, unchanged in self._workers.waiting.map(count_unchanged, spans, self._job):
                self._progress("Reading articles", unchanged, expected)
                if not unchanged:
                    yield span

        is_first = self._results.is_empty()
        if is_first:
            self.catalog = Catalog()
            self._job.recent.expect(expected)
        for changes in self._workers.tasks.map(scan_range, spans if is_first else changed_spans(), self._job):
            self._progress("Reading articles", changes.rows_seen, expected)
            if not changes.fingerprints and not changes.deleted:
                continue
            self._begin()
            self._results.store(changes.fingerprints, self.generation)
            self._deleted += changes.deleted
            run.articles_read += len(changes.fingerprints)
            run.articles_deleted += len(changes.deleted)
            run.not_compared += sum(row.status != Status.OK for row in changes.fingerprints)
            run.bad_dates += changes.bad_dates
            if self.catalog and self.catalog.is_wasteful:
                self.catalog = None
            elif self.catalog:
                self.catalog.add(changes.fingerprints, changes.deleted)

    def settle(self, mark: Mark | None) -> None:
        connection, tables, run = self._connection, self._tables, self._run
        if not mark and self.generation == self._state.settled:
            run.finish("ok")
            return
        marks = read_marks(connection, tables, self._job.source)
        if mark:
            marks = amend(marks, mark, id_text)
        self._begin()
        self.catalog = catalog = self.catalog or self._load_catalog()
        checks = Checks(catalog, self._check_all)
        outcome = settle(catalog, checks, marks, self._workers.local.map)
        run.pairs_checked, run.links_written, run.capped = len(checks), len(outcome.links), outcome.capped
        run.counts = outcome.counts
        with connection.transaction():
            self._results.settle(outcome, self.generation)
            if mark:
                save_mark(connection, tables, mark)
            finished = replace(run)
            finished.finish("ok")
            finished.save(connection, tables)
        run.finish("ok")

    def _begin(self) -> None:
        if not self._run.run_id:
            self.generation += 1
            self._results.begin(self.generation)
            self._run.save(self._connection, self._tables)

    def _load_catalog(self) -> Catalog:
        catalog, results = Catalog(), self._results
        for page in results.fingerprints(self._job.source.columns.id):
            catalog.add(page)
            self._progress("Loading fingerprints", len(page), 0)
        catalog.restore(results.copies(), results.joins(), results.ids_after(self._state.settled))
        catalog.retire(self._deleted)
        return catalog

    def _check_all(self, parcels: Sequence[Parcel]) -> Iterator[Findings]:
        total = sum(len(parcel.laters) for parcel in parcels)
        for findings in self._workers.tasks.map(check_pairs, parcels, self._job):
            self._progress("Checking pairs", len(findings.kinds), total)
            self._connection.rows("DO 0")  # Left idle for long, it would be dropped, and the lock with it.
            yield findings
