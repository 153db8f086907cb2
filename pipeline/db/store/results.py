"""Writes the tables that users read. A pass does all of it in one transaction, once every row is judged."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pipeline.db.server.connection import Connection, Row
from pipeline.db.source.sources import Sources, by_source
from pipeline.db.store.schema import Tables
from pipeline.model import ArticleKey

ARTICLE_COLUMNS = (
    "source",
    "article_id",
    "original_source",
    "original_id",
    "is_original",
    "status",
    "simhash",
    "source_site",
    "source_published_at",
)
PAGE_ROWS = 10_000


def as_stored(ids: list[Any], key_type: str) -> list[Any]:
    """Where the tables' keys differ, all are stored as text."""
    return [ArticleKey("", one).id_text for one in ids] if "COLLATE" in key_type else ids


class Results:
    def __init__(self, connection: Connection, shown: Tables, tables: Tables, key_type: str, version: int) -> None:
        """It writes to `tables`, which are the `shown` ones or a draft that is about to replace them."""
        self._connection, self.tables, self.key_type = connection, tables, key_type
        self._versioned = shown if shown == tables or shown.shape(connection).names_sources else None
        names = [tables["articles"], tables["deletions"], (self._versioned or tables)["articles"]]
        tops = [connection.value(f"SELECT MAX(version) FROM {name}") for name in names]
        self.were_empty = tops[0] is None
        self.are_the_first = self.were_empty and tops[2] is None  # So there is nothing to delete.
        self.version: int = max(version, *(top or 0 for top in tops))

    def add_articles(self, columns: Mapping[str, Sequence[Any]]) -> None:
        """Takes the `ARTICLE_COLUMNS` of articles that have no row."""
        self._insert_versioned("articles", columns)

    def write_articles(self, columns: Mapping[str, Sequence[Any]]) -> None:
        """The same for any articles. A row that is as it was keeps its version."""
        keys = list(map(ArticleKey, columns["source"], columns["article_id"]))
        wanted = dict.fromkeys(zip(*(columns[name] for name in ARTICLE_COLUMNS), strict=True))
        outdated = [row[0] for row in self._stored(keys, ARTICLE_COLUMNS) if wanted.pop(row[1:], True)]
        self._connection.rows_for(f"DELETE FROM {self.tables['articles']} WHERE version IN %s", outdated)
        self.add_articles({name: [row[at] for row in wanted] for at, name in enumerate(ARTICLE_COLUMNS)})

    def delete_articles(self, keys: Sequence[ArticleKey]) -> None:
        stored = list(map(ArticleKey, [key.source for key in keys], as_stored([key.id for key in keys], self.key_type)))
        self._delete(list(self._stored(stored, ARTICLE_COLUMNS[:2])))

    def delete_all_but(self, is_kept: Callable[[ArticleKey], bool], sources: Sources) -> None:
        # Nobody can be following tables that have no versions.
        if (shown := self._versioned) and not self.are_the_first:
            sql, last = f"SELECT version, source, article_id FROM {shown['articles']} WHERE version > %s", -1
            while rows := self._connection.rows(f"{sql} ORDER BY 1 LIMIT {PAGE_ROWS}", last):
                self._delete([row for row in rows if not is_kept(sources.key(*row[1:]))])
                last = rows[-1][0]

    def clear_groups(self) -> None:
        for name in ("links", "sizes"):
            self._connection.rows(f"DELETE FROM {self.tables[name]}")

    def write_sizes(self, outdated: Sequence[int], columns: Mapping[str, Sequence[Any]]) -> None:
        self._connection.rows_for(f"DELETE FROM {self.tables['sizes']} WHERE slot IN %s", outdated)
        self._connection.insert(self.tables["sizes"], columns)

    def write_links(self, outdated: Sequence[int], spelt: Iterable[tuple[Sequence[str], Sequence[str]]]) -> None:
        """Takes parcels of the columns' names and the rows that `spell_rows` made of them."""
        self._connection.rows_for(f"DELETE FROM {self.tables['links']} WHERE link_id IN %s", outdated)
        for names, rows in spelt:
            self._connection.insert_spelt(self.tables["links"], names, rows)

    def _stored(self, keys: Sequence[ArticleKey], columns: Sequence[str]) -> Iterator[Row]:
        """With its version first."""
        sql = f"SELECT version, {', '.join(columns)} FROM {self.tables['articles']}"
        sql += " WHERE article_id IN %s AND source = %s"
        for source, ids in by_source(keys).items():
            exactly = set(ids)  # The column's collation may take others for the same.
            yield from (row for row in self._connection.rows_for(sql, ids, source) if row[2] in exactly)

    def _delete(self, rows: Sequence[Row]) -> None:
        self._connection.rows_for(
            f"DELETE FROM {self.tables['articles']} WHERE version IN %s", [row[0] for row in rows]
        )
        ids = [ArticleKey(*row[1:]).id_text for row in rows]
        self._insert_versioned("deletions", {"source": [row[1] for row in rows], "article_id": ids})

    def _insert_versioned(self, table: str, columns: Mapping[str, Sequence[Any]]) -> None:
        first, self.version = self.version + 1, self.version + len(columns["source"])
        self._connection.insert(self.tables[table], {**columns, "version": range(first, self.version + 1)})


def is_intact(connection: Connection, tables: Tables, counts: Mapping[str, int]) -> bool:
    """Whether the tables agree with one another and with the last pass's counts. If not, someone has edited them."""
    original = "CRC32(CRC32(CONCAT(original_source, ':', HEX(original_id))))"

    is_own = "article_id = original_id AND source = original_source"
    [(articles, compared, misflagged, copies, of_copies)] = connection.rows(
        f"SELECT COUNT(*), SUM(status = 'ok'), SUM(is_original <> ({is_own})), SUM(NOT is_original), "
        f"SUM(IF(is_original, 0, {original})) FROM {tables['articles']}"
    )
    [(groups, of_groups)] = connection.rows(f"SELECT COUNT(*), SUM((size - 1) * {original}) FROM {tables['sizes']}")
    links = connection.value(f"SELECT COUNT(*) FROM {tables['links']}")
    found = [number or 0 for number in (articles, compared, copies, groups, links, misflagged, of_copies)]
    return found == [*(counts[name] for name in ("articles", "ok", "duplicates", "groups", "links")), 0, of_groups or 0]
