"""Answers "do we have this already?" from the stored fingerprints, and stores nothing."""

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from pipeline.db.server.opening import open_database
from pipeline.db.server.pool import borrow
from pipeline.db.store.reader import Reader
from pipeline.db.store.results import Results
from pipeline.group.catalog import Catalog
from pipeline.judge.comparison import as_article, prepare_within_limits
from pipeline.judge.verdict import DIFFERENT, EXCERPT, KINDS, Pairs, judge
from pipeline.kernels.arrays import Ragged
from pipeline.model import Article
from pipeline.settings import load_settings
from pipeline.text.sketch import sketch
from pipeline.text.texts import Texts


class Match(NamedTuple):
    article_id: Any
    original_id: Any
    kind: str
    excerpt: str | None  # Which of the two, "given" or "stored", is an excerpt of the other.
    score: float
    coverage: float
    title: str


class Checker:
    """Keeps the index in memory, and tops it up after each pass. Threads may share one."""

    def __init__(self, db: str | None = None, *, config: str | Path | None = None, **settings: Any) -> None:
        self._settings = load_settings(config, db=db, **settings)
        self._lock = threading.Lock()
        self._catalog, self._salt, self._settled = Catalog(), 0, 0
        self._opened = ExitStack()
        self._database = self._opened.enter_context(open_database(self._settings))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def check(self, article: str | Article) -> list[Match]:
        """The stored articles that this one duplicates or overlaps as an excerpt, the closest first."""
        article = as_article(article)
        keys = sketch(prepare_within_limits([article]).tokens)
        with borrow(self._database) as connection:
            reader = Reader(connection, self._settings)
            originals = self._candidates(reader, keys)
            stored = reader.source.articles(connection, list(originals))
        others = np.arange(1, len(stored) + 1)
        pairs = Pairs(Texts.prepare([article, *stored.values()]), np.zeros_like(others), others)
        kinds, scores = judge(pairs, reader.settings.threshold)
        matches = []
        for at, (key, other) in enumerate(stored.items()):
            if kinds[at] != DIFFERENT:
                excerpt = None if kinds[at] != EXCERPT else "stored" if pairs.facts.shorter[at] else "given"
                figures = float(scores[at]), float(pairs.coverage[at])
                matches.append(Match(key, originals[key], KINDS[kinds[at]], excerpt, *figures, other.title))
        return sorted(matches, key=lambda match: (-KINDS.index(match.kind), -match.score))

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
            for page in Results(reader.connection, reader.tables).fingerprints(reader.source.columns.id, self._settled):
                self._catalog.add(page)
            self._catalog.sort()
            self._catalog.unsettled.clear()
            self._settled = state.settled
