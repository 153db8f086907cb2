"""Everything that there is to say about two articles."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipeline.judge import figures, overlap, timing, titles, words
from pipeline.judge.kinds import LINKS
from pipeline.judge.measures import MEASURES, measure_pairs
from pipeline.judge.pairs import Pairs
from pipeline.judge.passages import Passage, passages
from pipeline.judge.reasons import Reason, wording
from pipeline.judge.verdict import judge, main_cause
from pipeline.model import KINDS, MOST_BYTES, MOST_TOKENS, Article, DedupError, Kind, Status
from pipeline.settings import Recipe, Settings, checked
from pipeline.text.dates import parse_date
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint
from pipeline.text.lexicon import load_lexicon
from pipeline.text.texts import Texts
from pipeline.text.wording import Wording

NO_ARTICLE = wording(
    "no_article",
    "These are not compared: one is no article, but a wall, an error page, a stub or unreadable text.",
    "两篇不作比对：其中一篇不是文章，而是登录提示、错误页、占位文字或乱码。",
)


@dataclass(frozen=True)
class Comparison:
    kind: str  # exact, near, truncated, excerpt or different.
    score: float
    reasons: list[str]  # `why`, in English.
    excerpt: str | None  # Which of the two, "a" or "b", is the part, if the kind is truncated or excerpt.
    coverage: float
    hamming: int
    euclidean: float
    manhattan: float
    pearson: float
    cosine: float
    tanimoto: float
    jaccard: float
    lcs: float
    edit: float
    levenshtein: float
    why: list[Reason] = field(repr=False)  # A sentence on what the two are to each other, then the facts behind it.
    keywords: list[dict[str, float]] = field(repr=False)  # Of a, then of b.
    passages: list[list[Passage]] = field(repr=False)

    @property
    def measures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("coverage", *MEASURES)}


def compare(a: str | Article, b: str | Article, **settings: Any) -> Comparison:
    """The verdict and every measure. Takes the settings `threshold`, `keywords`, `user_dictionary` and `stop_words`."""
    return compare_with(Recipe.of(Settings(**checked(settings))), a, b)


def compare_with(recipe: Recipe, a: str | Article, b: str | Article) -> Comparison:
    articles = [accept(a), accept(b)]
    texts, first, second = Texts.prepare(articles), np.array([0]), np.array([1])
    pair = Pairs.of(texts, first, second, recipe)
    coverage, shorter = overlap.overlap(pair).coverage.item(), pair.shorter.item()
    number, score, _, has_part = judge(pair).item()
    kind = KINDS[number]
    why = _why(pair, kind)
    if kind is not Kind.DIFFERENT and set(fingerprint(articles, recipe).statuses) != {Status.OK}:  # As in a pass.
        kind, score, has_part, why = Kind.DIFFERENT, 0.0, False, [NO_ARTICLE(), *why[1:]]
    terms = Wording(texts.cleaned, load_lexicon(recipe.user_dictionary, recipe.stop_words))
    measures = measure_pairs(articles, first, second, recipe)
    return Comparison(
        kind=kind.value,
        score=score,
        reasons=[reason.say() for reason in why],
        why=why,
        excerpt="ab"[shorter] if has_part else None,
        coverage=coverage,
        keywords=[terms.keywords(row, recipe.keywords) for row in (0, 1)],
        passages=passages([article.content for article in articles], texts, shorter),
        **{name: values.item() for name, values in measures.items()},
    )


def _why(pair: Pairs, kind: Kind) -> list[Reason]:
    if overlap.no_text(pair)[0]:
        return [main_cause(pair)]
    remarks = [reason for topic in (overlap, figures, words, titles, timing) for reason in topic.remarks(pair)]
    return [main_cause(pair) if kind is Kind.DIFFERENT else LINKS[kind](), *remarks]


def accept(given: str | Article) -> Article:
    """The extracted form of an article that a user gives, if it is within the limits."""
    article = Article(given) if isinstance(given, str) else given
    if not isinstance(article, Article):
        raise TypeError(f"Give a str or a pipeline.Article, not {type(given).__name__}.")
    published = article.published_at and parse_date(str(article.published_at))
    if len(article.content or "") <= MOST_BYTES:
        content, title, _, url, site = article
        article = extract(Article(content or "", title or "", published or None, url or "", site or ""))
        if len(article.content) <= MOST_TOKENS or len(Texts.prepare([article]).tokens.values) <= MOST_TOKENS:
            return article
    raise DedupError(
        f"A text is too large: the limits are {MOST_BYTES >> 20} MiB with its markup, and {MOST_TOKENS:,} words or "
        "Chinese characters. Give one article at a time."
    )
