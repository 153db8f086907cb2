"""From a page of cleaned bodies to what is stored of each."""

from collections.abc import Mapping
from itertools import pairwise

from pipeline.arrays import Ragged
from pipeline.article import MOST_TOKENS, Status
from pipeline.text.lexicon import Lexicon
from pipeline.text.sketch import sketch
from pipeline.text.tokens import tokenize
from pipeline.text.wording import Wording


def fingerprint(
    cleaned: Ragged, faults: Mapping[int, Status], lexicon: Lexicon
) -> tuple[list[str], list[int | None], list[bytes]]:
    """The status, the SimHash and the sketch of each body. `faults` has the statuses already known, by place."""
    tokens = tokenize(cleaned)
    keys, offsets = sketch(tokens)
    packed = keys.astype("<u4", copy=False).tobytes()
    statuses, simhashes = [Status.OK.value] * len(cleaned.lengths), Wording(cleaned, lexicon, 2).simhashes().tolist()
    sketches = [packed[start:end] for start, end in pairwise((4 * offsets).tolist())]
    sizes = enumerate(tokens.lengths.tolist())
    unfit = {at: Status.TOO_LARGE if size else Status.NO_TEXT for at, size in sizes if not 0 < size <= MOST_TOKENS}
    for place, status in {**unfit, **faults}.items():
        statuses[place], simhashes[place], sketches[place] = status.value, None, b""
    return statuses, simhashes, sketches
