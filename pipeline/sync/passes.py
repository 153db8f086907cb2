"""One pass, from top to bottom: scan, fingerprint, group, publish."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.pool import borrow
from pipeline.db.source.ranges import Range
from pipeline.db.source.table import Source, id_text
from pipeline.db.store.results import Results
from pipeline.db.store.rulings import read_rulings, save_ruling
from pipeline.db.store.runs import Run, close_abandoned, note_failure, note_success
from pipeline.db.store.schema import Tables, prepare, take_turn
from pipeline.group.rulings import amend
from pipeline.model import Article, DedupError, Ruling, Status, without_passwords
from pipeline.settings import Recipe, Settings
from pipeline.sync.method import method
from pipeline.sync.scan import Changes, Job, find_changes
from pipeline.sync.workers import Workers, start_workers

if TYPE_CHECKING:
    from pipeline.group.catalog import Catalog
    from pipeline.group.checks import Checks, Parcel
    from pipeline.group.outcome import Outcome

Plan = Callable[[Connection, Job], Iterable[Range]]
Progress = Callable[[str, int, int], None]  # A stage, the steps just done, and about how many it has.

KEPT_CHARACTERS = 80_000_000  # Of the articles just read, so that checking a pair need not read them again.

log = logging.getLogger(__name__)


def everything(connection: Connection, job: Job) -> Iterable[Range]:
    if keyless := job.source.count_keyless(connection):
        log.warning("Rows of %s that have no id, so no result can name them: %d.", job.source.table, keyless)
    return job.source.keyed.split(connection, Range())


class Passes:
    """The catalog is kept from one pass to the next, unless another writer comes between."""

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
        ruling: Ruling | None = None,
        next_due_in: int | None = None,
    ) -> Run:
        run = Run()
        try:
            with borrow(self._database) as connection:
                tables = Tables.named(connection, self._settings.prefix)
                with take_turn(connection, tables), start_workers(self._settings) as workers:
                    self._record_failure(connection)
                    source = Source.find(connection, self._settings)
                    state = prepare(connection, tables, source, source.record(self._recipe), method(), rebuild)
                    close_abandoned(connection, tables)
                    job = Job(self._database, source.salted(state.salt), tables.keyed, self._recipe)
                    work = Pass(Results(connection, tables, state), job, workers, run, self._progress)
                    work.make(plan(connection, job), self._kept, ruling)
                    note_success(connection, tables, next_due_in)
        except BaseException as error:
            was_stopped = isinstance(error, KeyboardInterrupt)
            if run.outcome != "ok" and (run.run_id or not (was_stopped or ruling)):
                run.finish("interrupted" if was_stopped else "failed", without_passwords(str(error)) or None)
                self._unrecorded = run
                with suppress(DedupError), borrow(self._database) as connection:
                    self._record_failure(connection)
            raise
        return run

    def _record_failure(self, connection: Connection) -> None:
        """Stores the last failure, now or when the server is back."""
        if self._unrecorded:
            note_failure(connection, self._settings, self._unrecorded)
            self._unrecorded = None


class Pass:
    """Its steps import the compiled code that they need, so that a pass with nothing to do loads none."""

    def __init__(self, results: Results, job: Job, workers: Workers, run: Run, progress: Progress) -> None:
        self._results, self._job, self._workers, self._run, self._progress = results, job, workers, run, progress
        self._articles: dict[Any, Article] = {}
        self._stale: set[Any] = set()

    def make(self, spans: Iterable[Range], kept: dict[tuple[int, int], "Catalog"], ruling: Ruling | None) -> None:
        results, changes = self._results, self._scan(spans)
        first = list(islice(changes, 1))
        if first or ruling or results.state.generation != results.state.settled:
            catalog = kept.pop((results.state.salt, results.state.generation), None)
            kept.clear()
            rulings = read_rulings(results.connection, results.tables, self._job.source)
            rulings = amend(rulings, ruling, id_text) if ruling else rulings
            catalog = self._fingerprint(chain(first, changes), catalog)
            self._publish(*self._group(catalog, rulings), ruling)
            kept[results.state.salt, results.generation] = catalog
        self._run.finish("ok")

    def _scan(self, spans: Iterable[Range]) -> Iterator[Changes]:
        for changes in self._workers.map(find_changes, spans, self._job):
            self._progress("Reading articles", changes.rows_seen, 0)
            if changes.wanted or changes.deleted:
                yield changes

    def _fingerprint(self, changes: Iterable[Changes], catalog: "Catalog | None") -> "Catalog":
        from pipeline.group.catalog import Catalog
        from pipeline.sync.tasks import read_changes

        results, run, room = self._results, self._run, KEPT_CHARACTERS
        if catalog is None or catalog.is_wasteful:
            catalog = Catalog()
            for page in results.stored(self._job.source.columns.id):
                catalog.add(page)
            catalog.restore(results.copies(), results.joins(), results.ids_after(results.state.settled))
        results.begin(run)
        for read in self._workers.map(read_changes, changes, self._job, self._workers.are_threads):
            results.store(read.stored)
            catalog.add(read.stored, read.changes.deleted)
            room -= sum(len(article.content) + 200 for article in read.articles.values())
            self._articles |= read.articles if room > 0 else {}
            run.articles_read += len(read.stored)
            run.articles_deleted += len(read.changes.deleted)
            run.not_compared += sum(row.status != Status.OK for row in read.stored)
            run.bad_dates += read.bad_dates
            self._progress("Reading articles", len(read.stored), 0)
        return catalog

    def _group(self, catalog: "Catalog", rulings: list[Ruling]) -> tuple["Outcome", "Checks"]:
        from pipeline.group.checks import Checks
        from pipeline.group.outcome import work_out
        from pipeline.judge.measures import measure_pairs
        from pipeline.judge.verdict import judge_pairs

        judge, measure = (
            partial(self._check, judge_pairs, "Checking pairs"),
            partial(self._check, measure_pairs, "Measuring links"),
        )
        checks = Checks(catalog, judge, measure)
        search = self._workers.map if self._workers.are_threads else lambda function, items: map(function, items)
        return work_out(catalog, checks, rulings, search), checks

    def _publish(self, outcome: "Outcome", checks: "Checks", ruling: Ruling | None) -> None:
        results, run = self._results, self._run
        run.pairs_checked, run.links_written, run.capped = len(checks), len(outcome.links), outcome.capped
        run.counts, measured = outcome.counts, checks.measure(outcome.links)
        with results.connection.transaction():
            results.regroup(outcome)
            for links in measured:
                results.connection.insert(results.tables["links"], links)
            results.settle(list(self._stale), outcome.counts)
            if ruling:
                save_ruling(results.connection, results.tables, ruling)
            finished = replace(run)
            finished.finish("ok")
            finished.save(results.connection, results.tables)

    def _check(self, check: Callable[..., Any], stage: str, parcels: Sequence["Parcel"]) -> Iterator[Any]:
        from pipeline.sync.tasks import check_parcel

        checked = self._workers.map(check_parcel, parcels, check, self._job, self._articles)
        for found, stale in checked:
            self._stale.update(stale)
            self._progress(stage, 1, len(parcels))
            yield found
