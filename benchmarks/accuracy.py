"""Scores the whole pipeline on labelled pairs: different reports hidden, copies shown twice, and the F1 of the links.

    python -m benchmarks.accuracy CORPUS PAIRS... [--baselines]

PAIRS is tab-separated, with the columns a, b and label. `duplicate` pairs should share a group, `excerpt` pairs should
be linked, `partial` and `retold` ones are not scored, and the rest should be neither.
"""

import argparse
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from rensa import RMinHash

import pipeline
from benchmarks.bench import COMMAND, ENVIRONMENT
from benchmarks.labelled import Pair, describe, f1_score, read_corpus, read_pairs
from pipeline.db.server.connection import Connection
from pipeline.metrics import hamming
from pipeline.model import Article
from pipeline.text.clean import clean
from pipeline.text.extract import extract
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


def run_product(corpus: Path) -> tuple[dict[int, int], set[frozenset[int]]]:
    """Each article's original, and the pairs of groups that a link joins."""
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        connection, url = Connection(server.database), replace(server.database, name="corpus").url
        connection.rows("CREATE DATABASE corpus")
        for command in (["load", corpus], ["run"]):
            subprocess.run([*COMMAND, *command, "--db", url], check=True, capture_output=True, env=ENVIRONMENT)
        rows = connection.rows("SELECT article_id, original_id FROM corpus.dedup_articles")
        links = connection.rows("SELECT article_id, duplicate_of FROM corpus.dedup_links")
    original = {int(key): int(first) for key, first in rows}
    return original, {frozenset(original[int(key)] for key in link) for link in links}


def score_baselines(articles: dict[int, Article], pairs: list[Pair]) -> None:
    texts = [[extract(articles[key]).content for key in (pair.a, pair.b)] for pair in pairs]
    for method in (containment, minhash, simhash):
        likeness = np.array([method(*both) for both in texts])
        least = max(set(likeness), key=lambda least: f1_score(pairs, likeness >= least))
        print(f"  {f'{method.__name__} from {least:.2f}':24}", describe(pairs, likeness >= least, likeness >= least))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--baselines", action="store_true", help="score simpler methods too, each at its best F1")
    arguments = parser.parse_args()
    original, linked = run_product(arguments.corpus)
    for path in arguments.pairs:
        pairs = read_pairs(path)
        groups = [frozenset((original[pair.a], original[pair.b])) for pair in pairs]
        grouped = [len(ends) == 1 for ends in groups]
        print(f"{path.name:26}", describe(pairs, [len(ends) == 1 or ends in linked for ends in groups], grouped))
        if arguments.baselines:
            score_baselines(read_corpus(arguments.corpus).articles, pairs)


if __name__ == "__main__":
    main()
