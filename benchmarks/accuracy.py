"""Scores the whole pipeline on labelled pairs, beside simpler methods at the threshold that suits each best.

    python -m benchmarks.accuracy CORPUS PAIRS

PAIRS is tab-separated, with the columns a, b, label and case. `duplicate` and `excerpt` pairs should be linked,
`partial` ones are not scored, and any other label should not be linked.
"""

import argparse
import tempfile
from pathlib import Path

from rensa import RMinHash

import pipeline
from benchmarks.bench import Bench
from benchmarks.labelled import Pair, describe, read_corpus, read_pairs, scores
from pipeline.formats.files import read_records
from pipeline.group.index import are_candidates
from pipeline.metrics import hamming
from pipeline.text.clean import clean
from pipeline.text.tokens import tokenize
from tests.servers import Server


def grams(text: str) -> set[str]:
    """Every method is given the product's own cleaning."""
    tokens = tokenize(clean([text])).values
    return {tokens[at : at + 5].tobytes().hex() for at in range(max(len(tokens) - 4, 1))}


def minhash(a: str, b: str) -> float:
    first, second = RMinHash.from_token_sets([list(grams(a)), list(grams(b))], 128, 1)
    return first.jaccard(second)


def containment(a: str, b: str) -> float:
    first, second = grams(a), grams(b)
    return len(first & second) / min(len(first), len(second))


def simhash(a: str, b: str) -> float:
    return 64 - hamming(pipeline.simhash(a), pipeline.simhash(b))


def score_product(corpus: Path, pairs: list[Pair]) -> None:
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        bench = Bench(server.database, "corpus", lambda: read_records(corpus))
        bench.command("run")
        rows = bench.connection.rows("SELECT article_id, original_id, sketch FROM dedup_articles")
        links = bench.connection.rows("SELECT article_id, duplicate_of FROM dedup_links")
    original, sketch = ({row[0]: row[column] for row in rows} for column in (1, 2))
    linked = {frozenset(map(original.get, link)) for link in links}
    groups = [frozenset(map(original.get, pair[:2])) for pair in pairs]
    found = [ends in linked for ends in groups]
    kinds = [
        (len(ends) == 1) == (pair.label == "duplicate")
        for pair, ends in zip(pairs, groups, strict=True)
        if pair.wanted and ends in linked
    ]
    held = [
        bool(sketch[pair.a] and sketch[pair.b]) and are_candidates(sketch[pair.a], sketch[pair.b])
        for pair in pairs
        if pair.wanted
    ]
    more = {"right kind": sum(kinds) / len(kinds), "wanted pairs that are candidates": sum(held) / len(held)}
    print(f"{'gather-dedup':28}", describe(scores(pairs, found) | more))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("pairs", type=Path)
    arguments = parser.parse_args()
    articles, pairs = read_corpus(arguments.corpus), read_pairs(arguments.pairs)
    score_product(arguments.corpus, pairs)
    for method in (containment, minhash, simhash):
        likeness = [method(articles[pair.a].content, articles[pair.b].content) for pair in pairs]
        by_threshold = {least: scores(pairs, (value >= least for value in likeness)) for least in set(likeness)}
        least, figures = max(by_threshold.items(), key=lambda entry: entry[1]["f1"])
        print(f"{f'{method.__name__} from {least:.2f}':28}", describe(figures))


if __name__ == "__main__":
    main()
