"""Source rows, a page at a time and column by column, which keeps Python's work on each row small."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pipeline.article import Article, Status
from pipeline.dates import parse_date
from pipeline.db.columns import Column, Columns


class Page:
    """Text stays as bytes until it is asked for, so that it is decoded by the thread that is about to use it."""

    def __init__(self, rows: Sequence[Sequence[Any]], columns: Columns, encoding: str) -> None:
        """A row is the bytes of an id, a checksum, a body (None if too large), a title, a date and an id's weight."""
        keys, checksums, self._bodies, self._titles, self._dates, *weights = zip(*rows, strict=True)
        self._columns, self._encoding = columns, encoding
        self.ids: list[Any] = list(map(int if columns.id.is_integer else bytes, keys))
        if not (columns.id.is_integer or columns.id.is_bytes):
            self.ids = list(map(bytes.decode, self.ids))
        # These order the ids as their collation does.
        self.sort_keys = list(map(bytes, weights[0])) if weights else self.ids
        self.checksums = list(map(int, checksums))
        self.size = sum(map(len, filter(None, self._bodies)))

    def articles(self) -> list[Article]:
        return list(map(Article, self.contents()[0], self.titles(), self.dates()[0]))

    def contents(self) -> tuple[list[str], dict[int, Status]]:
        """The bodies, and by place in the page, the statuses of those that cannot be compared."""
        contents = self._decode(self._bodies, self._columns.content)
        faults = {place: fault for place, fault in enumerate(map(_fault, contents)) if fault}
        return contents, faults | {place: Status.TOO_LARGE for place in faults if self._bodies[place] is None}

    def titles(self) -> list[str]:
        # A title that its column cut short may end in part of a character.
        return self._decode(self._titles, self._columns.title, "ignore")

    def dates(self) -> tuple[list[datetime | None], int]:
        """The dates, and how many were given but are of no use."""
        written = [date.strip() for date in self._decode(self._dates, self._columns.date)]
        moments = [parse_date(date) if date else None for date in written]
        return moments, moments.count(None) - written.count("")

    def _decode(self, values: Sequence[Any], column: Column | None, errors: str = "replace") -> list[str]:
        codec = (column and column.hides_encoding and self._encoding) or "utf-8"
        return [str(value or b"", codec, errors) for value in values]


def _fault(content: str) -> Status | None:
    if not content or content.isspace():
        return Status.EMPTY
    return Status.UNDECODABLE if "\ufffd" in content and content.count("\ufffd") * 5 > len(content) else None
