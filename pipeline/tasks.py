"""The jobs that workers do, whether threads or other machines. Each reads what it needs from MySQL itself."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pipeline.arrays import Ragged
from pipeline.article import Fingerprints
from pipeline.dates import microseconds
from pipeline.db.pages import Page
from pipeline.db.pool import borrow
from pipeline.fetched import Fetched
from pipeline.job import Job, Look
from pipeline.match.checks import Findings, Parcel
from pipeline.match.measures import measure
from pipeline.match.texts import Texts
from pipeline.match.verdict import EXCERPT, Pairs, judge
from pipeline.text.clean import clean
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


def judge_pairs(job: Job, parcel: Parcel) -> Findings:
    fetched = Fetched(job, parcel)
    pairs = Pairs(Texts.prepare(fetched), *fetched.pairs, thorough=False)
    kinds, scores = judge(pairs, job.recipe.threshold)
    turned = (kinds == EXCERPT) & (pairs.facts.shorter == fetched.pairs[1])
    columns = {"kind": kinds, "score": scores, "coverage": pairs.coverage, "second_is_excerpt": turned}
    return Findings(columns, fetched.stale)


def measure_pairs(job: Job, parcel: Parcel) -> Findings:
    fetched = Fetched(job, parcel)
    cleaned = Ragged.join([clean([article.content for article in page]) for page in fetched])
    return Findings(measure(cleaned, *fetched.pairs, _lexicon(job), job.recipe.keywords), fetched.stale)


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
