"""The verdict on two articles: rules that keep them apart and, past those, a small logistic model.

Each term of the model, in `weights.json`, is a product of named signals: a doubt, and the circumstances in which it
counts. A term is put down to its first signal when a cause is given.
`benchmarks/fit.py` fits the weights, and `docs/how-it-decides.md` explains the whole.
"""

import json
import math
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from pipeline.judge import figures, overlap, timing, titles, words
from pipeline.judge.kinds import kinds_of_link
from pipeline.judge.pairs import Pairs, share
from pipeline.judge.reasons import Evidence, Reason
from pipeline.kernels.arrays import Array
from pipeline.model import LINE, SHORT, Article, Kind
from pipeline.settings import Recipe
from pipeline.text.texts import Texts

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
TIMES = " * "
# The kind is a number in `KINDS`. Where one of the two is a part of the other, the last field says which.
VERDICT = np.dtype([("kind", np.int8), ("score", float), ("coverage", float), ("second_is_part", bool)])
# Each stage needs costlier evidence than the last, and sees only the pairs that have come through.
STAGES: tuple[tuple[Evidence, ...], ...] = (
    (overlap.no_text, timing.recurring, figures.own_figures),
    (overlap.too_little_shared, figures.other_figures, figures.another_day),
    (timing.title_alone, titles.another_part, titles.wall, titles.only_the_frame),
    (words.opposite, words.another_subject, words.other_names, words.unrelated_titles, words.wrong_body),
)
RULES = tuple(rule for stage in STAGES for rule in stage)
DOUBTS = (overlap.own_text, figures.changed_figures, titles.other_titles, words.telling_words, timing.published_apart)


def judge_pairs(articles: Sequence[Article], firsts: Array, seconds: Array, recipe: Recipe) -> Array:
    """The `VERDICT` on each pair of places in some extracted articles. A rule that applies leaves it all 0."""
    pairs = Pairs.of(Texts.prepare(articles), firsts, seconds, recipe)
    verdicts = judge(pairs)
    verdicts["second_is_part"] &= pairs.shorter == seconds
    return verdicts


def judge(
    pairs: Pairs, weights: dict[str, float] | None = None, stages: Iterable[Sequence[Evidence]] = STAGES
) -> Array:
    """The same, as if each pair's shorter text came second."""
    verdicts, left = np.zeros(len(pairs), VERDICT), np.arange(len(pairs))
    for stage in stages:
        through = np.flatnonzero(~np.any([rule(pairs) for rule in stage], axis=0))
        if not len(through):
            return verdicts
        if len(through) < len(left):
            pairs, left = pairs[through], left[through]
    weights = weights or fitted_weights()
    odds = sum(weights[name] * values for name, values in terms(pairs, weights).items())
    scores = np.where(overlap.same_text(pairs), 1, 0.5 + 0.5 * np.tanh(odds / 2))
    kinds = np.where(scores < pairs.recipe.threshold, Kind.DIFFERENT.number, kinds_of_link(pairs))
    has_part = (kinds == Kind.EXCERPT.number) | (kinds == Kind.TRUNCATED.number)
    verdicts[left] = np.rec.fromarrays([kinds, scores, overlap.overlap(pairs).coverage, has_part], VERDICT)
    return verdicts


def main_cause(pair: Pairs) -> Reason:
    """Why one pair is different. What rules it out most cheaply is not always what a reader sees first."""
    weights = fitted_weights()
    costs = {name: weights[name] * values[0] for name, values in terms(pair, weights).items()}

    def cost(group: Evidence) -> float:
        doubts = group(pair)
        return float(sum(value for name, value in costs.items() if name.split(TIMES)[0] in doubts))

    rules = (overlap.no_text, overlap.too_little_shared, *RULES[3:], *RULES[:3])
    groups = [group for group in DOUBTS if group is not titles.other_titles or titles.titled(pair)[0]]
    return Reason((next((rule for rule in rules if rule(pair)[0]), None) or min(groups, key=cost)).__name__, {})


def terms(pairs: Pairs, names: Iterable[str]) -> dict[str, Array]:
    signals = _circumstances(pairs) | {name: values for group in DOUBTS for name, values in group(pairs).items()}
    return {name: np.asarray(math.prod(signals[factor] for factor in name.split(TIMES))) for name in names}


def _circumstances(pairs: Pairs) -> dict[str, Array]:
    """Each is from 0 to 1."""
    hides, facts = kinds_of_link(pairs) > Kind.EXCERPT.number, overlap.overlap(pairs)
    return {
        "baseline": np.ones(len(pairs)),
        "short": 1 / (1 + pairs.size / SHORT),
        "one line": 1 / (1 + (pairs.size / LINE) ** 2),
        "untitled": ~titles.titled(pairs),
        "would hide": hides,
        "excerpt": ~hides,
        "verbatim": hides * share(facts.longest, pairs.size),
        "no plain copy": (facts.coverage < 0.97) | (facts.skipped > 0) | (facts.coverage_of_longer < 0.85),
        "few figures agree": 1 / (1 + figures.facing(pairs).agreeing),
    }


@cache
def fitted_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text()))
