"""Everything that there is to say about two articles."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipeline.article import MOST_BYTES, MOST_TITLE, MOST_TOKENS, Article
from pipeline.dates import parse_date
from pipeline.errors import DedupError
from pipeline.match.measures import MEASURES, measure
from pipeline.match.passages import Passage, passages
from pipeline.match.reasons import reasons
from pipeline.match.texts import Texts
from pipeline.match.verdict import EXCERPT, KINDS, Pairs, judge
from pipeline.recipe import Recipe
from pipeline.settings import Settings, checked
from pipeline.text.lexicon import load_lexicon
from pipeline.text.wording import Wording


@dataclass(frozen=True)
class Comparison:
    kind: str  # exact, near, excerpt or different.
    score: float
    reasons: list[str]
    excerpt: str | None  # Which of the two, "a" or "b", is an excerpt of the other.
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
    keywords: list[dict[str, float]] = field(repr=False)  # Of a, then of b.
    passages: list[list[Passage]] = field(repr=False)

    @property
    def measures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("coverage", *MEASURES)}


def compare(a: str | Article, b: str | Article, **settings: Any) -> Comparison:
    """The verdict and every measure. Takes the settings `threshold`, `keywords`, `user_dictionary` and `stop_words`."""
    return compare_with(Recipe.of(Settings(**checked(settings))), a, b)


def compare_with(recipe: Recipe, a: str | Article, b: str | Article) -> Comparison:
    articles = [as_article(a), as_article(b)]
    texts, first, second = prepare_within_limits(articles), np.array([0]), np.array([1])
    pairs = Pairs(texts, first, second)
    (kind,), (score,) = judge(pairs, recipe.threshold)
    lexicon, shorter = load_lexicon(recipe.user_dictionary, recipe.stop_words), int(pairs.facts.shorter[0])
    wording = Wording(texts.cleaned, lexicon)
    measures = measure(texts.cleaned, first, second, lexicon, recipe.keywords)
    return Comparison(
        kind=KINDS[kind],
        score=float(score),
        reasons=reasons(pairs),
        excerpt="ab"[shorter] if kind == EXCERPT else None,
        coverage=float(pairs.coverage[0]),
        keywords=[wording.keywords(row, recipe.keywords) for row in (0, 1)],
        passages=passages([article.content for article in articles], texts, shorter),
        **{name: values.item() for name, values in measures.items()},
    )


def as_article(given: str | Article) -> Article:
    article = Article(given) if isinstance(given, str) else given
    if not isinstance(article, Article):
        raise TypeError(f"Give a str or a pipeline.Article, not {type(given).__name__}.")
    published = article.published_at and parse_date(str(article.published_at))
    return Article(article.content or "", (article.title or "")[:MOST_TITLE], published or None)


def prepare_within_limits(articles: list[Article]) -> Texts:
    if all(len(article.content) <= MOST_BYTES for article in articles):
        texts = Texts.prepare(articles)
        if texts.tokens.lengths.max() <= MOST_TOKENS:
            return texts
    raise DedupError(
        f"A text is too large: the limits are {MOST_BYTES >> 20} MiB with its markup, and {MOST_TOKENS:,} words or "
        "Chinese characters. Give one article at a time."
    )
