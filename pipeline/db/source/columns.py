"""Looks at the source table, and either describes how to read it or says what must change first."""

import re
from typing import NamedTuple

from pymysql.constants import ER

from pipeline.db.server.connection import Connection, quote
from pipeline.model import DatabaseError, DedupError, suggestion
from pipeline.settings import SourceSettings


class Column(NamedTuple):
    name: str
    type: str
    collation: str | None
    nullable: bool
    counts_up: bool

    @property
    def is_integer(self) -> bool:
        return bool(re.match(r"(tiny|small|medium|big)?int\b", self.type))

    @property
    def is_bytes(self) -> bool:
        return bool(re.match(r"\w*(binary|blob)\b", self.type))

    @property
    def is_text(self) -> bool:
        return self.is_bytes or bool(re.match(r"\w*(char|text)\b", self.type))

    @property
    def can_be_key(self) -> bool:
        return self.is_integer or bool(re.match(r"(var)?(char|binary)\b", self.type))

    @property
    def width(self) -> int:
        """The most characters in a key of this type, as text."""
        return 20 if self.is_integer else int(re.sub(r"\D", "", self.type) or 1) * (2 if self.is_bytes else 1)

    @property
    def can_be_indexed(self) -> bool:
        return self.width <= 768  # InnoDB's limit, in utf8mb4.

    @property
    def hides_encoding(self) -> bool:
        """Crawlers put UTF-8 and GBK in latin1 and binary columns alike, and the column cannot say which."""
        return self.is_bytes or (self.collation or "").startswith("latin1")

    @property
    def weight(self) -> str:
        """SQL for bytes that sort as this column of text does. `WEIGHT_STRING` alone does not always give those."""
        name, collation = quote(self.name), self.collation or ""
        if collation == "big5_chinese_ci":
            return f"CAST(UPPER({name}) AS BINARY)"
        is_padded = not re.search("_0900_|_nopad_", collation)  # Then a line break sorts before the end of the text.
        return f"WEIGHT_STRING(CONCAT({name}, ' '))" if is_padded else f"WEIGHT_STRING({name})"

    @property
    def definition(self) -> str:
        """The type for a column that joins to this one."""
        if self.is_integer:
            return re.sub(r"\(\d+\)| zerofill", "", self.type)
        # Older servers call utf8mb3 utf8, which newer ones may take for utf8mb4.
        return f"{self.type} COLLATE {self.collation.replace('utf8_', 'utf8mb3_')}" if self.collation else self.type


class Columns(NamedTuple):
    id: Column
    content: Column
    title: Column | None
    date: Column | None
    url: Column | None
    site: Column | None


def split_name(connection: Connection, name: str) -> tuple[str, str]:
    """The schema and the rest of a table's name or prefix."""
    schema, _, rest = name.rpartition(".")
    return schema or connection.database.name, rest


def list_tables(connection: Connection, schema: str) -> dict[str, str]:
    """Each table's name and kind, which is VIEW or BASE TABLE."""
    return {row[0]: row[1] for row in connection.rows(f"SHOW FULL TABLES FROM {quote(schema)}")}


def list_columns(connection: Connection, table: str) -> list[Column]:
    schema, name = split_name(connection, table)
    try:
        rows = connection.rows(f"SHOW FULL COLUMNS FROM {quote(schema, name)}")
    except DatabaseError as error:
        if error.code != ER.NO_SUCH_TABLE:
            raise
        tables = list_tables(connection, schema)
        hint = suggestion(name, tables) or (f" It has {', '.join(list(tables)[:20])}." if tables else "")
        raise DedupError(
            f"There is no table {name} in database {schema}.{hint} Name yours with --table, "
            "let `gather-dedup init` find it, or fill a new one with `gather-dedup load`."
        ) from None
    return [
        Column(name, kind.decode() if isinstance(kind, bytes) else kind, collation, null == "YES", "auto_inc" in extra)
        for name, kind, collation, null, _, _, extra, *_ in rows
    ]


def indexed_columns(connection: Connection, table: str) -> dict[str, bool] | None:
    """The columns that lead an index which serves ranges of their whole value, and whether each is unique.

    None for a view.
    """
    schema, name = split_name(connection, table)
    rows = connection.rows(f"SHOW INDEX FROM {quote(schema, name)}")
    if not rows and list_tables(connection, schema).get(name) == "VIEW":
        return None
    compound = {row[2] for row in rows if row[3] > 1}
    # The last columns are MariaDB's Ignored, or MySQL's Visible and Expression.
    rows = [row for row in rows if row[10] not in ("HASH", "FULLTEXT") and row[13:] not in (("YES",), ("NO", None))]
    leading = [(row[4], not row[1] and row[2] not in compound) for row in rows if row[3] == 1 and row[7] is None]
    return dict(sorted(leading, key=lambda column: column[1]))


def find_columns(connection: Connection, settings: SourceSettings) -> Columns:
    columns = {column.name.lower(): column for column in list_columns(connection, settings.table)}
    table = settings.table

    def named(name: str, flag: str, other_cure: str = ".") -> Column:
        if name.lower() not in columns:
            names = [column.name for column in columns.values()]
            hint = suggestion(name, names) or f" It has {', '.join(names)}."
            raise DedupError(f"Table {table} has no column {name}.{hint} Name the right one with {flag}{other_cure}")
        return columns[name.lower()]

    def optional(name: str | None, usual: str, flag: str) -> Column | None:
        return columns.get(usual) if name is None else named(name, flag) if name else None

    return Columns(
        named(settings.id_column, "--id-column", f"; or, if it has no key, add one: {add_key(table, 'id')}"),
        named(settings.content_column, "--content-column"),
        optional(settings.title_column, "title", "--title-column"),
        optional(settings.date_column, "published_at", "--date-column"),
        optional(settings.url_column, "url", "--url-column"),
        optional(settings.site_column, "site", "--site-column"),
    )


def require_readable(settings: SourceSettings, columns: Columns, indexed: dict[str, bool] | None) -> None:
    table, key = settings.table, columns.id
    if not key.can_be_key:
        raise DedupError(
            f"Column {key.name} of {table} is {key.type}, but a key must be an integer, CHAR, VARCHAR or BINARY. "
            f"Name another with --id-column, or add one and name that: {add_key(table, 'row_id')}"
        )
    if indexed is not None and key.name not in indexed:
        cure = "make this one a key" if key.can_be_indexed else "add one and name that"
        raise DedupError(
            f"Column {key.name} of {table} has no B-tree index on its whole value, so every page would read the whole "
            f"table. Name a key with --id-column, or {cure}: "
            + (add_index(table, key.name) if key.can_be_indexed else add_key(table, "row_id"))
        )
    if not columns.content.is_text:
        raise DedupError(
            f"Column {columns.content.name} of {table} holds no text. Name the body with --content-column."
        )
    for column in (columns.content, columns.title):
        if column and column.hides_encoding and not settings.encoding:
            raise DedupError(
                f"Column {column.name} of {table} is {'binary' if column.is_bytes else 'latin1'}, which does not "
                "say how its text is encoded. Say so with --encoding utf-8, --encoding gbk or --encoding latin1."
            )


def add_key(table: str, name: str) -> str:
    return f"ALTER TABLE {quote(*table.split('.')) % ()} ADD COLUMN {name} BIGINT NOT NULL AUTO_INCREMENT UNIQUE KEY"


def add_index(table: str, column: str) -> str:
    return f"ALTER TABLE {quote(*table.split('.'))} ADD UNIQUE KEY ({quote(column)}) USING BTREE" % ()
