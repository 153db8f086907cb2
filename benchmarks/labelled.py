"""Corpora and labelled pairs, as the benchmarks read them."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipeline.formats.files import read_records
from pipeline.model import Article

WANTED = ("duplicate", "excerpt")


class Pair(NamedTuple):
    a: int
    b: int
    label: str
    case: str

    @property
    def wanted(self) -> bool:
        return self.label in WANTED


def read_corpus(path: Path) -> dict[int, Article]:
    return {
        int(record.id): Article(record.content or "", record.title or "", record.published_at)
        for record in read_records(path)
    }


def read_pairs(path: Path) -> list[Pair]:
    """The pairs that are scored: all but those labelled `partial`."""
    with path.open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [
            Pair(int(row["a"]), int(row["b"]), row["label"], row["case"]) for row in rows if row["label"] != "partial"
        ]


def scores(pairs: Iterable[Pair], found: Iterable[bool]) -> dict[str, float]:
    outcomes = [(pair.wanted, bool(linked)) for pair, linked in zip(pairs, found, strict=True)]
    hits, false_links, misses = (outcomes.count(outcome) for outcome in ((True, True), (False, True), (True, False)))
    return {
        "precision": hits / max(hits + false_links, 1),
        "recall": hits / max(hits + misses, 1),
        "f1": 2 * hits / max(2 * hits + false_links + misses, 1),
        "wrong": false_links + misses,
    }


def describe(figures: dict[str, float]) -> str:
    return "  ".join(
        f"{name} {value:.3f}" if isinstance(value, float) else f"{name} {value}" for name, value in figures.items()
    )
