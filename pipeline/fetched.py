"""The texts of a parcel of pairs, from memory if the pass has just read them, or else from MySQL."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.arrays import Array, Ragged
from pipeline.article import Article
from pipeline.batching import batches_by_size
from pipeline.db.pages import Page
from pipeline.db.pool import borrow
from pipeline.db.source import PAGE_BYTES
from pipeline.job import Job
from pipeline.match.checks import Parcel
from pipeline.text.clean import clean


class Fetched(NamedTuple):
    cleaned: Ragged
    headers: list[Article]  # The titles and dates. Markup may be large, so none is kept.
    firsts: Array  # The parcel's pairs, as rows of those two.
    seconds: Array
    stale: list[Any]


def fetch_texts(job: Job, parcel: Parcel) -> Fetched:
    """The articles as they now stand."""
    bodies, headers = [clean([""])], [Article("")]  # Row 0 stands in for any article that has just been deleted.

    def take(articles: list[Article]) -> None:
        bodies.append(clean([content for content, _, _ in articles]))
        headers.extend(Article("", title, published_at) for _, title, published_at in articles)

    recent = job.recent.find(parcel.ids)
    rows_by_id = {key: row for row, key in enumerate(recent, 1)}
    for articles in batches_by_size(recent.values(), lambda article: len(article.content), PAGE_BYTES):
        take(articles)
    expected = {key: checksum for key, checksum in zip(parcel.ids, parcel.checksums, strict=True) if key not in recent}
    found: dict[Any, int] = {}
    for page in pages_of(job, list(expected)):
        rows_by_id.update({key: row for row, key in enumerate(page.ids, len(headers))})
        take(page.articles)
        found.update(zip(page.ids, page.checksums, strict=True))
    rows = np.array([rows_by_id.get(key, 0) for key in parcel.ids])
    stale = [key for key in expected.keys() | found.keys() if expected.get(key) != found.get(key)]
    return Fetched(Ragged.join(bodies), headers, rows[parcel.firsts], rows[parcel.seconds], stale)


def pages_of(job: Job, ids: Sequence[Any]) -> Iterator[Page]:
    if ids:
        with borrow(job.database) as connection:
            yield from job.source.pages_of(connection, ids)
