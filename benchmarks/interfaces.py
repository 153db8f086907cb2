"""Each way in for a user, on a small and a large input."""

import random
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import pipeline
from benchmarks.bench import COMMAND, Lab, cost_of, side_by_side
from pipeline import metrics

VECTOR_MEASURES = "shared", "union", "euclidean_similarity", "manhattan_distance", "pearson", "cosine", "tanimoto"
TEXT_MEASURES = "jaccard", "lcs_ratio", "edit_ratio", "levenshtein_ratio"


def interfaces(lab: Lab) -> Iterator[str]:
    yield f"load: {side_by_side(lab.rounds, lambda: lab.scratch().command('load', lab.paths['news']).seconds)[0]:.1f} s"
    yield f"--help: {side_by_side(lab.rounds, lambda: cost_of(*COMMAND, '--help').seconds)[0]:.2f} s"
    news = lab.corpus("news")
    news.run_from_nothing()
    prose = "".join(record.content or "" for record in lab.records("news")[:500])
    for size in (1000, 100_000):
        a, b = prose[:size], prose[size // 10 : size + size // 10]
        with tempfile.TemporaryDirectory() as folder, pipeline.Checker(news.database.url) as checker:
            files = [Path(folder, "a.txt"), Path(folder, "b.txt")]
            for file, text in zip(files, (a, b), strict=True):
                file.write_text(text, "utf-8")
            comparing, checking = side_by_side(
                lab.rounds,
                lambda files=files: cost_of(*COMMAND, "compare", *files).seconds,
                lambda files=files: news.command("check", files[0]).seconds,
            )
            calls = {"compare()": partial(pipeline.compare, a, b), "Checker.check()": partial(checker.check, a)}
            calls |= {name: partial(getattr(metrics, name), a, b) for name in TEXT_MEASURES}
            yield f"{size:,} characters: compare {comparing:.2f} s, check {checking:.2f} s, {_timed(calls)}"
    for size in (20, 100_000):
        vectors = [[random.random() for _ in range(size)] for _ in "ab"]
        yield f"{size:,} numbers: " + _timed(
            {name: partial(getattr(metrics, name), *vectors) for name in VECTOR_MEASURES}
        )


def _timed(calls: dict[str, Callable[[], object]]) -> str:
    return ", ".join(
        f"{name} {1000 * median(timeit.repeat(call, number=1, repeat=9)):.3g} ms" for name, call in calls.items()
    )
