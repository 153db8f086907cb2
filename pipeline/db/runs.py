"""The record of passes."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from pipeline.db.connection import Connection
from pipeline.db.schema import Tables

RUNS_KEPT = 1000


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


@dataclass
class Run:
    """A row of the runs table. It has a `run_id` once it is stored, which a pass with nothing to do never is."""

    run_id: int | None = None
    started_at: datetime = field(default_factory=now)
    finished_at: datetime | None = None
    outcome: str = "running"
    articles_read: int = 0
    articles_deleted: int = 0
    not_compared: int = 0
    bad_dates: int = 0
    pairs_checked: int = 0
    links_written: int = 0
    capped: int = 0
    error: str | None = None

    def finish(self, outcome: str, error: str | None = None) -> None:
        self.finished_at, self.outcome, self.error = now(), outcome, error and error[:2000]

    def save(self, connection: Connection, tables: Tables) -> None:
        row = asdict(self)
        connection.insert(tables["runs"], list(row), [list(row.values())], list(row))
        self.run_id = self.run_id or connection.value("SELECT LAST_INSERT_ID()")
        last_stale = connection.value(f"SELECT run_id FROM {tables['runs']} ORDER BY 1 DESC LIMIT 1 OFFSET {RUNS_KEPT}")
        if last_stale:
            connection.rows(f"DELETE FROM {tables['runs']} WHERE run_id <= %s", last_stale)


def close_abandoned(connection: Connection, tables: Tables) -> None:
    """To be called with the lock, when no other pass can be running."""
    connection.rows(f"UPDATE {tables['runs']} SET outcome = 'interrupted' WHERE outcome = 'running'")


def note_check(connection: Connection, tables: Tables, due_at: datetime | None) -> None:
    """Notes that a pass succeeded, work or no work, and when a daemon will have made the next."""
    # A pass by hand leaves a daemon's promise in place, unless the daemon has already broken it.
    connection.rows(
        f"UPDATE {tables['state']} SET checked_at = UTC_TIMESTAMP(3), "
        "due_at = COALESCE(UTC_TIMESTAMP(3) + INTERVAL %s SECOND, IF(due_at > UTC_TIMESTAMP(3), due_at, NULL))",
        due_at and int((due_at - now()).total_seconds()),
    )
