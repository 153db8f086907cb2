"""Writes the articles' rows and the groups' sizes, within a pass's transaction."""

from collections.abc import Callable, Iterator

import numpy as np

from pipeline.db.source.sources import Sources
from pipeline.db.store.results import Results
from pipeline.group.catalog import GONE, Catalog
from pipeline.group.outcome import Outcome
from pipeline.kernels.arrays import Array
from pipeline.sync.columns import article_columns, size_columns

WRITE_ROWS = 1000


class Publication:
    def __init__(
        self, results: Results, catalog: Catalog, is_rebuild: bool, progress: Callable[[str, int, int], None]
    ) -> None:
        self.results, self._catalog, self._is_rebuild, self._progress = results, catalog, is_rebuild, progress
        self._guessed = np.full(len(catalog.ids), GONE, np.int32)  # The originals in the rows that were written ahead.

    def write_ahead(self) -> Iterator[None]:
        """In a first pass, steps to take while pairs are judged. Few groups change after the first verdicts."""
        leaders = self._catalog.leaders
        if not (self._is_rebuild and self.results.are_the_first):
            return
        for slots in _in_steps(np.flatnonzero(leaders != GONE)):
            self._guessed[slots] = leaders[slots]
            self.results.add_articles(article_columns(self._catalog, self.results.key_type, slots, leaders[slots]))
            yield

    def write_groups(self, outcome: Outcome, sources: Sources) -> None:
        """Deletions come first, so that whoever follows the versions cannot pass a row that is yet to appear."""
        catalog, results = self._catalog, self.results
        if self._is_rebuild:
            results.delete_all_but(lambda key: catalog.find(key) is not None, sources)
            results.clear_groups()
        else:
            results.delete_articles([key for key in catalog.keys(outcome.retired) if catalog.find(key) is None])
        changed = outcome.rewritten[catalog.originals[outcome.rewritten] != self._guessed[outcome.rewritten]]
        is_new = (self._guessed[changed] == GONE) & results.were_empty
        for write, some in (results.write_articles, changed[~is_new]), (results.add_articles, changed[is_new]):
            for slots in _in_steps(some):
                write(article_columns(catalog, results.key_type, slots, catalog.originals[slots]))
                self._progress("Publishing", len(slots), len(changed))
        is_group = outcome.sizes > 1
        sizes = size_columns(catalog, results.key_type, outcome.resized[is_group], outcome.sizes[is_group])
        results.write_sizes([] if self._is_rebuild else outcome.resized.tolist(), sizes)


def _in_steps(slots: Array) -> Iterator[Array]:
    return (slots[start : start + WRITE_ROWS] for start in range(0, len(slots), WRITE_ROWS))
