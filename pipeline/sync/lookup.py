"""Answers "do we have this already?" from the stored fingerprints, and stores nothing."""

import threading
from typing import Any, NamedTuple

import numpy as np

from pipeline.db.store.reader import Reader
from pipeline.db.store.results import Results
from pipeline.group.catalog import Catalog
from pipeline.judge.comparison import accept
from pipeline.judge.verdict import judge_pairs
from pipeline.kernels.arrays import Ragged
from pipeline.model import KINDS, Article, Kind
from pipeline.settings import Recipe
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint


class Match(NamedTuple):
    article_id: Any
    original_id: Any
    kind: str
    excerpt: str | None  # Which of the two, "given" or "stored", is an excerpt of the other.
    score: float
    coverage: float
    title: str


class Lookup:
    """Keeps the index in memory, and tops it up after each pass. Threads may share one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._catalog, self._salt, self._settled = Catalog(), 0, 0

    def check(self, reader: Reader, given: str | Article) -> list[Match]:
        article, recipe = accept(given), Recipe.of(reader.settings)
        originals = self._candidates(reader, fingerprint([article], recipe).sketches)
        stored = reader.source.articles(reader.connection, list(originals))
        others = np.arange(1, len(stored) + 1)
        verdicts = judge_pairs([article, *map(extract, stored.values())], np.zeros_like(others), others, recipe)
        matches = []
        for (key, other), (number, score, coverage, is_part) in zip(stored.items(), verdicts.tolist(), strict=True):
            if (kind := KINDS[number]) is not Kind.DIFFERENT:
                excerpt = None if kind in (Kind.NEAR, Kind.EXACT) else "stored" if is_part else "given"
                matches.append(Match(key, originals[key], kind.value, excerpt, score, coverage, other.title))
        return sorted(matches, key=lambda match: (-Kind(match.kind).number, -match.score))

    def _candidates(self, reader: Reader, keys: Ragged) -> dict[Any, Any]:
        """Their ids and their originals. A deleted article is noticed only here, when it is found."""
        with self._lock:
            self._refresh(reader)
            while True:
                ids = self._catalog.ids_of(self._catalog.index.probe(keys, self._catalog.standing))
                originals = reader.originals(ids)
                if not (deleted := set(ids) - originals.keys()):
                    return originals
                self._catalog.retire(deleted)

    def _refresh(self, reader: Reader) -> None:
        state = reader.require_results()
        if state.salt != self._salt or self._catalog.is_wasteful:
            self._catalog, self._salt, self._settled = Catalog(), state.salt, 0
        if state.settled != self._settled:
            for page in Results(reader.connection, reader.tables, state).stored(
                reader.source.columns.id, self._settled
            ):
                self._catalog.add(page)
            self._catalog.sort()
            self._catalog.unsettled.clear()
            self._settled = state.settled
