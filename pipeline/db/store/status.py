"""How far the results have got, and whether they are being kept current."""

from datetime import timedelta
from typing import Any

from pipeline.db.server.connection import Connection
from pipeline.db.source.table import Range, Source
from pipeline.db.store.lock import lock_name
from pipeline.db.store.reader import Reader
from pipeline.db.store.runs import INTERRUPTED
from pipeline.db.store.state import StoredSource
from pipeline.model import DatabaseError, DedupError, Status

HEALTHY = "ok"
MOST_WAITING = 100_000  # Counting stops here, to stay quick.
USUAL_MAX_AGE = 86_400 + 3600  # A day, and an hour's grace for a daily pass.


def read_status(reader: Reader, max_age: float | None = None) -> dict[str, Any]:
    """`max_age` is how many seconds a change may wait for a pass."""
    connection, state = reader.connection, reader.require_results()
    [(failure, checked_at, due_at, now, writer)] = connection.rows(
        f"SELECT failure, checked_at, due_at, NOW(3), IS_USED_LOCK(%s) FROM {reader.table('state')}",
        lock_name(reader.tables),
    )
    last_runs = connection.rows(
        f"SELECT outcome, started_at, articles_read, capped FROM {reader.table('runs')} ORDER BY run_id DESC LIMIT 1"
    )
    outcome, started_at, articles_read, capped = last_runs[0] if last_runs else (None,) * 4
    if outcome == "running" and not writer:
        outcome, failure = "interrupted", INTERRUPTED
    age = (now - (checked_at or started_at or now)).total_seconds()
    is_stale = age > max_age if max_age else age > USUAL_MAX_AGE and not (due_at and due_at > now)

    waiting = 0
    if _is_read_only(reader):
        health = "the server is read-only, so no pass can write"
    elif failure and not (failure == INTERRUPTED and outcome == "running"):
        health = f"the last pass failed: {failure}"
    elif due_at and due_at < now and not writer:
        health = "the daemon has missed a pass"
    else:
        health = HEALTHY
    try:
        tables = [(source, state.sources.get(name)) for name, source in reader.present_sources().items()]
        waiting = min(sum(_waiting(connection, *table) for table in tables), MOST_WAITING)
        has_lost_a_table = not state.sources.keys() <= {source.name for source, _ in tables}
        if (
            health == HEALTHY
            and is_stale
            and (waiting or has_lost_a_table or any(_has_changed(connection, *table) for table in tables))
        ):
            health = (
                f"changes are waiting, and no pass has succeeded for {timedelta(seconds=round(age))}: "
                "check that the daemon or the cron job is running, and that its account may write"
            )
    except DedupError as error:
        health = f"the articles cannot be read: {error}" if health == HEALTHY else health

    articles, duplicates = state.counts.get("articles", 0), state.counts.get("duplicates", 0)
    skipped = {status.value: state.counts.get(status, 0) for status in Status if status is not Status.OK}
    return {
        "health": health,
        "source": ", ".join(name if "." in name else f"{connection.database.name}.{name}" for name in state.sources),
        "articles": articles,
        "duplicates": duplicates,
        "duplicate_rate": duplicates / max(articles, 1),
        "groups": state.counts.get("groups", 0),
        "waiting": waiting,
        "longest_wait_seconds": round(age) if waiting else 0,
        "not_compared": sum(skipped.values()),
        **skipped,
        "last_checked_at": checked_at,
        "last_pass_at": started_at,
        "last_pass_outcome": outcome,
        "last_pass_read": articles_read,
        "last_pass_capped": capped,
    }


def _is_read_only(reader: Reader) -> bool:
    """`read_only` does not stop an administrator, so a write that changes nothing is tried as well."""
    [settings] = reader.connection.rows("SELECT @@read_only, @@innodb_read_only")
    if set(settings) <= {0, "OFF"}:
        return False
    try:
        with Connection(reader.connection.database) as writer:
            writer.rows(f"UPDATE {reader.tables['state']} SET id = id WHERE id = 0")
    except DatabaseError:
        return True
    return False


def _waiting(connection: Connection, source: Source, stored: StoredSource | None) -> int:
    """New rows that no pass has published."""
    known = stored.articles if stored else 0
    if stored and stored.last_id is not None and source.ids_ascend(connection, known):
        return source.count(connection, Range(source.parse_id(stored.last_id).id), MOST_WAITING)
    return max(source.count(connection, Range(), known + MOST_WAITING) - known, 0)


def _has_changed(connection: Connection, source: Source, stored: StoredSource | None) -> bool:
    """It reads the whole table, so it is asked only once the results are old."""
    count, total = source.total(connection, Range())
    return bool(count != stored.articles or stored.total not in (total, None) if stored else count)
