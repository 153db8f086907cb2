"""The jobs that workers do, whether threads or other machines. Each reads what it needs from MySQL itself."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from pipeline.article import Article, Fingerprints
from pipeline.batching import batches_by_size
from pipeline.dates import microseconds
from pipeline.db.pages import Page
from pipeline.db.pool import borrow
from pipeline.db.source import PAGE_BYTES
from pipeline.job import Job, Look
from pipeline.match.checks import LINK, Findings, Parcel
from pipeline.match.measures import measure
from pipeline.match.texts import Texts
from pipeline.match.verdict import DIFFERENT, EXCERPT, Pairs, judge
from pipeline.text.fingerprint import fingerprint
from pipeline.text.lexicon import Lexicon, load_lexicon


class Changes(NamedTuple):
    rows_seen: int
    fingerprints: Fingerprints
    deleted: list[Any]
    bad_dates: int


def scan_range(job: Job, look: Look) -> Changes:
    """Fingerprints the rows in a range that are new or edited, and lists those that are gone."""
    source, span = job.source, look.span
    with borrow(job.database) as connection:
        source.require_distinct_ids(connection, span)
        if look.is_new:
            fingerprints, bad_dates = _fingerprint(job, source.pages_within(connection, span, look.bundle))
            return Changes(len(fingerprints.ids), fingerprints, [], bad_dates)
        stored, present = job.stored.checksums(connection, span), source.keyed.checksums(connection, span)
        changed = [key for key, checksum in present.items() if stored.get(key) != checksum]
        is_whole = len(changed) == len(present)
        pages = source.pages_within(connection, span) if is_whole else source.pages_of(connection, changed)
        fingerprints, bad_dates = _fingerprint(job, pages)
        return Changes(len(present), fingerprints, [key for key in stored if key not in present], bad_dates)


def check_pairs(job: Job, parcel: Parcel) -> Findings:
    """Judges pairs on their texts as they now stand, and measures those that match."""
    expected = dict(zip(parcel.ids, parcel.checksums, strict=True))
    recent = job.recent.find(parcel.ids)
    rows_by_id = {key: row for row, key in enumerate(recent, 1)}
    stale: list[Any] = []

    def articles(pages: Iterable[Page]) -> Iterator[list[Article]]:
        yield [Article("")]  # Row 0 stands in for any article that has just been deleted.
        yield from batches_by_size(recent.values(), lambda article: len(article.content), PAGE_BYTES)
        for page in pages:
            rows_by_id.update({key: row for row, key in enumerate(page.ids, len(rows_by_id) + 1)})
            stale.extend(key for key, found in zip(page.ids, page.checksums, strict=True) if found != expected.get(key))
            yield page.articles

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
    for name, values in measure(texts, laters[kept], earliers[kept], _lexicon(job), job.recipe.keywords).items():
        links[name] = values
    return Findings(kinds, links, stale + [key for key in parcel.ids if key not in rows_by_id])


def _fingerprint(job: Job, pages: Iterable[Page]) -> tuple[Fingerprints, int]:
    parts, bad_dates = [], 0
    for page in pages:
        job.recent.keep(page.ids, page.articles)
        contents = [article.content for article in page.articles]
        statuses, simhashes, sketches = fingerprint(contents, page.faults, _lexicon(job))
        published = [microseconds(article.published_at) for article in page.articles]
        parts.append(Fingerprints(page.ids, page.sort_keys, statuses, simhashes, published, page.checksums, sketches))
        bad_dates += page.bad_dates
    return Fingerprints.join(parts), bad_dates


def _lexicon(job: Job) -> Lexicon:
    return load_lexicon(job.recipe.user_dictionary, job.recipe.stop_words)
