"""From a page of extracted articles to what is kept of each."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.kernels.arrays import Array, Ragged, offsets_of
from pipeline.model import MOST_TOKENS, Article, Status
from pipeline.settings import Recipe
from pipeline.text.clean import clean
from pipeline.text.lexicon import load_lexicon
from pipeline.text.sketch import sketch
from pipeline.text.tokens import digests, tokenize
from pipeline.text.wording import Wording


class Fingerprints(NamedTuple):
    statuses: list[Status]
    simhashes: Array  # Of no meaning unless the status is ok.
    sketches: Ragged  # Empty for an article that is not to be compared.
    digests: Array  # Of the body's letters, whatever its markup, width, script, spacing and punctuation.


def fingerprint(articles: Sequence[Article], recipe: Recipe, junk: Collection[int] = ()) -> Fingerprints:
    """`junk` holds the digests of bodies that were ruled to be no article."""
    cleaned = clean([article.content for article in articles])
    tokens = tokenize(cleaned)
    statuses = [_status(article.content, size) for article, size in zip(articles, tokens.lengths.tolist(), strict=True)]
    bodies = digests(cleaned)
    for row in np.flatnonzero(np.isin(bodies, np.fromiter(junk, np.uint64))):
        statuses[row] = Status.BOILERPLATE if statuses[row] is Status.OK else statuses[row]
    keys, is_ok = sketch(tokens), np.array([status is Status.OK for status in statuses], bool)
    simhashes = Wording(cleaned, load_lexicon(recipe.user_dictionary, recipe.stop_words), 2).simhashes()
    return Fingerprints(
        statuses,
        simhashes,
        Ragged(keys.values[np.repeat(is_ok, keys.lengths)], offsets_of(keys.lengths * is_ok)),
        bodies,
    )


def _status(body: str, tokens: int) -> Status:
    if 5 * body.count("\ufffd") > len(body):
        return Status.UNDECODABLE
    if not tokens:
        return Status.NO_TEXT if body.strip() else Status.EMPTY
    return Status.OK if tokens <= MOST_TOKENS else Status.TOO_LARGE
