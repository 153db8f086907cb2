"""Fits the verdict's weights, and estimates how well they carry over by leaving out each collection in turn.

python -m benchmarks.fit CORPUS PAIRS [CORPUS PAIRS]... [--write]
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.labelled import Pair, describe, read_corpus, read_pairs, scores
from pipeline.judge.verdict import DIFFERENT, WEIGHTS_FILE, Pairs, features, judge, vetoes
from pipeline.kernels.arrays import Array
from pipeline.model import Article
from pipeline.settings import Settings
from pipeline.text.texts import Texts

# Tables often lack titles or dates, so every pair is also learnt without them, at a lower weight.
VIEWS = {
    "as crawled": (1.0, lambda article: article),
    "no dates": (0.12, lambda article: article._replace(published_at=None)),
    "no titles": (0.12, lambda article: article._replace(title="")),
    "neither": (0.12, lambda article: Article(article.content)),
}


def fit(table: Array, wanted: Array, importance: Array) -> Array:
    """Logistic regression by Newton's method, with a ridge on the standardised weights."""
    ridge = table.var(0)
    weights = np.zeros(table.shape[1])
    for _ in range(25):
        chance = 0.5 + 0.5 * np.tanh(table @ weights / 2)
        curvature = (table.T * importance * chance * (1 - chance)) @ table + np.diag(ridge)
        weights += np.linalg.solve(curvature, table.T @ (importance * (wanted - chance)) - ridge * weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="CORPUS PAIRS")
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    arguments = parser.parse_args()

    corpora = {path: read_corpus(path) for path in set(arguments.files[::2])}
    labelled: list[Pair] = []
    articles, origins = [], []
    for corpus, path in zip(arguments.files[::2], arguments.files[1::2], strict=True):
        for pair in read_pairs(path):
            labelled.append(pair)
            articles += [corpora[corpus][pair.a], corpora[corpus][pair.b]]
            origins.append(path.name)
    firsts, cases = np.arange(0, len(articles), 2), np.array([pair.case for pair in labelled])
    views = {
        name: Pairs(Texts.prepare(list(map(strip, articles))), firsts, firsts + 1) for name, (_, strip) in VIEWS.items()
    }

    names = list(features(views["neither"]))
    table = np.vstack([np.column_stack(list(features(pairs).values())) for pairs in views.values()])
    wanted = np.tile([pair.wanted for pair in labelled], len(views))
    # Equal texts, and pairs that a rule keeps apart, never reach the model.
    importance = np.concatenate(
        [
            VIEWS[name][0] * ~pairs.same_letters * ~np.any(list(vetoes(pairs).values()), 0)
            for name, pairs in views.items()
        ]
    )

    def fitted(without: str = "") -> dict[str, float]:
        weights = fit(table, wanted, importance * np.tile(cases != without, len(views)))
        return dict(zip(names, weights.round(3).tolist(), strict=True))

    def links(pairs: Pairs, weights: dict[str, float]) -> Array:
        return judge(pairs, Settings().threshold, weights).kinds != DIFFERENT

    weights, held_out = fitted(), {case: fitted(case) for case in set(cases)}
    for view, pairs in views.items():
        unseen = np.any([links(pairs, others) & (cases == case) for case, others in held_out.items()], axis=0)
        for origin in dict.fromkeys(origins):
            some = np.flatnonzero(np.array(origins) == origin)
            for how, found in (("fitted", links(pairs, weights)), ("left out", unseen)):
                print(f"{view:11} {origin:20} {how:9}", describe(scores([labelled[at] for at in some], found[some])))
    if arguments.write:
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
