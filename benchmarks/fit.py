"""Fits the verdict's weights, scores them with each collection left out, and prices each rule by switching it off.

    python -m benchmarks.fit FOLDER [--write]

FOLDER holds the corpora and their pairs. The terms are those in `weights.json`: to try another, add it there.
The pairs in `benchmarks/labels/*-held-out.tsv` are never read here.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.labelled import LABELS, Pair, article_of, describe, read_corpus, read_pairs
from pipeline.judge.kinds import kinds_of_link
from pipeline.judge.overlap import same_text
from pipeline.judge.pairs import Pairs
from pipeline.judge.verdict import RULES, WEIGHTS_FILE, fitted_weights, judge, terms
from pipeline.kernels.arrays import Array
from pipeline.model import Article, Kind
from pipeline.settings import Recipe
from pipeline.text.extract import extract
from pipeline.text.texts import Texts

SETS = {
    "news": ("news-pairs.tsv", "merged-pairs.tsv", LABELS / "news-borderline.tsv", LABELS / "news-fitting.tsv"),
    "flashes": ("flashes-pairs.tsv", LABELS / "flashes-fitting.tsv", LABELS / "flashes-merges.tsv"),
    "edits": ("edits-pairs.tsv",),
    "spun": ("spun-pairs.tsv",),
    "pages": ("pages-pairs.tsv",),
}
CASES, CASE_LABELS = "reported.jsonl", {"group": "duplicate", "linked": "excerpt", "apart": "different"}
# Tables often lack titles, dates or addresses, so every pair is also learnt without them, at a lower weight.
VIEWS: dict[str, tuple[float, Callable[[Article], Article]]] = {
    "as crawled": (1.0, lambda article: article),
    "no sites": (0.3, lambda article: article._replace(url="", site="")),
    "no dates": (0.1, lambda article: article._replace(published_at=None)),
    "no titles": (0.1, lambda article: article._replace(title="")),
    "text alone": (0.1, lambda article: Article(article.content)),
}
CREDITS = ("baseline", "spun")  # Any other term can only count against a pair.
COST_OF_HIDING = 2, 7  # Against that of any other error: for a long article, and for a line that is all one fact.
# The first was drawn evenly from every degree of overlap, and the others for being hard to call.
WORTH = {"news-pairs.tsv": 2, "news-borderline.tsv": 0.5, "flashes-merges.tsv": 0.5}
RIDGE = 0.15


class Example(NamedTuple):
    pair: Pair
    articles: tuple[Article, Article]
    file: str
    collection: str


def read_examples(folder: Path) -> Iterator[Example]:
    for name, files in SETS.items():
        articles, collections = read_corpus(folder / f"{name}.jsonl.xz")
        for path in (folder / file for file in files):
            for pair in read_pairs(path):
                both = extract(articles[pair.a]), extract(articles[pair.b])
                # The flashes have one source, so they are left out a week at a time.
                week = f"{both[0].published_at:%V}" if name == "flashes" else ""
                yield Example(pair, both, path.name, f"{name} {collections[pair.a] if name == 'news' else week}")
    for case in map(json.loads, (folder / CASES).read_text("utf-8").splitlines()):
        for both in combinations([extract(article_of(row)) for row in case["articles"][:3]], 2):
            yield Example(Pair(0, 0, CASE_LABELS[case["want"]]), both, CASES, CASES)


def pairs_of(examples: list[Example], view: Callable[[Article], Article]) -> Pairs:
    texts = Texts.prepare([view(article) for example in examples for article in example.articles])
    firsts = 2 * np.arange(len(examples))
    pairs = Pairs.of(texts, firsts, firsts + 1, Recipe())
    terms(pairs, ())  # Gathers the evidence once for all that follows.
    return pairs


def regress(table: Array, wanted: Array, importance: Array, is_doubt: Array) -> Array:
    """Logistic regression by Newton's method, with a ridge. A doubt that would count in a pair's favour is dropped."""
    kept = np.ones(table.shape[1], bool)
    while True:
        some, weights = table[:, kept], np.zeros(len(kept))
        for _ in range(12):
            chance = 0.5 + 0.5 * np.tanh(some @ weights[kept] / 2)
            curvature = (some.T * importance * chance * (1 - chance)) @ some + RIDGE * np.eye(kept.sum())
            slope = some.T @ (importance * (wanted - chance)) - RIDGE * weights[kept]
            weights[kept] += np.linalg.solve(curvature, slope)
        if not (weights[is_doubt] > 0).any():
            return weights
        kept &= ~(is_doubt & (weights > 0))


def fitter(examples: list[Example], views: dict[str, Pairs]) -> Callable[[Array], dict[str, float]]:
    """Returns what fits the weights on a selection of the examples."""
    names, wanted = list(fitted_weights()), np.array([example.pair.wanted for example in examples])
    table = np.vstack([np.column_stack(list(terms(pairs, names).values())) for pairs in views.values()])
    importance, by_file = [], np.array([WORTH.get(example.file, 1) for example in examples])
    for view, pairs in views.items():
        reaches_model = ~same_text(pairs) & ~np.any([rule(pairs) for rule in RULES], axis=0)
        would_hide = ~wanted & (kinds_of_link(pairs) > Kind.EXCERPT.number)
        cost = np.interp(terms(pairs, ["short"])["short"], (0, 1), COST_OF_HIDING)
        importance.append(VIEWS[view][0] * by_file * reaches_model * np.where(would_hide, cost, 1))

    def fit(selected: Array) -> dict[str, float]:
        each = (np.array(importance) * selected).ravel()
        used = each > 0
        weights = regress(table[used], np.tile(wanted, len(views))[used], each[used], ~np.isin(names, CREDITS))
        return dict(zip(names, weights.round(2).tolist(), strict=True))

    return fit


def summary(examples: list[Example], kinds: Array, some: Array) -> str:
    labelled = [examples[at].pair for at in np.flatnonzero(some)]
    return describe(labelled, kinds[some] > Kind.DIFFERENT.number, kinds[some] > Kind.EXCERPT.number)


def report(examples: list[Example]) -> dict[str, float]:
    views = {name: pairs_of(examples, view) for name, (_, view) in VIEWS.items()}
    files, collections = np.array([(example.file, example.collection) for example in examples]).T
    fit, crawled, every = fitter(examples, views), views["as crawled"], np.ones(len(examples), bool)
    weights = fit(every)
    fitted = judge(crawled, weights)["kind"]
    left_out = sum(judge(crawled, fit(collections != one))["kind"] * (collections == one) for one in set(collections))
    print("Fitted on all | with the pair's own collection left out")
    for file in dict.fromkeys(files):
        print(f"{file:20}", *(summary(examples, kinds, files == file) for kinds in (fitted, left_out)), sep=" | ")
    print(f"{'all':20}", *(summary(examples, kinds, every) for kinds in (fitted, left_out)), sep=" | ")
    for name, pairs in views.items():
        print(f"{name:28}", summary(examples, judge(pairs, weights)["kind"], every))
    for rule in RULES:
        kinds = judge(crawled, weights, [[other for other in RULES if other is not rule]])["kind"]
        print(f"without {rule.__name__:20}", summary(examples, kinds, every))
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    arguments = parser.parse_args()
    weights = report(list(read_examples(arguments.folder)))
    if arguments.write:
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
