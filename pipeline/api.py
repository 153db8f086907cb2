"""The one way in: what the commands and Python programs call. It imports what each call needs, when it needs it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pipeline.db.server.opening import open_database
from pipeline.db.server.pool import borrow
from pipeline.db.source import loader
from pipeline.db.store.reader import Reader
from pipeline.db.store.runs import Run
from pipeline.db.store.status import read_status
from pipeline.formats.files import Record, read_records
from pipeline.model import Article, Ruling
from pipeline.settings import Recipe, Settings, load_settings
from pipeline.sync.passes import Passes, Progress

if TYPE_CHECKING:
    from pipeline.judge.comparison import Comparison
    from pipeline.sync.lookup import Lookup, Match


class Dedup:
    """One set of results, and the articles that it is about. Threads may share it."""

    def __init__(self, settings: Settings, progress: Progress = lambda *_: None, *, scratch: bool = False) -> None:
        self.settings, self._progress, self._opened = settings, progress, ExitStack()
        self.database = self._opened.enter_context(open_database(settings, scratch))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def load(self, files: Iterable[Path]) -> loader.Loaded:
        """Adds the articles in some files to the source table: all of them, or none."""
        settings, notes = self.settings, Counter[str]()

        def records() -> Iterator[Record]:
            for file in dict.fromkeys(files):
                for record in read_records(file, loader.named_fields(settings), settings.encoding, notes):
                    self._progress("Loading", 1, 0)
                    yield record

        with borrow(self.database) as connection:
            return loader.load(connection, settings, records(), notes)

    def sync(self, *, rebuild: bool = False) -> Run:
        return Passes(self.settings, self.database, self._progress).run(rebuild=rebuild)

    def mark(self, first: str, second: str, ruling: str) -> dict[Any, Any]:
        """Stores a ruling and applies it. Returns the original of each of the two."""
        with self.read() as reader:
            # A ruling can be cleared even after one of its articles is deleted.
            ids = [reader.find_id(typed) if ruling == "clear" else reader.find(typed).id for typed in (first, second)]
            reader.require_results()
            Passes(reader.settings, self.database, self._progress).run(
                lambda connection, job: job.source.keyed.around(connection, ids), ruling=Ruling(ids[0], ids[1], ruling)
            )
            return reader.originals(ids)

    def check(self, article: str | Article) -> list["Match"]:
        """The stored articles that this one duplicates or overlaps as an excerpt, the closest first."""
        with self.read() as reader:
            return self._lookup.check(reader, article)

    def explain(self, first: str, second: str) -> tuple[list[Article], "Comparison", str]:
        """Two stored articles, the verdict on them, and why the results do or do not link them."""
        from pipeline.judge.comparison import compare_with
        from pipeline.sync.explanation import explain_link

        with self.read() as reader:
            a, b = reader.find(first), reader.find(second)
            comparison = compare_with(Recipe.of(reader.settings), a.article, b.article)
            return [a.article, b.article], comparison, explain_link(reader, a, b, comparison)

    def status(self) -> dict[str, Any]:
        with self.read() as reader:
            return read_status(reader)

    @contextmanager
    def read(self) -> Iterator[Reader]:
        with borrow(self.database) as connection:
            yield Reader(connection, self.settings)

    @cached_property
    def _lookup(self) -> "Lookup":
        from pipeline.sync.lookup import Lookup

        return Lookup()


class Checker(Dedup):
    """Answers "do we have this already?", and stores nothing."""

    def __init__(self, db: str | None = None, *, config: str | Path | None = None, **settings: Any) -> None:
        super().__init__(load_settings(config, db=db, **settings))
