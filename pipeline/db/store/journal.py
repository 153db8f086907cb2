"""Reads and writes the journal's entries, whose contents mean nothing here."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.db.batching import batches
from pipeline.db.server.connection import Connection
from pipeline.model import DedupError

ENTRIES_AT_ONCE = 50


class MissingEntriesError(DedupError):
    def __init__(self, *_: object) -> None:
        super().__init__("The results were rebuilt just now, or are damaged. Try again, or make a pass to mend them.")


class JournalEntry(NamedTuple):
    contents: bytes
    sketches: bytes = b""
    labels: bytes = b""


class Journal(NamedTuple):
    connection: Connection
    table: str

    def read(self, after: int, last: int) -> Iterator[tuple[int, int, bytes]]:
        """Each entry's number, token and contents."""
        sql = f"SELECT entry, token, contents FROM {self.table} WHERE entry > %s AND entry <= %s ORDER BY 1"
        for start in range(after, last, ENTRIES_AT_ONCE):
            rows = self.connection.rows(sql, start, end := min(start + ENTRIES_AT_ONCE, last))
            if len(rows) < end - start:
                raise MissingEntriesError
            yield from rows

    def token_of(self, entry: int) -> int | None:
        token: int | None = self.connection.value(f"SELECT token FROM {self.table} WHERE entry = %s", entry)
        return token

    def sketches(self, spans: Sequence[tuple[int, int, int]]) -> Iterator[bytes]:
        """Each span is an entry, and a start and a length in bytes."""
        for some in batches(spans, ENTRIES_AT_ONCE // 5):
            one = "SELECT {0}, SUBSTRING(sketches, {1} + 1, {2}) FROM {table} WHERE entry = {0}"
            found = {
                row[0]: row[1]
                for row in self.connection.rows(
                    " UNION ALL ".join(one.format(*span, table=self.table) for span in some)
                )
            }
            if any(len(found.get(entry, b"")) != length for entry, _, length in some):
                raise MissingEntriesError
            yield from (found.get(entry, b"") for entry, _, _ in some)

    def labels_with(self, text: bytes, after: int, last: int) -> Iterator[tuple[int, bytes]]:
        """The entries whose labels hold some text, and those labels; the newest first."""
        sql = f"SELECT entry, labels FROM {self.table} WHERE entry > %s AND entry <= %s AND LOCATE(%s, labels)"
        while rows := self.connection.rows(f"{sql} ORDER BY 1 DESC LIMIT {ENTRIES_AT_ONCE // 5}", after, last, text):
            yield from rows
            last = rows[-1][0] - 1

    def append(self, number: int, token: int, entry: JournalEntry) -> None:
        self.connection.save(self.table, {"entry": number, "token": token, **entry._asdict()})

    def keep_only(self, after: int, last: int) -> None:
        """A few at a time, as each is large."""
        sql = f"SELECT entry FROM {self.table} WHERE entry <= %s OR entry > %s"
        for some in batches((row[0] for row in self.connection.rows(sql, after, last)), ENTRIES_AT_ONCE):
            self.connection.rows(f"DELETE FROM {self.table} WHERE entry IN %s", some)
