"""How far the results have got, and whether all is well."""

from typing import Any

from pipeline.db.source.ranges import Range
from pipeline.db.store.reader import Reader
from pipeline.model import Status

HEALTHY = "ok"
MOST_WAITING = 100_000  # Counting stops here, to stay quick.


def read_status(reader: Reader) -> dict[str, Any]:
    connection = reader.connection
    failure, checked_at, is_overdue, writer = connection.rows(
        f"SELECT failure, checked_at, due_at < UTC_TIMESTAMP(), IS_USED_LOCK(%s) FROM {reader.table('state')}",
        reader.tables.lock_name,
    )[0]
    last_runs = connection.rows(
        f"SELECT outcome, started_at, articles_read, capped FROM {reader.table('runs')} ORDER BY run_id DESC LIMIT 1"
    )
    outcome, started_at, articles_read, capped = last_runs[0] if last_runs else (None,) * 4
    if outcome == "running" and not writer:
        outcome, failure = "interrupted", "it was interrupted"
    if failure and outcome != "running":
        health = f"the last pass failed: {failure}"
    else:
        health = "the daemon has missed a pass" if is_overdue and not writer else HEALTHY

    counts = reader.counts()
    articles, duplicates = counts.get("articles", 0), counts.get("duplicates", 0)
    skipped = {status.value: counts.get(status, 0) for status in Status if status is not Status.OK}
    return {
        "health": health,
        "source": reader.source.name,
        "articles": articles,
        "duplicates": duplicates,
        "duplicate_rate": duplicates / max(articles, 1),
        "groups": counts.get("groups", 0),
        "waiting": _waiting(reader, articles),
        "not_compared": sum(skipped.values()),
        **skipped,
        "last_checked_at": checked_at,
        "last_pass_at": started_at,
        "last_pass_outcome": outcome,
        "last_pass_read": articles_read,
        "last_pass_capped": capped,
    }


def _waiting(reader: Reader, articles: int) -> int:
    """New rows that no pass has read, and rows that a pass has read but not yet grouped."""
    connection, source, stored = reader.connection, reader.source, reader.tables.keyed
    if not source.ids_ascend(connection, articles):
        return max(source.keyed.size(connection, Range(), articles + MOST_WAITING) - articles, 0)
    sql = f"SELECT COUNT(*) FROM (SELECT 1 FROM {stored.table} WHERE generation > %s LIMIT {MOST_WAITING}) pending"
    unread = source.keyed.size(connection, Range(stored.key_from_end(connection)), MOST_WAITING)
    return min(unread + int(connection.value(sql, reader.require_results().settled)), MOST_WAITING)
