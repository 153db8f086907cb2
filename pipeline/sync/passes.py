"""What surrounds every pass, whoever asks for it: the lock, the tables, the catalog, and the record of a failure."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.pool import borrow
from pipeline.db.source.sources import Sources, covers, describe, match_tables
from pipeline.db.source.table import Source
from pipeline.db.store.journal import Journal, MissingEntriesError
from pipeline.db.store.lock import take_turn
from pipeline.db.store.preparing import Prepared, Wanted, prepare
from pipeline.db.store.results import is_intact
from pipeline.db.store.runs import Run, close_abandoned, note_failure, note_success
from pipeline.db.store.schema import Tables
from pipeline.db.store.state import read_state
from pipeline.group.catalog import Catalog
from pipeline.kernels.arrays import Array
from pipeline.model import Article, DedupError, Ruling, without_passwords
from pipeline.settings import Recipe, Settings
from pipeline.sync.following import follow_journal
from pipeline.sync.job import Job
from pipeline.sync.method import method
from pipeline.sync.one_pass import Pass, Progress
from pipeline.sync.workers import start_workers

# Flags the articles to compare with their rows, by their places in the catalog's `by_key`.
Plan = Callable[[Connection, Sources, Catalog], Array]

DESCRIBED_SECONDS = 300  # A pass that does not look at everything trusts a table's description for this long.
SPARE_SLOTS, SPARE_ENTRIES = 20_000, 5000

log = logging.getLogger(__name__)


class Passes:
    """Threads may share one. It keeps the catalog from one pass to the next."""

    def __init__(self, settings: Settings, database: Database, progress: Progress = lambda *_: None) -> None:
        self._settings, self._database, self._progress = settings, database, progress
        self._recipe = Recipe.of(settings)
        self._turn = threading.Lock()
        self._catalog: Catalog | None = None
        self._described: dict[str, Source] = {}
        self._described_at = 0.0
        self._unrecorded: Run | None = None

    def run(
        self,
        plan: Plan | None = None,
        *,
        rebuild: bool = False,
        ruling: Ruling | None = None,
        next_due_in: int | None = None,
    ) -> Run:
        """With no plan, it looks at everything. A pass for a ruling keeps to the settings that the results have."""
        run = Run()
        with self._turn, self._recording_failure(run, is_excused=bool(ruling)), ExitStack() as stack:
            writer = stack.enter_context(Connection(self._database))
            tables = Tables.named(writer, self._settings.prefix)
            stack.enter_context(take_turn(writer, tables))
            reader = stack.enter_context(borrow(self._database))
            workers = stack.enter_context(start_workers(self._settings))
            self._record_failure(writer)

            wanted = self._wanted(reader, tables, is_thorough=not plan, as_stored=bool(ruling))
            if workers.share_memory and not self._catalog and not tables.existing(reader):
                workers.submit(_load_kernels, wanted.recipe)  # While the server makes the tables.
            prepared = prepare(writer, tables, wanted, may_change=rebuild)
            close_abandoned(writer, tables)
            kept, self._catalog = self._catalog, None
            catalog = None if rebuild else _follow(reader, tables, prepared, kept, is_thorough=not plan)
            if not catalog or (not ruling and _is_wasteful(catalog, prepared)):
                catalog = Catalog(secrets.randbits(62), prepared.stored.last_entry)

            due = plan(reader, wanted.sources, catalog) if plan else np.ones(len(catalog.by_key), bool)
            job = Job(self._database, wanted.sources, wanted.recipe)
            Pass(writer, reader, tables, prepared, catalog, job, workers, run, self._progress).make(due, ruling)
            self._catalog = catalog
            if not ruling:
                note_success(writer, tables, run, next_due_in)
        run.finish("ok")
        return run

    def _wanted(self, connection: Connection, tables: Tables, *, is_thorough: bool, as_stored: bool) -> Wanted:
        patterns, recipe = self._settings.source_settings, self._recipe
        stored = read_state(connection, tables, tables.existing(connection)) if as_stored else None
        if stored and stored.sources:
            patterns = list({source.given: None for source in stored.sources.values()})
            recipe = recipe._replace(**stored.adopted(self._settings))
        matched = match_tables(connection, patterns)
        if stored and stored.sources:
            matched = {name: source.given for name, source in stored.sources.items() if name in matched}
        if is_thorough or time.monotonic() > self._described_at + DESCRIBED_SECONDS:
            self._described, self._described_at = {}, time.monotonic()
        sources = describe(connection, matched, self._described)
        self._described = dict(sources)
        for source in sources.values() if is_thorough else ():
            if keyless := source.count_keyless(connection):
                log.warning("Rows of %s that have no id, so no result can name them: %d.", source.name, keyless)
        return Wanted(patterns, matched, sources, recipe, method())

    @contextmanager
    def _recording_failure(self, run: Run, *, is_excused: bool) -> Iterator[None]:
        """A pass that was stopped, or a ruling that was refused, is no failure unless it had begun to work."""
        try:
            yield
        except BaseException as error:
            self._described, was_stopped = {}, isinstance(error, KeyboardInterrupt)
            if run.outcome != "ok" and (run.run_id or not (was_stopped or is_excused)):
                run.finish("interrupted" if was_stopped else "failed", without_passwords(str(error)) or None)
                self._unrecorded = run
                with suppress(DedupError), Connection(self._database) as writer:
                    self._record_failure(writer)
            raise

    def _record_failure(self, writer: Connection) -> None:
        """Now or when the server is back, provided that the results are those of these settings' tables."""
        if self._unrecorded:
            tables, patterns = Tables.named(writer, self._settings.prefix), self._settings.source_settings
            state = read_state(writer, tables, existing) if "runs" in (existing := tables.existing(writer)) else None
            if state and all(
                any(covers(writer, pattern.table, name) for pattern in patterns) for name in state.sources
            ):
                note_failure(writer, tables, self._unrecorded)
            self._unrecorded = None


def _load_kernels(recipe: Recipe) -> None:
    from pipeline.text.fingerprint import fingerprint

    fingerprint([Article("")], recipe)


def _follow(
    connection: Connection, tables: Tables, prepared: Prepared, kept: Catalog | None, *, is_thorough: bool
) -> Catalog | None:
    """The catalog as the last pass left it, unless everything must be worked out afresh."""
    state = prepared.stored
    if prepared.needs_rebuild:
        if state.counts:
            log.info("The method or the tables have changed, so every article is judged again.")
        return None
    try:
        if not is_thorough or is_intact(connection, tables, state.counts):
            return follow_journal(Journal(connection, tables["journal"]), state, kept)
    except MissingEntriesError:
        pass
    log.warning("The tables %s were changed by something else, so every article is judged again.", tables)
    return None


def _is_wasteful(catalog: Catalog, prepared: Prepared) -> bool:
    """Retired slots and small entries pile up in the journal. Starting afresh this seldom costs each pass little."""
    present, entries = len(catalog.by_key), catalog.last_entry - prepared.stored.base_entry
    return len(catalog.ids) > 2 * present + SPARE_SLOTS or entries > present / 25 + SPARE_ENTRIES
