"""The jobs that workers do, whether threads or other machines. Each reads what it needs from MySQL itself."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pipeline.article import Article, Fingerprint, Status
from pipeline.batching import batches_by_size
from pipeline.dates import microseconds
from pipeline.db.database import Database
from pipeline.db.pool import borrow
from pipeline.db.ranges import Keyed, Range
from pipeline.db.source import PAGE_BYTES, Source, SourceRow
from pipeline.match.checks import LINK, Findings, Parcel
from pipeline.match.measures import measure
from pipeline.match.texts import Texts
from pipeline.match.verdict import DIFFERENT, EXCERPT, Pairs, judge
from pipeline.recent import RecentArticles
from pipeline.recipe import Recipe
from pipeline.text.fingerprint import fingerprint
from pipeline.text.lexicon import Lexicon, load_lexicon


class Job(NamedTuple):
    database: Database
    source: Source
    stored: Keyed
    recipe: Recipe
    recent: RecentArticles

    @property
    def lexicon(self) -> Lexicon:
        return load_lexicon(self.recipe.user_dictionary, self.recipe.stop_words)


class Changes(NamedTuple):
    rows_seen: int
    fingerprints: list[Fingerprint]
    deleted: list[Any]
    bad_dates: int


def count_unchanged(job: Job, span: Range) -> tuple[Range, int]:
    """The range, with its number of rows if they are all as stored, or else 0. The server does the work."""
    with borrow(job.database) as connection:
        stored = job.stored.total(connection, span)
        return span, stored[0] if stored[0] and stored == job.source.keyed.total(connection, span) else 0


def scan_range(job: Job, span: Range) -> Changes:
    """Fingerprints the rows in a range that are new or edited, and lists those that are gone."""
    source = job.source
    with borrow(job.database) as connection:
        source.require_distinct_ids(connection, span)
        stored = job.stored.checksums(connection, span)
        if not stored:
            fingerprints, bad_dates = _fingerprint(job, source.pages_within(connection, span))
            return Changes(len(fingerprints), fingerprints, [], bad_dates)
        present = source.keyed.checksums(connection, span)
        changed = [key for key, checksum in present.items() if stored.get(key) != checksum]
        fingerprints, bad_dates = _fingerprint(job, source.pages_of(connection, changed))
        return Changes(len(present), fingerprints, [key for key in stored if key not in present], bad_dates)


def check_pairs(job: Job, parcel: Parcel) -> Findings:
    """Judges pairs on their texts as they now stand, and measures those that match."""
    expected = dict(zip(parcel.ids, parcel.checksums, strict=True))
    recent = job.recent.find(parcel.ids)
    rows_by_id = {key: row for row, key in enumerate(recent, 1)}
    stale: list[Any] = []

    def articles(pages: Iterable[list[SourceRow]]) -> Iterator[list[Article]]:
        yield [Article("")]  # Row 0 stands in for any article that has just been deleted.
        yield from batches_by_size(recent.values(), lambda article: len(article.content), PAGE_BYTES)
        for page in pages:
            rows_by_id.update({row.id: number for number, row in enumerate(page, len(rows_by_id) + 1)})
            stale.extend(row.id for row in page if row.checksum != expected.get(row.id))
            yield [row.article for row in page]

    with borrow(job.database) as connection:
        texts = Texts.prepare(
            articles(job.source.pages_of(connection, [key for key in parcel.ids if key not in recent]))
        )
    rows = np.array([rows_by_id.get(key, 0) for key in parcel.ids])
    laters, earliers = rows[parcel.laters], rows[parcel.earliers]
    pairs = Pairs(texts, laters, earliers, thorough=False)
    kinds, scores = judge(pairs, job.recipe.threshold)

    kept = np.flatnonzero((kinds != DIFFERENT) | parcel.measure_all)
    turned = (kinds == EXCERPT) & (pairs.facts.shorter == earliers) & (not parcel.measure_all)
    links = np.empty(len(kept), LINK)
    links["copy"], links["original"] = np.where(
        turned, [parcel.earliers, parcel.laters], [parcel.laters, parcel.earliers]
    )[:, kept]
    links["kind"], links["score"], links["coverage"] = kinds[kept], scores[kept], pairs.coverage[kept]
    for name, values in measure(texts, laters[kept], earliers[kept], job.lexicon, job.recipe.keywords).items():
        links[name] = values
    return Findings(kinds, links, stale + [key for key in parcel.ids if key not in rows_by_id])


def _fingerprint(job: Job, pages: Iterable[list[SourceRow]]) -> tuple[list[Fingerprint], int]:
    fingerprints, bad_dates = [], 0
    for page in pages:
        job.recent.keep({row.id: row.article for row in page if row.status is Status.OK})
        computed = fingerprint([row.article.content if row.status is Status.OK else "" for row in page], job.lexicon)
        for row, (status, simhash, sketch) in zip(page, computed, strict=True):
            status = status if row.status is Status.OK else row.status
            published = microseconds(row.article.published_at)
            fingerprints.append(
                Fingerprint(row.id, row.sort_key, status.value, simhash, published, row.checksum, sketch)
            )
            bad_dates += row.has_bad_date
    return fingerprints, bad_dates
