"""The jobs that workers do, whether threads or other machines. Each reads from MySQL what it was not given."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from pipeline.changes import Changes, Look, fetch_changes
from pipeline.cleaned import clean_page
from pipeline.fetched import Fetched, pages_of
from pipeline.group.checks import Findings
from pipeline.job import Job
from pipeline.judge.measures import measure
from pipeline.judge.verdict import EXCERPT, Pairs, judge
from pipeline.model import Fingerprints
from pipeline.recent import RecentArticles
from pipeline.text.fingerprint import fingerprint
from pipeline.text.lexicon import Lexicon, load_lexicon
from pipeline.text.texts import Texts


class Scan(NamedTuple):
    rows_seen: int
    fingerprints: Fingerprints
    deleted: Sequence[Any]
    bad_dates: int


def scan_range(recent: RecentArticles, job: Job, found: Look | Changes) -> Scan:
    """Fingerprints the rows in a range that are new or edited, and lists those that are gone."""
    changes = fetch_changes(job, found) if isinstance(found, Look) else found
    parts, bad_dates = [], 0
    for page in chain(changes.pages, pages_of(job, changes.unread)):
        articles, faults, useless_dates = clean_page(page)
        recent.keep(articles)
        statuses, simhashes, sketches = fingerprint(articles.bodies, faults, _lexicon(job))
        parts.append(
            Fingerprints(page.ids, page.sort_keys, statuses, simhashes, articles.published, page.checksums, sketches)
        )
        bad_dates += useless_dates
    return Scan(changes.rows_seen, Fingerprints.join(parts), changes.deleted, bad_dates)


def judge_pairs(job: Job, fetched: Fetched) -> Findings:
    _, bodies, titles, published = fetched.articles
    texts = Texts.from_cleaned(bodies, titles, published)
    pairs = Pairs(texts, fetched.firsts, fetched.seconds, thorough=False)
    kinds, scores = judge(pairs, job.recipe.threshold)
    turned = (kinds == EXCERPT) & (pairs.facts.shorter == fetched.seconds)
    columns = {"kind": kinds, "score": scores, "coverage": pairs.coverage, "second_is_excerpt": turned}
    return Findings(columns, fetched.stale)


def measure_pairs(job: Job, fetched: Fetched) -> Findings:
    measures = measure(fetched.articles.bodies, fetched.firsts, fetched.seconds, _lexicon(job), job.recipe.keywords)
    return Findings(measures, fetched.stale)


def _lexicon(job: Job) -> Lexicon:
    return load_lexicon(job.recipe.user_dictionary, job.recipe.stop_words)
