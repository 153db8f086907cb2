"""Tells an edit of an article from another article that has taken its id."""

from collections.abc import Sequence

import numpy as np

from pipeline.judge.verdict import judge_pairs
from pipeline.model import Article, Kind
from pipeline.settings import Recipe
from pipeline.text.titles import is_specific

WITNESS_CHARACTERS = 2000


def witness_of(article: Article | None) -> list[str]:
    """Plain text, so that it means the same to every later method."""
    if not article:
        return []
    return [article.title, article.url, str(article.published_at or ""), article.content[:WITNESS_CHARACTERS]]


def is_same_article(witness: Sequence[str], article: Article | None, *, never_left: bool) -> bool:
    """Its text still matches the witness; or else it was rewritten in place, under the same title, URL and date."""
    if not witness or not article:
        return False
    (*labels, text), (*labels_now, text_now) = witness, witness_of(article)
    if text == text_now and (text or labels == labels_now):
        return True
    if never_left and labels == labels_now and (is_specific(article.title) or (article.url and article.published_at)):
        return True
    [verdict] = judge_pairs([Article(text), Article(text_now)], np.array([0]), np.array([1]), Recipe())
    return bool(verdict["kind"] != Kind.DIFFERENT.number)
