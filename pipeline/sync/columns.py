"""From slots to the columns of the result tables."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pipeline.db.server.literals import spell_rows
from pipeline.db.store.results import as_stored
from pipeline.group.catalog import UNDATED, Catalog
from pipeline.group.links import MARKED, link_kinds, unpack
from pipeline.judge.measures import measure_pairs
from pipeline.kernels.arrays import Array
from pipeline.model import KINDS, Article, Status
from pipeline.settings import Recipe
from pipeline.sync.parcels import PairTask
from pipeline.text.dates import DAY

Columns = dict[str, Sequence[Any]]

_STATUSES, _KINDS = (
    np.array([status.value for status in Status], object),
    np.array([kind.value for kind in KINDS], object),
)


def article_columns(catalog: Catalog, key_type: str, slots: Array, originals: Array) -> Columns:
    rows = catalog.rows[slots]
    published = rows["published"]
    published = np.where(published % DAY == DAY - 1, published - (DAY - 1), published)  # A date with no time of day.
    statuses, simhashes = _STATUSES[rows["status"]], rows["simhash"].astype(object)
    simhashes[statuses != Status.OK.value] = None
    return {
        **_key_columns(catalog, key_type, slots, "source", "article_id"),
        **_key_columns(catalog, key_type, originals, "original_source", "original_id"),
        "is_original": (originals == slots).tolist(),
        "status": statuses.tolist(),
        "simhash": simhashes.tolist(),
        "source_site": list(map(list(catalog.sites).__getitem__, rows["site"].tolist())),
        "source_published_at": np.where(
            rows["published"] == UNDATED, np.datetime64("NaT", "us"), published.astype("M8[us]")
        ).tolist(),
    }


def size_columns(catalog: Catalog, key_type: str, slots: Array, sizes: Array) -> Columns:
    keys = _key_columns(catalog, key_type, slots, "original_source", "original_id")
    return {"slot": slots.tolist(), **keys, "size": sizes.tolist()}


def link_writer(catalog: Catalog, key_type: str, links: Array, matches: Array, some: Array) -> PairTask:
    """What a worker does with some of the links: measure them, and spell their rows for MySQL."""
    (copies, targets, roles), matches = unpack(links[some]), matches[some]
    columns = {
        "link_id": links[some].tolist(),
        **_key_columns(catalog, key_type, copies, "source", "article_id"),
        **_key_columns(catalog, key_type, targets, "duplicate_of_source", "duplicate_of"),
        "kind": _KINDS[link_kinds(roles, matches["kind"])].tolist(),
        "score": np.where(roles == MARKED, 1, matches["score"]).tolist(),
        "coverage": matches["coverage"].tolist(),
        "marked": (roles == MARKED).tolist(),
    }
    return partial(spell_links, columns)


def spell_links(
    columns: Columns, articles: list[Article], firsts: Array, seconds: Array, recipe: Recipe
) -> tuple[list[str], list[str]]:
    columns = columns | {
        name: values.tolist() for name, values in measure_pairs(articles, firsts, seconds, recipe).items()
    }
    return list(columns), spell_rows(columns.values())


def _key_columns(catalog: Catalog, key_type: str, slots: Array, source: str, key: str) -> Columns:
    return {source: catalog.sources_of(slots), key: as_stored(catalog.ids_of(slots), key_type)}
