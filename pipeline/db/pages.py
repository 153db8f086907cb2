"""Source rows, a page at a time and column by column, which keeps Python's work on each row small."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from pipeline.db.bundles import Bundle
from pipeline.db.source.columns import Column, Columns
from pipeline.model import Article
from pipeline.text.dates import parse_date

ID, CHECKSUM, BODY, TITLE, DATE, WEIGHT = range(6)  # The columns of a page's bundle. Only a collated id has a weight.


class Page:
    """Text stays as bytes until it is asked for, so that it is decoded by the thread that is about to use it."""

    def __init__(self, bundle: Bundle, columns: Columns, encoding: str, too_large: Sequence[int] = ()) -> None:
        self._bundle, self._columns, self._encoding = bundle, columns, encoding
        self.too_large = too_large  # The places of bodies that were left on the server.
        self.ids: list[Any] = bundle.cells(ID)
        if not columns.id.is_bytes:
            self.ids = list(map(int if columns.id.is_integer else bytes.decode, self.ids))
        # These order the ids as their collation does.
        self.sort_keys = bundle.cells(WEIGHT) if columns.id.collation else self.ids
        self.checksums = list(map(int, bundle.cells(CHECKSUM)))
        self.size = len(bundle.columns[BODY])

    def articles(self) -> list[Article]:
        bodies = self._bundle.strings(BODY, self._codec(self._columns.content), "replace")
        return list(map(Article, bodies, self.titles(), self.dates()[0]))

    def joined_bodies(self) -> tuple[str, str]:
        """The bodies as one string, and the boundary that follows each."""
        return self._bundle.text(BODY, self._codec(self._columns.content), "replace"), self._bundle.boundary

    def titles(self) -> list[str]:
        # A title that its column cut short may end in part of a character.
        return self._bundle.strings(TITLE, self._codec(self._columns.title), "ignore")

    def dates(self) -> tuple[list[datetime | None], int]:
        """The dates, and how many were given but are of no use."""
        written = list(map(str.strip, self._bundle.strings(DATE, self._codec(self._columns.date), "replace")))
        moments = [parse_date(date) if date else None for date in written]
        return moments, moments.count(None) - written.count("")

    def _codec(self, column: Column | None) -> str:
        return (column and column.hides_encoding and self._encoding) or "utf-8"
