"""The one way in: what the commands, the web pages and Python programs call.

Each call imports what it needs when it needs it, so that one which only reads results loads no compiled code.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pipeline.db.server.connection import Connection, Stream
from pipeline.db.server.opening import open_database
from pipeline.db.server.pool import borrow
from pipeline.db.server.query import run_query
from pipeline.db.store.reader import Entry, Reader
from pipeline.db.store.runs import Run
from pipeline.db.store.status import read_status
from pipeline.model import Article, ArticleKey, DedupError, Ruling
from pipeline.settings import Recipe, Settings, load_settings

if TYPE_CHECKING:
    from pipeline.db.source.loader import Loaded
    from pipeline.db.source.proposal import Proposal
    from pipeline.judge.comparison import Comparison
    from pipeline.sync.browsing import Filter
    from pipeline.sync.daemon import Observer
    from pipeline.sync.lookup import Lookup, Match
    from pipeline.sync.passes import Passes


class Explanation(NamedTuple):
    articles: list[Article]
    comparison: "Comparison"
    stored: str  # Why the results do or do not link the two.


class Dedup:
    """One set of results, and the articles that it is about. Threads may share it.

    An id is given as a user types it, which is `TABLE:ID` where there are several tables.
    """

    def __init__(
        self, settings: Settings, progress: Callable[[str, int, int], None] = lambda *_: None, *, scratch: bool = False
    ) -> None:
        self.settings, self._progress, self._opened = settings, progress, ExitStack()
        self.database = self._opened.enter_context(open_database(settings, scratch))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def configure(self, path: Path) -> "Proposal":
        """Finds the tables that hold articles, and writes a new configuration file that reads them."""
        from pipeline.db.source.proposal import propose
        from pipeline.formats.config_file import Section, write_config

        with borrow(self.database) as connection:
            proposal = propose(connection, self.settings)
        sections = [Section(entry.patterns, entry.values, entry.likely_filter) for entry in proposal.entries]
        write_config(path, self.settings, self.settings.db and self.database.url, sections)
        return proposal

    def load(self, files: Iterable[Path]) -> "Loaded":
        """Adds the articles in some files to the source table: all of them, or none."""
        from pipeline.db.source import loader
        from pipeline.formats.files import Record, read_records

        target, notes = self.settings.single_source, Counter[str]()

        def records() -> Iterator[Record]:
            for file in dict.fromkeys(files):
                for record in read_records(file, loader.named_fields(target), target.encoding, notes):
                    self._progress("Loading", 1, 0)
                    yield record

        with Connection(self.database) as connection:
            return loader.load(connection, target, records(), notes)

    def sync(self, *, rebuild: bool = False) -> Run:
        return self._passes.run(rebuild=rebuild)

    def keep_current(self, observe: "Observer" = lambda _: None) -> None:
        """Makes passes on the schedule, until it is interrupted."""
        from pipeline.sync.daemon import keep_current

        keep_current(self._passes, self.settings, self.database, observe)

    def mark(self, ruling: str, first: str, second: str | None = None, *, is_sampled: bool = False) -> list[Entry]:
        """Stores a ruling and applies it. Returns what became of the articles."""
        from pipeline.sync.scan import around

        if ruling not in (("same", "different", "clear") if second is not None else ("junk", "clear")):
            raise DedupError("Two articles can be marked same, different or clear, and one junk or clear.")
        with self.read() as reader:
            reader.require_results()
            ids = [first] if second is None else [first, second]
            # A ruling can be cleared even after one of its articles is deleted.
            rows = [reader.find(typed) for typed in ids] if ruling != "clear" else []
            keys = [key for key, _ in rows] or list(map(reader.identify, ids))
        weights = [(key, row.weight) for key, row in rows]
        new = Ruling(ruling, keys[0], keys[1] if keys[1:] else None, is_sampled)
        self._passes.run(lambda _connection, _sources, catalog: around(catalog, weights), ruling=new)
        with self.read() as reader:
            entries = reader.entries(keys)
        return [entries[key] for key in keys if key in entries]

    def check(self, article: str | Article) -> list["Match"]:
        """The stored articles that this one duplicates, or overlaps as an excerpt; the closest first."""
        return self._lookup.check(article)

    def explain(self, first: str, second: str) -> Explanation:
        from pipeline.judge.comparison import compare_with
        from pipeline.sync.explanation import explain_link

        with self.read() as reader:
            rows = [reader.find(first), reader.find(second)]
            articles = [row.article for _, row in rows]
            comparison = compare_with(Recipe.of(reader.settings), *articles)
            if not reader.state or not reader.state.counts:
                return Explanation(articles, comparison, "Not linked: no pass has run yet.")
            with self._lookup.view(reader.connection) as view:
                return Explanation(articles, comparison, explain_link(reader, view.catalog, rows, comparison))

    def browse(self, wanted: "Filter", count: int, offset: int = 0) -> list[tuple[ArticleKey, int]]:
        """Articles, and the sizes of their groups."""
        from pipeline.sync.browsing import browse

        with borrow(self.database) as connection:
            return browse(self._lookup, connection, wanted, count, offset)

    def sites(self) -> dict[str, int]:
        """How many articles each has."""
        from pipeline.sync.browsing import count_by_site

        with borrow(self.database) as connection, self._lookup.view(connection) as view:
            return count_by_site(view.catalog)

    def status(self, max_age: float | None = None) -> dict[str, Any]:
        with self.read() as reader:
            return read_status(reader, max_age)

    @contextmanager
    def read(self) -> Iterator[Reader]:
        """For looking up articles, groups, links, rulings and changes."""
        with borrow(self.database) as connection:
            yield Reader(connection, self.settings)

    def query(self, sql: str, *, may_write: bool = False) -> AbstractContextManager[Stream]:
        return run_query(self.database, sql, may_write)

    @cached_property
    def _passes(self) -> "Passes":
        from pipeline.sync.passes import Passes

        return Passes(self.settings, self.database, self._progress)

    @cached_property
    def _lookup(self) -> "Lookup":
        from pipeline.sync.lookup import Lookup

        return Lookup(self.settings, self.database)


class Checker(Dedup):
    """For a program that asks "do we have this already?"."""

    def __init__(self, db: str | None = None, *, config: str | Path | None = None, **settings: Any) -> None:
        super().__init__(load_settings(config, db=db, **settings))
