"""The part of a pass that has work to do: fingerprint what changed, form the groups again, and write them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import wait
from dataclasses import replace
from functools import partial

from pipeline.changes import Changes, Look
from pipeline.db.source.table import id_text
from pipeline.db.store.marks import read_marks, save_mark
from pipeline.db.store.results import Results
from pipeline.fetched import Fetched, fetch_texts
from pipeline.group.catalog import Catalog
from pipeline.group.checks import Checks, Findings, Parcel
from pipeline.group.outcome import work_out
from pipeline.group.rulings import Mark, amend
from pipeline.job import Job, Pass
from pipeline.kernels.memory import return_freed_memory
from pipeline.model import Fingerprints, Status
from pipeline.recent import RecentArticles
from pipeline.sync.tasks import judge_pairs, measure_pairs, scan_range

RANGES_PER_COMMIT = 5  # While more are being read. Any longer, and the workers would run out of tasks.
BACKLOG = 32  # Half the ranges, up to this many, are stored while the groups are formed, when a core is often free.
LARGE_PASS = 300_000  # Rows.
KEEP_ALIVE_SECONDS = 30


class Update:
    def __init__(self, work: Pass, catalog: Catalog | None) -> None:
        self.catalog = Catalog() if work.is_first else catalog
        self.generation = work.state.generation
        self._work = work
        self._results = Results(work.connection, work.tables)
        # Memory once used is seldom given back, so a pass that is known to be large keeps no texts from the start.
        self._recent = RecentArticles(is_wanted=not (work.is_first and work.expected_rows > LARGE_PASS))
        self._unstored: deque[Fingerprints] = deque()
        self._deleted: list[object] = []
        self._is_nearly_read = False

    def read(self, looks: Iterable[Look | Changes]) -> None:
        """Workers fingerprint ranges while this thread stores the ones that they have finished."""
        work, run = self._work, self._work.run
        scans = work.workers.tasks.map(scan_range, self._noting_the_end(looks), self._recent, work.job)
        for number, scan in enumerate(scans):
            work.note_read(scan.rows_seen)
            statuses = scan.fingerprints.statuses
            if not statuses and not scan.deleted:
                continue
            self._begin()
            self._unstored.append(scan.fingerprints)
            held_back = min(number // 2, BACKLOG)
            if len(self._unstored) >= held_back + RANGES_PER_COMMIT and not self._is_nearly_read:
                self._store(RANGES_PER_COMMIT)
            self._deleted += scan.deleted
            run.articles_read += len(statuses)
            run.articles_deleted += len(scan.deleted)
            run.not_compared += len(statuses) - statuses.count(Status.OK)
            run.bad_dates += scan.bad_dates
            if self.catalog and self.catalog.is_wasteful:
                self.catalog = None
            elif self.catalog:
                self.catalog.add(scan.fingerprints, scan.deleted)
        self._make_room()

    def finish(self, mark: Mark | None) -> None:
        """Another thread forms the groups while this one stores the last fingerprints. Then it writes the outcome."""
        work = self._work
        connection, tables, run = work.connection, work.tables, work.run
        if not mark and self.generation == work.state.settled:
            run.finish("ok")
            return
        marks = read_marks(connection, tables, work.job.source)
        if mark:
            marks = amend(marks, mark, id_text)
        self._begin()
        self.catalog = catalog = self.catalog or self._load_catalog()
        checks = Checks(
            catalog,
            partial(self._delegate, judge_pairs, "Checking pairs"),
            partial(self._delegate, measure_pairs, "Measuring links"),
        )
        grouping = work.workers.waiting.executor.submit(work_out, catalog, checks, marks, work.workers.local.map)
        self._store_all()
        while wait([grouping], KEEP_ALIVE_SECONDS).not_done:
            connection.rows("DO 0")  # Left idle for long, it would be dropped, and the lock with it.
        outcome = grouping.result()
        run.pairs_checked, run.links_written, run.capped = len(checks), len(outcome.links), outcome.capped
        run.counts = outcome.counts
        measured = checks.measure(outcome.links)
        with connection.transaction():
            self._results.regroup(outcome, self.generation)
            for links in measured:
                self._results.add_links(links)
            self._results.settle(list(checks.stale), outcome.counts, self.generation)
            if mark:
                save_mark(connection, tables, mark)
            finished = replace(run)
            finished.finish("ok")
            finished.save(connection, tables)
        run.finish("ok")

    def _noting_the_end(self, looks: Iterable[Look | Changes]) -> Iterator[Look | Changes]:
        """Once the last range is handed out, storing must not hold up the start of the grouping."""
        yield from looks
        self._is_nearly_read = True

    def _begin(self) -> None:
        if not self._work.run.run_id:
            self.generation += 1
            self._results.begin(self.generation)
            self._work.run.save(self._work.connection, self._work.tables)

    def _make_room(self) -> None:
        """Each stage runs in other threads, which cannot use the memory that the last one freed."""
        if self._work.run.articles_read > LARGE_PASS:
            return_freed_memory()

    def _store(self, ranges: int) -> None:
        with self._work.connection.transaction():
            for _ in range(min(ranges, len(self._unstored))):
                self._results.store(self._unstored.popleft(), self.generation)

    def _store_all(self) -> None:
        while self._unstored:
            self._store(BACKLOG // 2)

    def _load_catalog(self) -> Catalog:
        self._store_all()
        catalog, results = Catalog(), self._results
        for page in results.fingerprints(self._work.job.source.columns.id):
            catalog.add(page)
            self._work.progress("Loading fingerprints", len(page.ids), 0)
        catalog.restore(results.copies(), results.joins(), results.ids_after(self._work.state.settled))
        catalog.retire(self._deleted)
        return catalog

    def _delegate(
        self, task: Callable[[Job, Fetched], Findings], stage: str, parcels: Sequence[Parcel]
    ) -> Iterator[Findings]:
        total = sum(len(parcel.firsts) for parcel in parcels)

        def noted(results: Iterator[Findings]) -> Iterator[Findings]:
            for parcel, findings in zip(parcels, results, strict=True):
                self._work.progress(stage, len(parcel.firsts), total)
                yield findings
            self._make_room()

        self._make_room()
        workers, job = self._work.workers, self._work.job
        if self.catalog and len(self._recent) >= len(self.catalog.slots):  # No fetch will wait for the server.
            workers = workers._replace(relaying=None)
        return noted(workers.relay(partial(fetch_texts, self._recent), task, parcels, job))
