"""Makes any number of articles from a corpus, with its natural rate of duplicates.

Each copy of the corpus swaps words for others of the same kind and of like frequency. The swap is the same
throughout a copy, so that its duplicates stay duplicates, and differs between copies, so that they share no story.
The commonest words may be kept, and with them the templates and recurring figures. Each copy is dated after the last.
"""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import count, pairwise

import numpy as np

from pipeline.formats.files import Record
from pipeline.kernels.arrays import Ragged
from pipeline.text.lexicon import load_lexicon
from pipeline.text.segment import segment

PEERS = 64  # Words that may stand in for one another.


def enlarged(corpus: list[Record], kept: int = 0, first_copy: int = 0) -> Iterator[Record]:
    numbers: dict[str, int] = {}

    def pieces(text: str | None) -> np.ndarray:
        words = segment(Ragged.from_strings([text or ""]), load_lexicon().trie, 1)
        cuts = np.unique([0, *words.starts.tolist(), *(words.starts + words.lengths).tolist(), len(text or "")])
        return np.array([numbers.setdefault(text[a:b], len(numbers)) for a, b in pairwise(cuts.tolist())], np.int32)

    texts = [(pieces(record.title), pieces(record.content)) for record in corpus]
    vocabulary = np.array(list(numbers), object)
    uses = np.bincount(np.concatenate([part for parts in texts for part in parts]))
    markup = {name for record in corpus for name in re.findall(r"[<&](\w+)", record.content or "")}
    kinds: dict[tuple[bool, bool], list[int]] = {}
    for number in np.argsort(-uses, kind="stable")[kept:].tolist():
        if len(word := vocabulary[number]) > 1 and word.isalnum() and word not in markup:
            kinds.setdefault((word.isascii(), word.isdigit()), []).append(number)

    ids, dates = count(1), sorted(record.published_at for record in corpus if record.published_at)
    period = timedelta(min((dates[-1] - dates[0]).days + 1, 365) if dates else 0)
    for copy in count(first_copy):
        swapped, chance = vocabulary.copy(), np.random.default_rng(copy)
        for words in map(np.array, kinds.values() if copy else ()):
            swapped[words] = vocabulary[words[np.argsort(np.arange(len(words)) // PEERS + chance.random(len(words)))]]
        for record, parts in zip(corpus, texts, strict=True):
            title, content = ("".join(swapped[part].tolist()) for part in parts)
            date, url = (
                record.published_at and record.published_at + copy * period,
                record.url and f"{record.url}{copy or ''}",
            )
            yield record._replace(id=str(next(ids)), title=title, content=content, published_at=date, url=url)
