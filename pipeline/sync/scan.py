"""Finds what has changed in the source. The server does most of the work, and no kernel is needed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline.db.server.database import Database
from pipeline.db.server.pool import borrow
from pipeline.db.source.ranges import Keyed, Range
from pipeline.db.source.table import Source
from pipeline.settings import Recipe


class Job(NamedTuple):
    """What every task is told."""

    database: Database
    source: Source
    stored: Keyed
    recipe: Recipe


class Changes(NamedTuple):
    rows_seen: int
    wanted: Range | Sequence[Any] = ()  # The rows that are new or edited.
    deleted: Sequence[Any] = ()


def find_changes(job: Job, span: Range) -> Changes:
    with borrow(job.database) as connection:
        total = job.stored.total(connection, span)
        if total[0] and total == job.source.keyed.total(connection, span):
            return Changes(total[0])
        job.source.require_distinct_ids(connection, span)
        if not total[0]:
            return Changes(0, span if job.source.keyed.size(connection, span, 1) else ())
        stored, present = job.stored.checksums(connection, span), job.source.keyed.checksums(connection, span)
    changed = [key for key, checksum in present.items() if stored.get(key) != checksum]
    return Changes(len(present) - len(changed), changed, [key for key in stored if key not in present])
