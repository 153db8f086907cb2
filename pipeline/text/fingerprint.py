"""From a page of bodies to what is stored of each."""

from collections.abc import Sequence
from itertools import pairwise

from pipeline.article import MOST_TOKENS, Status
from pipeline.text.clean import clean
from pipeline.text.lexicon import Lexicon
from pipeline.text.sketch import sketch
from pipeline.text.tokens import tokenize
from pipeline.text.wording import Wording


def fingerprint(contents: Sequence[str], lexicon: Lexicon) -> list[tuple[Status, int | None, bytes]]:
    """Each body's status, SimHash and sketch."""
    cleaned = clean(contents)
    tokens = tokenize(cleaned)
    keys, offsets = sketch(tokens)
    packed = keys.astype("<u4", copy=False).tobytes()
    simhashes = Wording(cleaned, lexicon).simhashes().tolist()
    return [
        (Status.OK, simhash, packed[start:end])
        if 0 < size <= MOST_TOKENS
        else (Status.TOO_LARGE if size else Status.NO_TEXT, None, b"")
        for size, simhash, (start, end) in zip(
            tokens.lengths.tolist(), simhashes, pairwise((4 * offsets).tolist()), strict=True
        )
    ]
