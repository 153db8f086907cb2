"""The words of a page of texts, and what follows from them: SimHashes, word sets and TF-IDF vectors."""

from functools import cached_property

from pipeline.kernels.arrays import Array, Ragged
from pipeline.text import terms
from pipeline.text.lexicon import Lexicon
from pipeline.text.segment import segment


class Wording:
    def __init__(self, cleaned: Ragged, lexicon: Lexicon, shortest: int = 1) -> None:
        """Single characters have no weight, so the SimHashes are the same with a `shortest` of 2."""
        self._points = cleaned.values
        self._words = segment(cleaned, lexicon.trie, shortest)
        self._hashes, self._idfs = terms.weigh(cleaned.values, self._words, lexicon.idfs, lexicon.other_idfs)

    def simhashes(self) -> Array:
        return terms.simhashes(self._hashes, self._idfs, self._words.offsets)

    def sampled_terms(self, count: int) -> Array:
        return terms.sampled_terms(self._hashes, self._idfs, self._words.offsets, count)

    def words(self, row: int) -> list[str]:
        uses = range(self._words.offsets[row], self._words.offsets[row + 1])
        return self._spell([use for use in uses if self._idfs[use] != terms.STOP_WORD])

    def word_sets(self) -> Ragged:
        """The hashes of each text's distinct words."""
        first_uses, _, offsets = self._tally
        return Ragged(self._hashes[first_uses], offsets)

    def vectors(self, count: int) -> tuple[Array, Array]:
        """Each text's heaviest terms, as entries in `word_sets` padded with -1; and every entry's TF-IDF."""
        _, weights, offsets = self._tally
        return terms.heaviest(self.word_sets().values, weights, offsets, count), weights

    def keywords(self, row: int, count: int) -> dict[str, float]:
        top, weights = self.vectors(count)
        entries = top[row][top[row] >= 0]
        return dict(zip(self._spell(self._tally[0][entries].tolist()), weights[entries].tolist(), strict=True))

    @cached_property
    def _tally(self) -> tuple[Array, Array, Array]:
        return terms.tally(self._hashes, self._idfs, self._words.offsets)

    def _spell(self, uses: list[int]) -> list[str]:
        whole = str(self._points.data, "utf-32-le")
        spans = zip(self._words.starts[uses].tolist(), self._words.lengths[uses].tolist(), strict=True)
        return [whole[start : start + length] for start, length in spans]
