"""Source rows, a page at a time and column by column, which keeps Python's work on each row small."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pipeline.article import Article, Status
from pipeline.dates import parse_date
from pipeline.db.columns import Column, Columns


class Page(NamedTuple):
    ids: list[Any]
    sort_keys: Sequence[Any]  # These order the ids as their collation does.
    checksums: list[int]
    articles: list[Article]
    faults: dict[int, Status]  # By place in the page, for the bodies that cannot be compared.
    bad_dates: int

    @classmethod
    def decode(cls, rows: Sequence[Sequence[Any]], columns: Columns, encoding: str) -> "Page":
        """A row is the bytes of an id, a checksum, a body, a title, a date, a too-large flag and a text id's weight."""

        def texts(values: Sequence[bytes], column: Column | None, errors: str = "replace") -> list[str]:
            codec = (column and column.hides_encoding and encoding) or "utf-8"
            return [value.decode(codec, errors) for value in values]

        keys, checksums, bodies, titles, dates, too_large, *weights = zip(*rows, strict=True)
        ids: list[Any] = list(keys)
        if not columns.id.is_bytes:
            ids = list(map(int if columns.id.is_integer else bytes.decode, keys))
        contents, written = texts(bodies, columns.content), [date.strip() for date in texts(dates, columns.date)]
        moments = [parse_date(date) if date else None for date in written]
        # A title that its column cut short may end in part of a character.
        articles = list(map(Article, contents, texts(titles, columns.title, "ignore"), moments))
        faults = {
            place: Status.TOO_LARGE if int(too_large[place]) else fault
            for place, fault in enumerate(map(_fault, contents))
            if fault
        }
        bad_dates = moments.count(None) - written.count("")
        return cls(ids, weights[0] if weights else ids, list(map(int, checksums)), articles, faults, bad_dates)


def _fault(content: str) -> Status | None:
    if not content or content.isspace():
        return Status.EMPTY
    return Status.UNDECODABLE if "\ufffd" in content and content.count("\ufffd") * 5 > len(content) else None
