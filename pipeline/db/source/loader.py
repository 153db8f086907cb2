"""Imports records into the source table: all of them or none, and never over or beside a row that is there."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any

from pipeline.db.batching import batches_by_size, read_ahead
from pipeline.db.server.connection import STATEMENT_CHARACTERS, Connection, Row, quote
from pipeline.db.source.columns import Column, find_columns, list_columns, list_tables, split_name
from pipeline.formats.files import Record
from pipeline.model import DedupError
from pipeline.settings import Settings
from pipeline.text.dates import microseconds, parse_date

Identity = tuple[str, datetime | None]  # A digest of a row's texts, and its date.


def load(connection: Connection, settings: Settings, records: Iterable[Record]) -> tuple[int, int]:
    """How many records were added, and how many were there already."""
    pages = batches_by_size(records, lambda record: len(record.content or "") + 200, STATEMENT_CHARACTERS)
    first_page = next(pages, [])
    schema, name = split_name(connection, settings.table)
    is_new = name not in list_tables(connection, schema)
    if is_new:
        _create(connection, quote(schema, name), settings, all(_is_integer(record.id or "0") for record in first_page))
    loader, total = _Loader(connection, settings), 0
    with connection.transaction():
        for page in chain([first_page], read_ahead(pages)):
            loader.add(page)
            total += len(page)
    return loader.added, total - loader.added


def _create(connection: Connection, table: str, settings: Settings, has_integer_ids: bool) -> None:
    key = "BIGINT AUTO_INCREMENT" if has_integer_ids else "VARCHAR(700) COLLATE utf8mb4_bin"
    columns = {
        settings.id_column: f"{key} NOT NULL PRIMARY KEY",
        settings.title_column or "title": "TEXT",
        settings.content_column: "LONGTEXT",
        "url": "TEXT",
        settings.date_column or "published_at": "DATETIME",
    }
    definitions = ", ".join(f"{quote(name)} {kind}" for name, kind in columns.items())
    connection.rows(f"CREATE TABLE IF NOT EXISTS {table} ({definitions}) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4")


def _is_integer(text: str) -> bool:
    return bool(re.fullmatch(r"0|-?[1-9][0-9]{0,18}", text)) and abs(int(text)) < 2**63


class _Loader:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.added = 0
        self._connection, self._table = connection, quote(*split_name(connection, settings.table))
        self._key, content, title, self._date = find_columns(connection, settings)
        url = next(
            (column for column in list_columns(connection, settings.table) if column.name.lower() == "url"), None
        )
        texts = {"content": content, "title": title, "url": url}
        self._texts: dict[str, Column] = {
            field: column for field, column in texts.items() if column and column != self._key
        }
        self._largest_row = connection.value("SELECT @@max_allowed_packet") // 2 - 4096
        if content.hides_encoding:
            raise DedupError(
                f"Column {content.name} is latin1 or binary. Load into another --table, which will be made."
            )

    def add(self, records: Sequence[Record]) -> None:
        keys = [self._key_of(record) for record in records]
        sql = f"{self._identities} WHERE {quote(self._key.name)} IN %s"
        taken = {
            row[0]: _identity(row) for row in self._connection.rows_for(sql, [key for key in keys if key is not None])
        }
        rows = []
        for key, record in zip(keys, records, strict=True):
            texts, date = [getattr(record, field) for field in self._texts], self._date_of(record)
            whole = "\0".join(text or "" for text in texts).encode()
            identity = _identity((key, hashlib.sha256(whole).hexdigest(), str(date or "")))
            if len(whole) > self._largest_row:
                raise DedupError(f"{record.place} is too large for the server. Remove it, or raise max_allowed_packet.")
            if key in taken and taken[key] != identity:
                raise DedupError(
                    f"{record.place}: another article has the id {record.id}, so nothing was loaded. Give the rows "
                    "new ids or none, or load them into another --table."
                )
            if key is None and self._unclaimed[identity]:
                self._unclaimed[identity] -= 1
            elif key not in taken:
                rows.append((key, *texts, *[date] * bool(self._date)))
                taken |= {} if key is None else {key: identity}
        columns = [column.name for column in (self._key, *self._texts.values(), self._date) if column]
        self._connection.insert(self._table, {name: [row[at] for row in rows] for at, name in enumerate(columns)})
        self.added += len(rows)

    @cached_property
    def _unclaimed(self) -> Counter[Identity]:
        """The rows that were there, each of which excuses one equal record that has no id."""
        with self._connection.stream(self._identities) as rows:
            return Counter(map(_identity, rows))

    @property
    def _identities(self) -> str:
        texts = ", ".join(f"IFNULL(CONVERT({quote(column.name)} USING utf8mb4), '')" for column in self._texts.values())
        date = f"LEFT({quote(self._date.name)}, 100)" if self._date else "NULL"
        return f"SELECT {quote(self._key.name)}, SHA2(CONCAT_WS('\\0', {texts}), 256), {date} FROM {self._table}"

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
        if self._date.is_integer:
            return (microseconds(record.published_at) or 0) // 10**6
        return record.published_at.date() if self._date.type == "date" else record.published_at.replace(microsecond=0)


def _identity(row: Row) -> Identity:
    return row[1], parse_date(row[2]) if row[2] else None
