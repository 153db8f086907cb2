"""The record of passes."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta

from pipeline.db.server.connection import Connection
from pipeline.db.store.schema import Tables

RUNS_KEPT = 1000
INTERRUPTED = "it was interrupted"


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
    counts: dict[str, int] = field(default_factory=dict)  # Of the whole table. The state table keeps these.

    def summary(self) -> list[str]:
        if not self.run_id:
            return ["No article is new, edited or deleted."]
        seconds = ((self.finished_at or now()) - self.started_at).total_seconds()
        subject = "tables have" if self.counts["tables"] > 1 else "table has"
        notes = {
            "Deleted from the source: {:,}.": self.articles_deleted,
            "Not compared, being empty, no article, too large or unreadable: {:,}.": self.not_compared,
            "Zero or unreadable dates, taken as unknown: {:,}.": self.bad_dates,
            "Capped, as over 100 others share most of their wording: {:,}.": self.capped,
        }
        return [
            f"Read {_some(self.articles_read, 'article')}, checked {_some(self.pairs_checked, 'pair')} and wrote "
            f"{_some(self.links_written, 'link')} in {seconds:.1f} s.",
            *(note.format(count) for note, count in notes.items() if count),
            f"The {subject} {_some(self.counts['articles'], 'article')}, with "
            f"{_some(self.counts['duplicates'], 'duplicate')} in {_some(self.counts['groups'], 'group')}.",
        ]

    def finish(self, outcome: str, error: str | None = None) -> None:
        self.finished_at, self.outcome, self.error = now(), outcome, error and error[:2000]

    def save(self, connection: Connection, tables: Tables) -> None:
        row = asdict(self)
        del row["counts"]
        connection.save(tables["runs"], row)
        self.run_id = self.run_id or connection.value("SELECT LAST_INSERT_ID()")
        last_stale = connection.value(f"SELECT run_id FROM {tables['runs']} ORDER BY 1 DESC LIMIT 1 OFFSET {RUNS_KEPT}")
        if last_stale:
            connection.rows(f"DELETE FROM {tables['runs']} WHERE run_id <= %s", last_stale)


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def close_abandoned(connection: Connection, tables: Tables) -> None:
    """To be called with the lock, when no other pass can be running."""
    connection.rows(f"UPDATE {tables['runs']} SET outcome = 'interrupted' WHERE outcome = 'running'")


def note_success(connection: Connection, tables: Tables, run: Run, next_due_in: int | None) -> None:
    """A pass by hand leaves a daemon's next pass due, unless the daemon has already missed it."""
    connection.rows(
        f"UPDATE {tables['state']} SET checked_at = NOW(3) - INTERVAL %s MICROSECOND, failure = NULL, "
        "due_at = COALESCE(NOW(3) + INTERVAL %s SECOND, IF(due_at > NOW(3), due_at, NULL))",
        (now() - run.started_at) // timedelta(microseconds=1),
        next_due_in,
    )


def note_failure(connection: Connection, tables: Tables, run: Run) -> None:
    run.save(connection, tables)
    connection.rows(f"UPDATE {tables['state']} SET failure = %s", run.error or INTERRUPTED)


def expect_no_pass(connection: Connection, tables: Tables) -> None:
    connection.rows(f"UPDATE {tables['state']} SET due_at = NULL")
