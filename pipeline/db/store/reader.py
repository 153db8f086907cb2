"""Reads results for people. What a query costs depends on the rows it returns, not on the size of the table."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from pipeline.db.server.connection import Connection, Row
from pipeline.db.source.columns import list_columns
from pipeline.db.source.table import Source, SourceRow, id_text
from pipeline.db.store.schema import NAMES, State, Tables, read_state, require_source
from pipeline.model import Article, DedupError
from pipeline.settings import Settings

GROUP_COLUMNS = ("original_id", "size", "published_at", "title")
RELATIVE_COLUMNS = ("article_id", "relation", "score", "published_at", "title")
ADOPTED = ("id_column", "content_column", "title_column", "date_column", "encoding", "threshold", "keywords")
PAGE_ROWS = 500


class Reader:
    """The settings that the results were made with stand in for any left at their defaults."""

    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.connection, self.settings = connection, settings
        self.tables = Tables.named(connection, settings.prefix)
        existing = self.tables.existing(connection)
        self._state = read_state(connection, self.tables) if len(existing) == len(NAMES) else None
        if self._state:
            defaults, table = Settings(), self._state.source
            stored = {name: self._state.settings[name] for name in ADOPTED}
            stored["table"] = table if "." in table else f"{self.tables.schema}.{table}"
            unset = {
                name: value for name, value in stored.items() if getattr(settings, name) == getattr(defaults, name)
            }
            self.settings = replace(settings, **unset)
            if "table" not in unset:
                list_columns(connection, settings.table)  # Says so if there is no such table.
            require_source(connection, self.tables, self._state, self.settings.table)

    @property
    def has_results(self) -> bool:
        return self._state is not None

    def require_results(self) -> State:
        if not self._state:
            raise DedupError(f"There are no results in {self.tables} yet. Make them with `gather-dedup run`.")
        return self._state

    @cached_property
    def source(self) -> Source:
        return Source.find(self.connection, self.settings).salted(self._state.salt if self._state else 0)

    def table(self, name: str) -> str:
        """A result table's name as SQL, or an error if there are no results."""
        self.require_results()
        return self.tables[name]

    def counts(self) -> dict[str, int]:
        """Of articles, duplicates, groups and each status, as the last pass left them."""
        return dict(json.loads(self.connection.value(f"SELECT counts FROM {self.table('state')}") or "{}"))

    def find(self, typed_id: str) -> SourceRow:
        if rows := self._rows_with(typed_id):
            return rows[0]
        raise DedupError(f"Table {self.source.table} has no article with the id {typed_id}.")

    def find_id(self, typed_id: str) -> Any:
        """The id as the source spells it, or as it was typed if the source has no such row."""
        return next((row.id for row in self._rows_with(typed_id)), self.source.parse_id(typed_id))

    def originals(self, ids: Sequence[Any]) -> dict[Any, Any]:
        sql = f"SELECT article_id, original_id FROM {self.table('articles')} WHERE article_id IN %s"
        return {row[0]: row[1] for row in self.connection.rows_for(sql, ids)}

    def groups(self, limit: int | None) -> Iterator[Row]:
        """`GROUP_COLUMNS`, largest group first."""
        sql = f"SELECT original_id, size FROM {self.table('sizes')} ORDER BY size DESC, original_id DESC"
        return self._with_headings(sql + f" LIMIT {limit}" * bool(limit))

    def relatives(self, key: Any) -> Iterator[Row]:
        """`RELATIVE_COLUMNS` for an article's group, original first, and the excerpts that are linked to the group."""
        articles, links = self.table("articles"), self.table("links")
        original = self.originals([key]).get(key)
        if original is None:
            raise DedupError(f"No pass has read article {id_text(key)} yet. Make one with `gather-dedup run`.")
        best_link = f"FROM {links} l WHERE l.article_id = a.article_id AND kind <> 'excerpt' ORDER BY marked LIMIT 1"
        members = (
            f"SELECT a.article_id, IF(a.article_id = original_id, IF(status = 'ok', 'original', status), "
            f"IFNULL((SELECT IF(marked, 'marked same', kind) {best_link}), 'marked same')), (SELECT score {best_link}) "
            f"FROM {articles} a WHERE original_id = %s ORDER BY a.article_id <> original_id, "
            "published_microseconds IS NULL, published_microseconds, a.article_id"
        )
        yield from self._with_headings(members, original)
        for near, far, relation in (
            ("duplicate_of", "article_id", "excerpt of it"),
            ("article_id", "duplicate_of", "contains it"),
        ):
            yield from self._with_headings(
                f"SELECT l.{far}, '{relation}', score FROM {articles} a JOIN {links} l ON l.{near} = a.article_id "
                "WHERE original_id = %s AND kind = 'excerpt' ORDER BY 1",
                original,
            )

    def _rows_with(self, typed_id: str) -> list[SourceRow]:
        return list(self.source.rows(self.connection, [self.source.parse_id(typed_id)]).values())

    def _with_headings(self, sql: str, *arguments: Any) -> Iterator[Row]:
        """Adds a date and a title to rows that begin with an id."""
        source = self.source
        with Connection(self.connection.database) as second, second.stream(sql, *arguments) as rows:
            while page := rows.fetchmany(PAGE_ROWS):
                articles = source.articles(self.connection, [row[0] for row in page])
                for row in page:
                    article = articles.get(row[0], Article("(deleted)"))
                    yield *row, article.published_at, article.heading
