"""The work that is handed out, to threads or to other machines. Each task reads from MySQL what it was not given."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pipeline.db.server.pool import borrow
from pipeline.group.checks import Parcel
from pipeline.model import Article, Status, Stored
from pipeline.sync.scan import Changes, Job
from pipeline.text.dates import microseconds
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint


class Read(NamedTuple):
    changes: Changes
    stored: list[Stored]
    articles: dict[Any, Article]
    bad_dates: int


def read_changes(job: Job, keeps_articles: bool, changes: Changes) -> Read:
    kept: dict[Any, Article] = {}
    stored, bad_dates = [], 0
    with borrow(job.database) as connection:
        for rows in job.source.pages(connection, changes.wanted):
            articles = [extract(row.article) for row in rows]
            statuses, simhashes, sketches, _ = fingerprint(articles, job.recipe)
            for at, (row, simhash) in enumerate(zip(rows, simhashes.tolist(), strict=True)):
                status, sketch = Status.TOO_LARGE if row.is_too_large else statuses[at], sketches.row(at).tobytes()
                simhash, published = simhash if status is Status.OK else None, microseconds(row.article.published_at)
                stored.append(Stored(row.id, row.sort_key, status.value, simhash, published, row.checksum, sketch))
            kept |= dict(zip((row.id for row in rows), articles, strict=True)) if keeps_articles else {}
            bad_dates += sum(row.has_bad_date for row in rows)
    return Read(changes, stored, kept, bad_dates)


def check_parcel(
    check: Callable[..., Any], job: Job, kept: dict[Any, Article], parcel: Parcel
) -> tuple[Any, list[Any]]:
    """What `check` finds of the pairs; and the ids whose rows have changed since they were fingerprinted."""
    rows = {}
    if missing := [key for key in parcel.ids if key not in kept]:
        with borrow(job.database) as connection:
            rows = job.source.rows(connection, missing)
    checksums = dict(zip(parcel.ids, np.asarray(parcel.checksums).tolist(), strict=True))
    stale = [key for key in missing if key not in rows or rows[key].checksum != checksums[key]]
    articles = [kept.get(key) or (extract(rows[key].article) if key in rows else Article("")) for key in parcel.ids]
    return check(articles, parcel.firsts, parcel.seconds, job.recipe), stale
