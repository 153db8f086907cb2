"""Imports records into the source table: all of them or none, and never over or beside a row that is there."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from pipeline.db.batching import batches_by_size, read_ahead
from pipeline.db.server.connection import STATEMENT_CHARACTERS, Connection, quote
from pipeline.db.source.columns import find_columns, list_tables, split_name
from pipeline.formats.fields import FLAGS
from pipeline.formats.files import Record
from pipeline.model import DatabaseError, DedupError
from pipeline.settings import SourceSettings
from pipeline.text.dates import as_written, is_timed, microseconds, parse_date

Identity = tuple[str, datetime | None]  # A digest of a row's texts, and its date.
PAGE_ROWS = 1000  # MyISAM makes writers wait for each read.


class Loaded(NamedTuple):
    added: int
    present: int  # Records that the table had already.
    notes: Counter[str]  # What the user should be told, each with its count, or with 0 if it counts nothing.

    def remarks(self) -> list[str]:
        notes = {"Passed over, as they are already there": self.present} if self.present else {}
        return [f"{note}: {count:,}." if count else f"{note}." for note, count in (notes | self.notes).items()]


def named_fields(settings: SourceSettings) -> dict[str, str | None]:
    """The name of each part, in files and in the table. None means the part's own name, and empty means no column."""
    return {
        "id": settings.id_column,
        "title": settings.title_column,
        "content": settings.content_column,
        "url": settings.url_column,
        "published_at": settings.date_column,
        "site": settings.site_column,
    }


def load(
    connection: Connection, settings: SourceSettings, records: Iterable[Record], notes: Counter[str] | None = None
) -> Loaded:
    pages = batches_by_size(records, lambda record: len(record.content or "") + 200, STATEMENT_CHARACTERS)
    first_page = next(pages, [])
    schema, name = split_name(connection, settings.table)
    if name not in list_tables(connection, schema):
        _create(connection, quote(schema, name), settings, all(_is_integer(record.id or "0") for record in first_page))
    loader, total = _Loader(connection, settings), 0
    with connection.transaction() if _can_roll_back(connection, schema, name) else loader.undoing():
        for page in chain([first_page], read_ahead(pages)):
            loader.add(page)
            total += len(page)
    loader.notes.update(notes)
    return Loaded(loader.added, total - loader.added, loader.notes)


def _create(connection: Connection, table: str, settings: SourceSettings, has_integer_ids: bool) -> None:
    key = "BIGINT AUTO_INCREMENT" if has_integer_ids else "VARCHAR(700) COLLATE utf8mb4_bin"
    kinds = {"id": f"{key} NOT NULL PRIMARY KEY", "content": "LONGTEXT", "published_at": "DATETIME"}
    columns: dict[str, str] = {}
    for part, name in named_fields(settings).items():
        columns.setdefault(name or part, kinds.get(part, "TEXT"))  # The URL may be the id.
    definitions = ", ".join(f"{quote(name)} {kind}" for name, kind in columns.items())
    connection.rows(f"CREATE TABLE IF NOT EXISTS {table} ({definitions}) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4")


def _can_roll_back(connection: Connection, schema: str, name: str) -> bool:
    engines = "information_schema.TABLES JOIN information_schema.ENGINES USING (ENGINE)"
    sql = f"SELECT TRANSACTIONS FROM {engines} WHERE TABLE_SCHEMA = %s AND TABLE_NAME = %s"
    return bool(connection.value(sql, schema, name) != "NO")


def _is_integer(text: str) -> bool:
    return bool(re.fullmatch(r"0|-?[1-9][0-9]{0,18}", text)) and abs(int(text)) < 2**63


class _Loader:
    def __init__(self, connection: Connection, settings: SourceSettings) -> None:
        self.added, self.notes = 0, Counter[str]()
        self._connection, self._table = connection, quote(*split_name(connection, settings.table))
        found, names = find_columns(connection, settings), named_fields(settings)
        url, site = (column if column and column.is_text else None for column in (found.url, found.site))
        columns = {"content": found.content, "title": found.title, "url": url, "site": site, "published_at": found.date}
        self._key, self._date = found.id, found.date
        self._homeless = [part for part, column in columns.items() if not column and names[part] != ""]
        self._columns = {part: column for part, column in columns.items() if column and column != found.id}
        self._texts = [part for part in ("content", "title", "url") if part in self._columns]
        self._largest_row = connection.value("SELECT @@max_allowed_packet") // 2 - 4096
        self._sent: Counter[tuple[Any, str]] | None = None  # Each row's key, if it had one, and digest.
        if found.content.hides_encoding:
            raise DedupError(
                f"Column {found.content.name} is latin1 or binary. Load into another --table, which will be made."
            )

    def add(self, records: Sequence[Record]) -> None:
        keys = [self._key_of(record) for record in records]
        taken = dict(self._stored(self._connection, [key for key in keys if key is not None]))
        new = []
        for key, record in zip(keys, records, strict=True):
            identity = self._identity_of(record)
            # The row may have been loaded when its title or date had a name that was not recognised.
            unguessed: dict[str, Any] = {part: None for part in record.guessed if part != "content"}
            alike = [identity, self._identity_of(record._replace(**unguessed))] if unguessed else [identity]
            if key in taken and taken[key] not in alike:
                raise DedupError(
                    f"{record.place}: another article has the id {record.id} (a space before or after an id does not "
                    "count), so nothing was loaded. Give the rows new ids or none, or load them into another --table."
                )
            if key is None and (twin := next((each for each in alike if self._unclaimed[each]), None)):
                self._unclaimed[twin] -= 1
            elif key not in taken:
                new.append((key, record))
                taken |= {} if key is None else {key: identity}
                if self._sent is not None:
                    self._sent[key, identity[0]] += 1
        self._insert([key for key, _ in new], [record for _, record in new])

    @contextmanager
    def undoing(self) -> Iterator[None]:
        """Stands in for a transaction. It takes no lock, so it tells its own rows from a crawler's by their text."""
        self._sent = sent = Counter[tuple[Any, str]]()
        key = quote(self._key.name)
        highest = self._connection.value(f"SELECT MAX({key}) FROM {self._table}")
        try:
            yield
        except BaseException as failure:
            try:
                with Connection(self._connection.database) as connection:  # The failure may have ended the other.
                    given = [key for key, _ in sent if key is not None]
                    ours = {key for key, (digest, _) in self._stored(connection, given) if sent[key, digest]}
                    for made, (digest, _) in self._stored_after(connection, highest) if len(given) < len(sent) else ():
                        if made not in ours and sent[None, digest]:
                            sent[None, digest] -= 1
                            ours.add(made)
                    connection.rows_for(f"DELETE FROM {self._table} WHERE {key} IN %s", list(ours))
            except DatabaseError as error:
                raise DedupError(
                    f"{failure} The table has no transactions, and the rows loaded so far could not be removed: "
                    f"{error} Load again, and they will be passed over."
                ) from None
            raise

    def _insert(self, keys: list[Any], records: list[Record]) -> None:
        values = {self._key.name: keys}
        for part, column in self._columns.items():
            cells = [self._date_of(record) if part == "published_at" else getattr(record, part) for record in records]
            if not column.nullable and (column.is_text or column.is_integer):
                cells = [cell or ("" if column.is_text else 0) for cell in cells]
            if part != "site" or any(cells):  # A table for one site may give it as the column's default.
                values[column.name] = cells
        self._connection.insert(self._table, values)
        self.added += len(records)
        for part in self._homeless:
            if count := sum(bool(getattr(record, part)) for record in records):
                self.notes[f"Values of {part} left out, as the table has no such column (see {FLAGS[part]})"] += count

    @cached_property
    def _unclaimed(self) -> Counter[Identity]:
        """The rows that were there, each of which excuses one equal record that has no id."""
        return Counter(identity for _, identity in self._stored_after(self._connection, None))

    def _stored(self, connection: Connection, keys: Sequence[Any]) -> Iterator[tuple[Any, Identity]]:
        rows = connection.rows_for(f"{self._identities} WHERE {quote(self._key.name)} IN %s", keys)
        return ((key, _identity(digest, date)) for key, digest, date in rows)

    def _stored_after(self, connection: Connection, last: int | None) -> Iterator[tuple[Any, Identity]]:
        key = quote(self._key.name)
        sql = f"{self._identities} WHERE {key} > %s ORDER BY {key} LIMIT {PAGE_ROWS}"
        while rows := connection.rows(sql, -(2**63) if last is None else last):
            yield from ((key, _identity(digest, date)) for key, digest, date in rows)
            last = rows[-1][0]

    @property
    def _identities(self) -> str:
        names = (quote(self._columns[part].name) for part in self._texts)
        texts = ", ".join(f"IFNULL(CONVERT({name} USING utf8mb4), '')" for name in names)
        date = f"LEFT({quote(self._date.name)}, 100)" if self._date else "NULL"
        return f"SELECT {quote(self._key.name)}, SHA2(CONCAT_WS('\\0', {texts}), 256), {date} FROM {self._table}"

    def _identity_of(self, record: Record) -> Identity:
        whole = "\0".join(getattr(record, part) or "" for part in self._texts).encode()
        if len(whole) > self._largest_row:
            raise DedupError(f"{record.place} is too large for the server. Remove it, or raise max_allowed_packet.")
        return _identity(hashlib.sha256(whole).hexdigest(), str(self._date_of(record) or ""))

    def _key_of(self, record: Record) -> Any:
        if record.id is None and not self._key.counts_up:
            raise DedupError(f"{record.place} has no id, and the table makes none. Give every row one.")
        if record.id is None or not self._key.is_integer:
            return record.id
        if not re.fullmatch(r"-?\d{1,20}", record.id):
            raise DedupError(
                f"{record.place}: the id {record.id[:40]!r} is not a whole number, as the table's ids are. "
                "Correct it, or load the file into another --table."
            )
        return int(record.id)

    def _date_of(self, record: Record) -> Any:
        if not self._date or not record.published_at:
            return None
        moment = as_written(record.published_at).replace(microsecond=0)
        if self._date.is_integer:
            return (microseconds(moment) or 0) // 10**6
        if self._date.type == "date":
            return moment.date()
        # A stored midnight means "no time", which 08:00 in Beijing must not turn into.
        return moment.replace(second=1) if is_timed(record.published_at) and moment.time() == time.min else moment


def _identity(digest: str, date: str | None) -> Identity:
    """Midnight and the second after it are one date, as `_date_of` may store either."""
    return digest, parse_date(date.replace(" 00:00:01", "")) if date else None
