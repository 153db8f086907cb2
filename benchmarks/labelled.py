"""Corpora and labelled pairs, as the benchmarks read them."""

import csv
import json
import lzma
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.model import Article
from pipeline.text.dates import parse_date

LABELS = Path(__file__).with_name("labels")
WANTED = ("duplicate", "excerpt")
UNWANTED = ("template", "boilerplate", "different")


class Pair(NamedTuple):
    a: int
    b: int
    label: str

    @property
    def wanted(self) -> bool:
        return self.label in WANTED


class Corpus(NamedTuple):
    articles: dict[int, Article]
    collections: dict[int, str]  # Where each came from, if the corpus says.


def article_of(row: dict[str, Any]) -> Article:
    content, title, published, url, site = (row.get(name) or "" for name in Article._fields)
    return Article(content, title, parse_date(published) if published else None, url, site)


def read_corpus(path: Path) -> Corpus:
    """From JSON lines, compressed with xz."""
    corpus = Corpus({}, {})
    with lzma.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            corpus.articles[row["id"]] = article_of(row)
            corpus.collections[row["id"]] = row.get("collection", "")
    return corpus


def read_pairs(path: Path) -> list[Pair]:
    """The pairs that are scored: not those labelled `partial` or `retold`."""
    with path.open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [Pair(int(row["a"]), int(row["b"]), row["label"]) for row in rows if row["label"] in WANTED + UNWANTED]


def describe(pairs: Iterable[Pair], linked: Iterable[bool], grouped: Iterable[bool]) -> str:
    """The feed's two errors, and the F1 of the links."""
    outcomes = list(zip(pairs, linked, grouped, strict=True))
    hidden = [together for pair, _, together in outcomes if not pair.wanted]
    twice = [not together for pair, _, together in outcomes if pair.label == "duplicate"]
    f1 = f1_score([pair for pair, _, _ in outcomes], [link for _, link, _ in outcomes])
    return f"hidden {sum(hidden):3} of {len(hidden):3}  shown twice {sum(twice):3} of {len(twice):3}  F1 {f1:.3f}"


def f1_score(pairs: Iterable[Pair], linked: Iterable[bool]) -> float:
    outcomes = [(pair.wanted, bool(link)) for pair, link in zip(pairs, linked, strict=True)]
    hits, false_links, misses = (outcomes.count(outcome) for outcome in ((True, True), (False, True), (True, False)))
    return 2 * hits / max(2 * hits + false_links + misses, 1)
