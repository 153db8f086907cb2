"""Answers questions about all the articles at once, from a catalog that follows the passes. It stores nothing."""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.pool import borrow
from pipeline.db.source.sources import Sources
from pipeline.db.store.journal import Journal, MissingEntriesError
from pipeline.db.store.reader import Reader
from pipeline.db.store.state import published_entry
from pipeline.group.catalog import Catalog, published_of
from pipeline.group.index import OUTSIDER, Askers, shapes_of, tally, times_of
from pipeline.group.segment import entries_of
from pipeline.judge.comparison import accept
from pipeline.judge.verdict import judge_pairs
from pipeline.model import KINDS, Article, ArticleKey, Kind
from pipeline.settings import Recipe, Settings
from pipeline.sync.arrivals import Arrivals
from pipeline.sync.following import follow_journal
from pipeline.sync.job import Job
from pipeline.sync.method import method
from pipeline.sync.searching import StoredIndex
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint

log = logging.getLogger(__name__)


class Match(NamedTuple):
    article_id: Any
    original_id: Any
    kind: str
    excerpt: str | None  # Which of the two, "given" or "stored", is a part of the other.
    score: float
    coverage: float
    title: str
    source: str
    original_source: str


class Lookup:
    """Threads may share one."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database, self._lock = settings, database, threading.Lock()
        self._view: View | None = None

    @contextmanager
    def view(self, connection: Connection) -> Iterator["View"]:
        """The results as they now stand, for this thread alone."""
        with self._lock:
            view, self._view = self._view, None
            try:
                if not view or view.entry != published_entry(connection, view.reader.tables):
                    view = View(Reader(connection, self._settings), view)
            except MissingEntriesError:  # A rebuild ended in the meantime.
                view = View(Reader(connection, self._settings), None)
            yield view
            self._view = view

    def check(self, given: str | Article) -> list[Match]:
        article = accept(given)
        with borrow(self._database) as connection:
            with self.view(connection) as view:
                job, keys = view.candidates(connection, article)
            rows = job.sources.rows(connection, keys)
            others = np.arange(1, len(rows) + 1)
            stored = [extract(row.article) for row in rows.values()]
            verdicts = (
                judge_pairs([article, *stored], np.zeros_like(others), others, job.recipe).tolist() if rows else []
            )
            found = {
                key: verdict for key, verdict in zip(rows, verdicts, strict=True) if verdict[0] != Kind.DIFFERENT.number
            }
            entries = view.reader.using(connection).entries(found)
        matches = []
        for key, (number, score, coverage, is_part) in found.items():
            kind, original = KINDS[number], entries[key].original if key in entries else key
            excerpt = None if kind in (Kind.NEAR, Kind.EXACT) else "stored" if is_part else "given"
            title = rows[key].article.title
            matches.append(
                Match(key.id, original.id, kind.value, excerpt, score, coverage, title, key.source, original.source)
            )
        return sorted(
            matches, key=lambda match: (-Kind(match.kind).number, -match.score, match.article_id != match.original_id)
        )


class View:
    """The catalog as one pass published it, and the rows that have arrived since."""

    def __init__(self, reader: Reader, earlier: "View | None") -> None:
        state, connection, recipe = reader.require_results(), reader.connection, Recipe.of(reader.settings)
        self.reader, self.entry = reader, published_entry(connection, reader.tables)
        self._is_ours: bool = state.settings["method"] == method()
        if self._is_ours:
            journal = Journal(connection, reader.tables["journal"])
            with ThreadPoolExecutor(1) as meanwhile:
                if not earlier:  # The kernels can load while the server sends the journal.
                    meanwhile.submit(fingerprint, [Article("")], recipe)
                self.catalog: Catalog = follow_journal(journal, state, earlier.catalog if earlier else None)
            self.entry = state.edition, state.last_entry
        else:
            self.catalog = Catalog()
        # Another method's sketches are of no use, so until a pass has made them again, every row counts as an arrival.
        self._arrivals: Arrivals = (
            earlier._arrivals if earlier and not (self._is_ours or earlier._is_ours) else Arrivals(self.catalog)
        )
        self._index = StoredIndex.of(connection.database, reader.tables["journal"], self.catalog)
        junk = frozenset(reader.junk())
        self._job = Job(connection.database, Sources((), reader.sources.__getitem__), recipe, junk)
        self._described = dict(earlier._job.sources) if earlier and earlier.entry[0] == self.entry[0] else {}

    def candidates(self, connection: Connection, article: Article) -> tuple[Job, list[ArticleKey]]:
        job = self._job = self._job._replace(sources=self.reader.using(connection).present_sources(self._described))
        self._described = dict(job.sources)
        self._arrivals.catch_up(connection, job)
        found = fingerprint([article], job.recipe, job.junk)
        sketches, published = found.sketches, published_of([article])
        askers = Askers(np.array([OUTSIDER]), times_of(published, len(self.catalog.ids)), shapes_of(found), 0)
        asked = entries_of(sketches.values, np.zeros(1, int), sketches.lengths)
        slots = tally(self._index.poll(0, asked, askers), askers, self._index.standing).found
        return job, [*self.catalog.keys(slots), *self._arrivals.candidates(asked, askers)]
