"""Writes the result tables, and reads back what a pass needs of them.

A pass stores fingerprints page by page, under a new generation. Everything that points from one row to another
changes in one last transaction, which also settles that generation.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.db.server.connection import Connection, Row
from pipeline.db.source.columns import Column
from pipeline.db.source.table import sort_key
from pipeline.db.store.runs import Run
from pipeline.db.store.schema import State, Tables
from pipeline.model import Stored

LOAD_ROWS = 5000


class Results:
    def __init__(self, connection: Connection, tables: Tables, state: State) -> None:
        self.connection, self.tables, self.state, self.generation = connection, tables, state, state.generation + 1

    def stored(self, key: Column, after: int = 0) -> Iterator[list[Stored]]:
        """Pages of the rows stored after a generation, without their SimHashes."""
        columns = f"article_id, {sort_key(key, 'article_id')}, status, NULL, published_microseconds, source_checksum"
        newer = f" WHERE generation > {after}" if after else ""
        with self.connection.stream(f"SELECT {columns}, sketch FROM {self.tables['articles']}{newer}") as rows:
            while page := rows.fetchmany(LOAD_ROWS):
                yield list(map(Stored._make, page))

    def ids_after(self, generation: int) -> list[Any]:
        sql = f"SELECT article_id FROM {self.tables['articles']} WHERE generation > %s"
        return [row[0] for row in self.connection.rows(sql, generation)]

    def copies(self) -> Sequence[Row]:
        """Each copy and its original, as readers see them."""
        differ = "CAST(article_id AS BINARY) <> CAST(original_id AS BINARY)"  # Even if only in case.
        return self.connection.rows(f"SELECT article_id, original_id FROM {self.tables['articles']} WHERE {differ}")

    def joins(self) -> Sequence[Row]:
        """Each copy and its original by the verdict alone, rulings aside."""
        sql = f"SELECT article_id, duplicate_of FROM {self.tables['links']} WHERE kind <> 'excerpt' AND NOT marked"
        return self.connection.rows(sql)

    def begin(self, run: Run) -> None:
        self.connection.rows(f"UPDATE {self.tables['state']} SET generation = %s", self.generation)
        run.save(self.connection, self.tables)

    def store(self, rows: Sequence[Stored]) -> None:
        """A new row starts as its own original. An edited one keeps its original until the pass settles."""
        if rows:
            ids, _, *values = zip(*rows, strict=True)
            names = "status", "simhash", "published_microseconds", "source_checksum", "sketch"
            columns = {
                "article_id": ids,
                "generation": [self.generation] * len(ids),
                **dict(zip(names, values, strict=True)),
            }
            self.connection.insert(self.tables["articles"], {"original_id": ids, **columns}, update=columns)

    def regroup(self, outcome: Any) -> None:
        """The last transaction begins with this, adds the links, and ends with `settle`."""
        connection = self.connection
        articles, links, sizes = self.tables["articles"], self.tables["links"], self.tables["sizes"]
        if outcome.replaces_all:
            connection.rows(f"DELETE FROM {links}")
            connection.rows(f"DELETE FROM {sizes}")
        else:
            connection.rows(f"DELETE FROM {links} WHERE marked = TRUE")
            connection.rows_for(f"DELETE FROM {links} WHERE article_id IN %s", outcome.relinked)
            connection.rows_for(f"DELETE FROM {links} WHERE duplicate_of IN %s AND kind = 'excerpt'", outcome.relinked)
            connection.rows_for(f"DELETE FROM {sizes} WHERE original_id IN %s", outcome.resized)
        # An id that changed only in case is both deleted and new, and is one row here.
        connection.rows_for(
            f"DELETE FROM {articles} WHERE article_id IN %s AND generation < %s", outcome.deleted, self.generation
        )
        connection.insert(articles, outcome.originals, update=["original_id"])
        connection.insert(sizes, outcome.sizes)

    def settle(self, stale: Sequence[Any], counts: dict[str, int]) -> None:
        """The next pass will read the `stale` ids again."""
        connection, tables = self.connection, self.tables
        connection.rows_for(f"UPDATE {tables['articles']} SET source_checksum = 0 WHERE article_id IN %s", stale)
        connection.rows(f"UPDATE {tables['state']} SET settled = %s, counts = %s", self.generation, json.dumps(counts))
