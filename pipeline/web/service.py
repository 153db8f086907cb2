"""What every handler works with: the results, a memory of slow queries, and a way to say no."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from starlette.requests import Request

from pipeline.api import Dedup
from pipeline.db.store.reader import Entry, Reader
from pipeline.judge.comparison import accept
from pipeline.model import Article, ArticleKey, DatabaseError, DedupError
from pipeline.sync.lookup import Match
from pipeline.text.dates import parse_date

T = TypeVar("T")

SLOW_SECONDS = 0.05
REST = 100  # After a slow query, its answer stands for this many times as long as it took, whatever is published.


class Refusal(DedupError):
    def __init__(self, status: int, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.status, self.field = status, field


class _Answer(NamedTuple):
    published: tuple[int, int]
    stands_until: float
    value: Any


class Service:
    """Threads may share it."""

    def __init__(self, dedup: Dedup) -> None:
        self.dedup, self._has_results = dedup, False
        self._answers: dict[object, _Answer] = {}
        self._turns: defaultdict[object, threading.Lock] = defaultdict(threading.Lock)

    @contextmanager
    def read(self) -> Iterator[Reader]:
        with self.dedup.read() as reader:
            self._has_results = bool(reader.state and reader.state.counts)
            if not self._has_results:
                raise Refusal(503, "There are no results yet. Try again when the first pass has ended.")
            yield reader

    def remembered(self, query: Callable[[Reader], T], reader: Reader) -> T:
        """The answer to a query that scans, asked at most once for each published pass."""
        state = reader.require_results()
        published = state.edition, state.last_entry
        with self._turns[query]:
            answer, started = self._answers.get(query), time.monotonic()
            if not answer or (answer.published != published and started > answer.stands_until):
                value, seconds = query(reader), time.monotonic() - started
                rest = REST * seconds if seconds > SLOW_SECONDS else 0
                answer = self._answers[query] = _Answer(published, started + rest, value)
        return answer.value  # type: ignore[no-any-return]

    def sites(self, _reader: Reader) -> dict[str, int]:
        """A query for `remembered`."""
        return self.dedup.sites()

    def check(self, article: Article) -> list[Match]:
        if not self._has_results:  # Or else it would fingerprint every row while the first pass does the same.
            with self.read():
                pass
        try:
            return self.dedup.check(article)
        except DedupError:
            with refusing(413, "content"):  # Only now, as finding out whether the text is to blame takes time.
                accept(article)
            raise

    def mark(self, ruling: str, a: str, b: str | None, *, is_sampled: bool = False) -> list[Entry]:
        if ruling not in (("junk", "clear") if b is None else ("same", "different", "clear")):
            problem = "The ruling must be same, different or clear with a and b, and junk or clear with a alone."
            raise Refusal(422, problem, "b" if ruling in ("same", "different", "junk") else "ruling")
        with self.read() as reader:
            for field, typed in {"a": a, "b": b}.items():
                if typed is not None:
                    with refusing(404, field):
                        (reader.identify if ruling == "clear" else reader.find)(typed)
        with refusing(409, "ruling"):
            entries = self.dedup.mark(ruling, a, b, is_sampled=is_sampled)
        if ruling == "clear":  # The merge may belong in a queue again.
            self._answers.clear()
        return entries


class Call(NamedTuple):
    service: Service
    request: Request
    body: bytes

    def number(self, name: str, default: int, least: int, most: int) -> int:
        """From the query string."""
        text = self.request.query_params.get(name, str(default))
        if not (text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most):
            raise Refusal(422, f"{name} must be a whole number from {least} to {most}.", name)
        return int(text)


@contextmanager
def refusing(status: int, field: str | None = None) -> Iterator[None]:
    """Within it, any error but the database's is the caller's fault."""
    try:
        yield
    except (DatabaseError, Refusal):
        raise
    except DedupError as error:
        raise Refusal(status, str(error), field) from None


def find_key(reader: Reader, typed: str, field: str | None = None) -> ArticleKey:
    with refusing(404, field):
        return reader.find(typed)[0]


def given_article(content: str, title: str = "", published_at: str = "", url: str = "", site: str = "") -> Article:
    published = parse_date(published_at) if 0 < len(published_at) <= 100 else None
    if published_at.strip() and not published:
        raise Refusal(422, "published_at is not a date. Write it as 2024-05-18 09:30.", "published_at")
    return Article(content, title, published, url, site)
