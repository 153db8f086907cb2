"""The things that every layer speaks of, each named once."""

import re
from collections.abc import Iterable
from datetime import datetime
from difflib import get_close_matches
from enum import StrEnum
from typing import Any, NamedTuple

MOST_BYTES = 16 * 2**20  # Of a body as stored, markup and inline images included.
MOST_TOKENS = 200_000  # The longest of 61,654 real articles has a sixth of this.
MOST_TITLE = 500
# Sizes of a text, in characters of Chinese.
LINE = 45  # One sentence.
BRIEF = 81  # Two.
SHORT = 250  # A flash or a notice. One fact can be all that it has to tell.


class Article(NamedTuple):
    content: str
    title: str = ""
    published_at: datetime | None = None
    url: str = ""
    site: str = ""

    @property
    def address(self) -> str:
        """The URL without its scheme or a last slash."""
        return self.url.split("//", 1)[-1].rstrip("/")

    @property
    def heading(self) -> str:
        """The title or, failing that, the opening words."""
        return " ".join(self.title.split()) or " ".join(re.sub("<[^>]*>?", " ", self.content[:2000]).split())[:40]


class ArticleKey(NamedTuple):
    source: str  # A table's name, with its schema only if that is not the database's own.
    id: Any

    @property
    def id_text(self) -> str:
        return self.id.hex() if isinstance(self.id, bytes) else str(self.id)


class Status(StrEnum):
    """Whether a row was compared with the others and, if not, why."""

    OK = "ok"
    EMPTY = "empty"
    NO_TEXT = "no_text"
    TOO_LARGE = "too_large"
    UNDECODABLE = "undecodable"
    BOILERPLATE = "boilerplate"


class Kind(StrEnum):
    """What two articles are to each other, from the farthest apart to the closest."""

    DIFFERENT = "different"
    EXCERPT = "excerpt"
    TRUNCATED = "truncated"
    NEAR = "near"
    EXACT = "exact"

    @property
    def joins(self) -> bool:
        """Whether one hides behind the other, in one group."""
        return self not in (Kind.DIFFERENT, Kind.EXCERPT)

    @property
    def number(self) -> int:
        """Its place in `KINDS`, which stands for it in arrays."""
        return KINDS.index(self)


KINDS = tuple(Kind)


class Link(NamedTuple):
    copy: ArticleKey  # Or the excerpt.
    target: ArticleKey
    kind: Kind
    score: float
    coverage: float
    marked: bool


class Ruling(NamedTuple):
    """An operator's word on two articles or, if it is junk, on the body of one."""

    ruling: str  # same, different, junk or, on its way to being stored, clear.
    first: ArticleKey
    second: ArticleKey | None = None
    is_sampled: bool = False  # It was made on a merge that was drawn at random.


class DedupError(Exception):
    """A problem that the user can put right. The message names the cause and the cure."""


class DatabaseError(DedupError):
    """Something that MySQL refused, or could not be asked."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def without_passwords(text: str) -> str:
    """Hides the password of any database URL, such as one that an error quotes because it was misplaced."""
    return re.sub(r"(:/+[^:/\s]*:).*@|(?<![\w:/])([\w.-]+:)(?!/)\S+@(?=[\w.-]+[:/])", r"\1\2***@", text)
