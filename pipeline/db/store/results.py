"""Writes the result tables, and reads back what a pass needs of them.

A pass stores fingerprints page by page, under a new generation. Everything that points from one row to another
changes in one last transaction, which also settles that generation.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pipeline.db.inserts import insert_bundled
from pipeline.db.server.connection import Connection, Row
from pipeline.db.source.columns import Column
from pipeline.db.source.table import sort_key
from pipeline.db.store.schema import Tables
from pipeline.group.outcome import Outcome
from pipeline.model import Fingerprints

LOAD_ROWS = 5000


class Results:
    def __init__(self, connection: Connection, tables: Tables) -> None:
        self._connection = connection
        self._tables = tables

    def fingerprints(self, key: Column, after: int = 0) -> Iterator[Fingerprints]:
        """Pages of the rows stored after a generation, without their SimHashes."""
        columns = f"article_id, {sort_key(key, 'article_id')}, status, NULL, published_microseconds, source_checksum"
        newer = f" WHERE generation > {after}" if after else ""
        sql = f"SELECT {columns}, sketch FROM {self._tables['articles']}{newer}"
        with self._connection.stream(sql) as rows:
            while page := rows.fetchmany(LOAD_ROWS):
                yield Fingerprints(*zip(*page, strict=True))

    def ids_after(self, generation: int) -> list[Any]:
        sql = f"SELECT article_id FROM {self._tables['articles']} WHERE generation > %s"
        return [row[0] for row in self._connection.rows(sql, generation)]

    def copies(self) -> Sequence[Row]:
        """Each copy and its original, as readers see them."""
        differ = "CAST(article_id AS BINARY) <> CAST(original_id AS BINARY)"  # Even if only in case.
        return self._connection.rows(f"SELECT article_id, original_id FROM {self._tables['articles']} WHERE {differ}")

    def joins(self) -> Sequence[Row]:
        """Each copy and its original by the verdict alone, rulings aside."""
        sql = f"SELECT article_id, duplicate_of FROM {self._tables['links']} WHERE kind <> 'excerpt' AND NOT marked"
        return self._connection.rows(sql)

    def begin(self, generation: int) -> None:
        self._connection.rows(f"UPDATE {self._tables['state']} SET generation = %s", generation)

    def store(self, fingerprints: Fingerprints, generation: int) -> None:
        """A new row starts as its own original. An edited one keeps its original until the pass settles."""
        columns = {
            "article_id": fingerprints.ids,
            "generation": [generation] * len(fingerprints.ids),
            "status": fingerprints.statuses,
            "simhash": fingerprints.simhashes,
            "published_microseconds": fingerprints.published,
            "source_checksum": fingerprints.checksums,
            "sketch": fingerprints.sketches,
        }
        values = {"original_id": fingerprints.ids, **columns}
        insert_bundled(self._connection, self._tables["articles"], values, update=columns)

    def regroup(self, outcome: Outcome, generation: int) -> None:
        """The last transaction begins with this, adds the links, and ends with `settle`."""
        connection = self._connection
        articles, links, sizes = self._tables["articles"], self._tables["links"], self._tables["sizes"]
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
            f"DELETE FROM {articles} WHERE article_id IN %s AND generation < %s", outcome.deleted, generation
        )
        insert_bundled(connection, articles, outcome.originals, update=["original_id"])
        insert_bundled(connection, sizes, outcome.sizes)

    def add_links(self, columns: Mapping[str, Sequence[Any]]) -> None:
        insert_bundled(self._connection, self._tables["links"], columns)

    def settle(self, stale: Sequence[Any], counts: dict[str, int], generation: int) -> None:
        """The next pass will read the `stale` ids again."""
        connection, tables = self._connection, self._tables
        connection.rows_for(f"UPDATE {tables['articles']} SET source_checksum = 0 WHERE article_id IN %s", stale)
        connection.rows(f"UPDATE {tables['state']} SET settled = %s, counts = %s", generation, json.dumps(counts))
