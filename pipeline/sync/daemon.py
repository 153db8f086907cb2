"""The same pass on a schedule, over the part of the table that is due a look."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.messages import PASSING
from pipeline.db.server.pool import borrow
from pipeline.db.source.ranges import RANGE_ROWS, Range
from pipeline.db.store.runs import Run, expect_no_pass
from pipeline.db.store.schema import Tables
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import Settings
from pipeline.sync.passes import Passes, everything
from pipeline.sync.scan import Job

SWEEP_ROWS_PER_SECOND = 2000
LONGEST_BACK_OFF = 60
GRACE_SECONDS = 120  # How late a pass may be before `status` says so.

log = logging.getLogger(__name__)


class Watch:
    """Makes a daemon's passes. The first looks at everything.

    Each later one looks at the newest rows, and takes a sweep of the rest further by as many rows as time has earned.
    """

    def __init__(self, batch: Passes) -> None:
        self._batch = batch
        self._ids_ascend = False
        self._last_pass: float | None = None
        self._swept_to: Any = None
        self._sweeping_to: Any = None

    @property
    def has_succeeded(self) -> bool:
        return self._last_pass is not None

    def tick(self, next_due_in: int | None = None) -> Run:
        started = time.monotonic()
        run = self._batch.run(self._plan, next_due_in=next_due_in)
        self._last_pass, self._swept_to = started, self._sweeping_to
        return run

    def _plan(self, connection: Connection, job: Job) -> Iterator[Range]:
        source, stored = job.source.keyed, job.stored
        if self._last_pass is None or (not self._ids_ascend and source.keys(connection) != stored.keys(connection)):
            spans = 0
            for span in everything(connection, job):
                spans += 1
                yield span
            self._ids_ascend = job.source.ids_ascend(connection, spans * RANGE_ROWS)
            return
        recent = stored.key_from_end(connection, RANGE_ROWS)
        yield from source.split(connection, Range(recent))
        if recent is not None:
            earned = (time.monotonic() - self._last_pass) * SWEEP_ROWS_PER_SECOND
            for span in islice(source.split(connection, Range(self._swept_to, recent)), int(earned / RANGE_ROWS) + 1):
                self._sweeping_to = None if span.high == recent else span.high
                yield span


def serve(settings: Settings, database: Database, trigger: BaseTrigger) -> None:
    """Runs until interrupted. The scheduler only rings a bell, so passes cannot overlap, and signals reach them."""
    watch, bell = Watch(Passes(settings, database)), threading.Event()
    scheduler = BackgroundScheduler(timezone=UTC)
    ringing = scheduler.add_job(bell.set, trigger, misfire_grace_time=None)
    scheduler.start()
    log.info(
        "Watching %s in %s, on the schedule %s.",
        settings.table,
        database,
        settings.cron or f"every {trigger.interval.total_seconds():g} s",
    )
    try:
        while True:
            bell.clear()
            next_due = scheduler.get_job(ringing.id).next_run_time - datetime.now(UTC)
            _tick_until_done(watch, int(next_due.total_seconds()) + GRACE_SECONDS)
            bell.wait()
    except KeyboardInterrupt:
        if watch.has_succeeded:
            with suppress(DedupError), borrow(database) as connection:
                expect_no_pass(connection, Tables.named(connection, settings.prefix))
        log.info("Stopped.")
    finally:
        scheduler.shutdown(wait=False)


def _tick_until_done(watch: Watch, next_due_in: int) -> None:
    delay = 1
    while True:
        try:
            run = watch.tick(next_due_in)
        except Exception as error:
            # A fault in the set-up is reported at once. After a good pass, any fault may be a passing one.
            if not watch.has_succeeded and not (isinstance(error, DatabaseError) and error.code in PASSING):
                raise
            log.warning("%s Next try in %d s.", error, delay, exc_info=not isinstance(error, DedupError))
            time.sleep(delay)
            delay = min(2 * delay, LONGEST_BACK_OFF)
        else:
            if run.run_id or delay > 1:
                log.info("%s", " ".join(run.summary()))
            return
