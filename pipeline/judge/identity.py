"""Tells an edit of an article from another article that has taken its id."""

from collections.abc import Sequence

from pipeline.model import Article
from pipeline.text.titles import is_specific

WITNESS_CHARACTERS = 2000
GRAM = 5
LEAST_KEPT = 0.4  # Of the grams of the shorter text.


def witness_of(article: Article | None) -> list[str]:
    """Plain text, so that it means the same to every later method."""
    return [article.title, article.url, article.content[:WITNESS_CHARACTERS]] if article else []


def is_same_article(witness: Sequence[str], article: Article | None) -> bool:
    if not witness or not article:
        return False
    (title, url, text), now = witness, witness_of(article)
    if now == [title, url, text] or (url and url == article.url) or (title == article.title and is_specific(title)):
        return True
    earlier, later = _grams(text), _grams(now[-1])
    return len(earlier & later) > LEAST_KEPT * min(len(earlier), len(later))


def _grams(text: str) -> set[str]:
    letters = "".join(filter(str.isalnum, text.casefold()))
    return {letters[at : at + GRAM] for at in range(len(letters) - GRAM + 1)}
