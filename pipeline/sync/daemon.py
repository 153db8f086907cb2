"""The same pass on a schedule, over the articles that are due a look."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
from apscheduler.schedulers.background import BackgroundScheduler

from pipeline.db.server.connection import Connection, Row
from pipeline.db.server.database import Database
from pipeline.db.server.messages import PASSING
from pipeline.db.source.sources import Sources
from pipeline.db.source.table import Range
from pipeline.db.store.runs import Run, expect_no_pass
from pipeline.db.store.schema import Tables
from pipeline.group.catalog import Catalog
from pipeline.kernels.arrays import Array
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import Settings
from pipeline.sync.passes import Passes
from pipeline.sync.schedule import trigger_for

RECENT_ROWS = 1000  # Shared among the tables,
FEWEST_RECENT = 25  # with at least this many of each.
SWEEP_ROWS_PER_SECOND = 2000
LONGEST_BACK_OFF = 60
GRACE_SECONDS = 120  # How late a pass may be before `status` says so.

Observer = Callable[[Run | None], None]  # Is told of each pass, with None for one that failed.

log = logging.getLogger(__name__)


class Watch:
    """Makes a daemon's passes. The first looks at everything.

    Each later one looks at the newest rows, and takes a sweep of the rest further by as many rows as time has earned.
    """

    def __init__(self, passes: Passes) -> None:
        self._passes = passes
        self._last_pass: float | None = None
        self._swept_to = self._sweeping_to = 0
        self._id_totals: dict[str, Row] = {}  # Of the tables whose new rows may be anywhere.
        self._totals_seen: dict[str, Row] = {}

    @property
    def has_succeeded(self) -> bool:
        return self._last_pass is not None

    def tick(self, next_due_in: int | None = None) -> Run:
        started = time.monotonic()
        run = self._passes.run(self._plan if self.has_succeeded else None, next_due_in=next_due_in)
        self._last_pass, self._id_totals = started, self._totals_seen
        self._swept_to = max(self._sweeping_to - run.articles_deleted, 0)  # Later articles have moved up.
        return run

    def _plan(self, connection: Connection, sources: Sources, catalog: Catalog) -> Array:
        due = np.zeros(len(catalog.by_key), bool)
        stretches = {name: due[catalog.stretch(name)] for name in sources}
        scattered = {
            name: Range() for name, own in stretches.items() if not sources[name].ids_ascend(connection, len(own))
        }
        self._totals_seen = sources.totals_of_ids(connection, scattered)
        for name, own in stretches.items():
            own[-max(RECENT_ROWS // len(sources), FEWEST_RECENT) :] = True
            own |= self._totals_seen.get(name) != self._id_totals.get(name)
        earned = int((time.monotonic() - (self._last_pass or 0)) * SWEEP_ROWS_PER_SECOND) + RECENT_ROWS
        end = self._swept_to + earned
        due[self._swept_to : end] = True
        due[: max(end - len(due), 0)] = True
        self._sweeping_to = end % len(due) if len(due) else 0
        return due


def keep_current(passes: Passes, settings: Settings, database: Database, observe: Observer) -> None:
    """Runs until interrupted. The scheduler only rings a bell, so passes cannot overlap, and signals reach them."""
    watch, bell, scheduler = Watch(passes), threading.Event(), BackgroundScheduler(timezone=UTC)
    ringing = scheduler.add_job(bell.set, trigger_for(settings), misfire_grace_time=None)
    scheduler.start()
    try:
        tables = ", ".join(source.table for source in settings.source_settings)
        log.info("Watching %s in %s, on the schedule %s.", tables, database, settings.cron or f"every {settings.every}")
        while True:
            bell.clear()
            next_due = scheduler.get_job(ringing.id).next_run_time - datetime.now(UTC)
            _tick_until_done(watch, int(next_due.total_seconds()) + GRACE_SECONDS, observe)
            while not bell.wait(1):  # A signal that lands on another thread would not end a longer wait.
                pass
    except KeyboardInterrupt:
        if watch.has_succeeded:
            with suppress(DedupError), Connection(database, patience=2) as connection:
                expect_no_pass(connection, Tables.named(connection, settings.prefix))
        log.info("Stopped.")
    finally:
        scheduler.shutdown(wait=False)


def _tick_until_done(watch: Watch, next_due_in: int, observe: Observer) -> None:
    delay = 1
    while True:
        try:
            run = watch.tick(next_due_in)
        except Exception as error:
            observe(None)
            # A fault in the set-up is reported at once. After a good pass, any fault may be a passing one.
            if not watch.has_succeeded and not (isinstance(error, DatabaseError) and error.code in PASSING):
                raise
            log.warning("%s Next try in %d s.", error, delay, exc_info=not isinstance(error, DedupError))
            time.sleep(delay)
            delay = min(2 * delay, LONGEST_BACK_OFF)
        else:
            observe(run)
            if run.run_id or delay > 1:
                log.info("%s", " ".join(run.summary()))
            return
