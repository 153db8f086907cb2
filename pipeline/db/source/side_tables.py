"""Finds bodies that are kept apart from their titles, and writes the view that joins the two tables."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from pipeline.db.server.connection import Connection, quote
from pipeline.db.source.columns import split_name
from pipeline.db.source.inspection import Shape


class Join(NamedTuple):
    main: str
    side: str
    view: str
    statement: str


def find_joins(connection: Connection, shapes: Sequence[Shape]) -> Iterator[Join]:
    sides = [shape for shape in shapes if shape.holds_articles and not shape.has_title and not shape.is_empty]
    mains = [shape for shape in shapes if shape.has_title and shape.unique_keys]
    for side, main in product(sides, mains):
        body, key = side.bodies[0], main.unique_keys[0]
        if any(3 * own.length > body.length for own in main.bodies):  # More than a summary.
            continue
        # A column that numbers its own rows points at nothing, and one that recurs belongs to comments or pages.
        links = [
            sample.name
            for sample in side.samples
            if not sample.column.counts_up and (sample.is_distinct or sample.name in side.unique_keys)
        ]
        for main_table, side_table, link in product(main.tables, side.tables, links):
            if not _points_at(side_table, link, main_table, key):
                continue
            first, second = (quote(*split_name(connection, table)) for table in (main_table, side_table))
            joined = f"FROM {first} m JOIN {second} b ON b.{quote(link)} = m.{quote(key)}"
            if connection.rows(f"SELECT 1 {joined} LIMIT 1"):
                view = "_".join([main_table, "with_body", *_numbers(side_table)[len(_numbers(main_table)) :]])
                name = f"full_{body.name}" if main.has(body.name) else body.name
                selected = f"m.*, b.{quote(body.name)} AS {quote(name)}"
                statement = f"CREATE VIEW {quote(*view.split('.'))} AS SELECT {selected} {joined}" % ()
                yield Join(main_table, side_table, view, statement)


def _points_at(side: str, link: str, main: str, key: str) -> bool:
    """By their names, as small integers would join any two tables. For `news`: `news_id`, `nid`, or `news_data.id`."""
    if _numbers(side)[: len(_numbers(main))] != _numbers(main):  # Another month's.
        return False
    words = re.findall(r"[^\W_]+", main.lower())
    names = {f"{stem}id" for word in words for stem in (word, word.removesuffix("s"), word[0])} | {key.lower()}
    if link.lower() != "id":
        return bool({link.lower(), link.lower().replace("_", "")} & names)
    return key.lower() == "id" and side.startswith(re.sub(r"(s|_(list|index|info|meta|main))?[_\d]*$", "", main))


def _numbers(name: str) -> list[str]:
    return re.findall(r"\d+", name)
