"""An article, as the rest of the package sees it."""

import re
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from itertools import chain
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


class Fingerprints(NamedTuple):
    """What is kept of some source rows, column by column."""

    ids: Sequence[Any]
    sort_keys: Sequence[Any]  # These order the ids as their collation does.
    statuses: Sequence[str]
    simhashes: Sequence[int | None]
    published: Sequence[int | None]  # In microseconds.
    checksums: Sequence[int]
    sketches: Sequence[bytes]

    @classmethod
    def join(cls, parts: Sequence["Fingerprints"]) -> "Fingerprints":
        return cls._make([*chain.from_iterable(part[field] for part in parts)] for field in range(len(cls._fields)))
