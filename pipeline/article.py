"""An article, as the rest of the package sees it."""

import re
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

MOST_BYTES = 16 * 2**20  # Of a body as stored, markup and inline images included.
MOST_TOKENS = 200_000  # The longest of 61,654 real articles has a sixth of this.
MOST_TITLE = 500


class Article(NamedTuple):
    content: str
    title: str = ""
    published_at: datetime | None = None

    @property
    def heading(self) -> str:
        """The title or, failing that, the opening words."""
        return " ".join(self.title.split()) or " ".join(re.sub("<[^>]*>?", " ", self.content[:2000]).split())[:40]


class Status(StrEnum):
    """Whether a row was compared with the others and, if not, why."""

    OK = "ok"
    EMPTY = "empty"
    NO_TEXT = "no_text"
    TOO_LARGE = "too_large"
    UNDECODABLE = "undecodable"


class Fingerprint(NamedTuple):
    """What is kept of a source row."""

    id: Any
    sort_key: bytes | None  # Orders a text id as its collation does.
    status: str
    simhash: int | None
    published: int | None  # In microseconds.
    checksum: int
    sketch: bytes
