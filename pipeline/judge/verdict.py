"""The verdict on two articles: a few rules that keep them apart and, past those, a small logistic model.

`benchmarks/fit.py` fits the model and writes `weights.json`. `docs/how-it-decides.md` explains both.
"""

import json
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy import log1p, maximum, minimum

from pipeline.judge.evidence import gather_evidence
from pipeline.kernels.arrays import Array
from pipeline.model import Article, Kind
from pipeline.settings import Recipe
from pipeline.text.texts import Texts
from pipeline.text.tokens import same_letters

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# The kind is a number in `KINDS`. Where one of the two is a part of the other, the last field says which.
VERDICT = np.dtype([("kind", np.int8), ("score", float), ("coverage", float), ("second_is_part", bool)])
LEAST_COVERAGE = 0.45
SIMILAR_LENGTH = 0.7  # A text that fills less of the other than this is an excerpt of it.
LEAST_TO_HIDE = 0.6  # With less of it shared, the longer has too much of its own to be grouped with the other.


class Pairs:
    """The evidence on many pairs, with the shares that follow from it."""

    def __init__(self, texts: Texts, firsts: Array, seconds: Array, *, thorough: bool = True) -> None:
        """Unless it is `thorough`, this stops at the coverage of a pair that shares too little to be linked."""
        self.seconds = seconds
        self.facts = facts = gather_evidence(texts, firsts, seconds, 0.0 if thorough else LEAST_COVERAGE)
        self.coverage = _share(facts.shared_shorter, facts.size_shorter)
        self.coverage_of_longer = _share(facts.shared_longer, facts.size_longer)
        self.furniture = _share(facts.shared_furniture, facts.shared_tokens)
        self.conflicts = facts.figures_differing + facts.dates_differing
        self.own_lead = minimum(facts.lead_shorter, facts.lead_longer)
        self.ends_together = maximum(facts.tail_shorter, facts.tail_longer) < 15
        self.days = np.nan_to_num(facts.days_apart)
        # A title of a word or two, such as "Video", says too little to count as evidence.
        self.titled = minimum(facts.title_shorter, facts.title_longer) >= 3
        self.title_likeness = _share(facts.title_shared, maximum(facts.title_shorter, facts.title_longer))
        self.same_letters = same_letters(texts.cleaned, firsts, seconds) & (self.conflicts == 0)

    @cached_property
    def titles_found(self) -> Array:
        """For the shorter and the longer, how much of its title is in the other's body."""
        facts = self.facts
        return _share([facts.title_shorter_found, facts.title_longer_found], [facts.title_shorter, facts.title_longer])

    @cached_property
    def titles_met(self) -> Array:
        """The same, counting the other's title too."""
        facts = self.facts
        return _share([facts.title_shorter_met, facts.title_longer_met], [facts.title_shorter, facts.title_longer])


def judge_pairs(articles: Sequence[Article], firsts: Array, seconds: Array, recipe: Recipe) -> Array:
    """The `VERDICT` on each pair of places in some extracted articles."""
    return judge(Pairs(Texts.prepare(articles), firsts, seconds, thorough=False), recipe.threshold)


def judge(pairs: Pairs, threshold: float, weights: dict[str, float] | None = None) -> Array:
    weights = weights or _fitted_weights()
    odds = sum(weights[name] * values for name, values in features(pairs).items())
    scores = np.where(pairs.same_letters, 1, 0.5 + 0.5 * np.tanh(odds / 2))
    scores[np.any(list(vetoes(pairs).values()), axis=0)] = 0
    fills_longer = pairs.coverage_of_longer > maximum(SIMILAR_LENGTH * pairs.coverage, LEAST_TO_HIDE)
    conditions = {Kind.DIFFERENT: scores < threshold, Kind.EXACT: pairs.same_letters, Kind.NEAR: fills_longer}
    kinds = np.select(list(conditions.values()), [kind.number for kind in conditions], Kind.EXCERPT.number)
    second_is_part = (kinds == Kind.EXCERPT.number) & (pairs.facts.shorter == pairs.seconds)
    return np.asarray(np.rec.fromarrays([kinds, scores, pairs.coverage, second_is_part], VERDICT))


def vetoes(pairs: Pairs) -> dict[str, Array]:
    """The rules that keep two articles apart whatever the model says, each under its reason."""
    facts, conflicts = pairs.facts, pairs.conflicts
    same_wording = pairs.coverage_of_longer > 0.75
    other_figures = (conflicts >= 3) & (3 * conflicts > facts.figures_agreeing)
    return {
        "too little is shared": facts.shared_shorter < LEAST_COVERAGE * maximum(facts.size_shorter, 1e-9),
        "only the footer is shared": _only_the_footer(pairs),
        "the same wording carries other figures": other_figures,
        "the same wording reports on another day": same_wording & (facts.dates_differing > 0) & (pairs.days > 0.8),
        "the same wording is about someone or something else": same_wording & _other_subject(pairs),
        "the shared text is site furniture, such as a login wall, under different titles": _wall(pairs),
        "the titles are about different things, and the shared text is about neither": _unrelated_titles(pairs),
    }


def _only_the_footer(pairs: Pairs) -> Any:
    facts = pairs.facts
    long_leads = pairs.ends_together & (pairs.own_lead > maximum(25, 0.15 * facts.size_shorter))
    # Two datelines differ by as much as two one-line stories, so those need signs of furniture as well.
    own_story = maximum(pairs.own_lead, minimum(facts.tail_shorter, facts.tail_longer))
    one_liners = (own_story >= 10) & (pairs.furniture > 0) & (facts.shared_shorter < 400)
    titles_agree = pairs.titled & (pairs.titles_met.max(0) > 0.5)
    return (long_leads | one_liners) & (facts.skipped < 3) & ~titles_agree


def _other_subject(pairs: Pairs) -> Any:
    facts, likeness = pairs.facts, pairs.title_likeness
    each_names_its_own = (facts.names_differing > 0) & (likeness < 0.85)
    sister_notice = (facts.title_names_missing > 0) & (pairs.conflicts > 0) & (facts.size_longer < 100)
    # An editor may also replace a word throughout, so a longer text needs more than that against it.
    more_against = (facts.swaps_repeated + pairs.conflicts > 1) & (facts.figures_agreeing < 4) & (likeness < 0.5)
    renamed = (facts.subject_swapped > 0) & (pairs.coverage > 0.85) & ((facts.size_shorter < 300) | more_against)
    return each_names_its_own | sister_notice | renamed


def _wall(pairs: Pairs) -> Any:
    titles_differ = maximum(pairs.facts.title_shorter, pairs.facts.title_longer) > pairs.facts.title_shared
    return (pairs.furniture > 0.5) & titles_differ & (pairs.titles_found.min(0) < 0.25)


def _unrelated_titles(pairs: Pairs) -> Any:
    facts, found = pairs.facts, pairs.titles_found.max(0)
    short = (facts.size_shorter < 500) & (found < 0.15) & (pairs.title_likeness < 0.5)
    very_short = (facts.size_shorter < 150) & (found < 0.25)
    openings = facts.title_openings_missing
    return pairs.titled & ((short & (openings > 0)) | (very_short & (openings > 1)))


def features(pairs: Pairs) -> dict[str, Array]:
    """What the model weighs."""
    facts, titled = pairs.facts, pairs.titled
    terms_shared = (facts.terms_shared + 5 * pairs.coverage) / (facts.terms + 5)
    size = log1p(facts.shared_shorter)
    titles_missed = titled * (1 - pairs.titles_met.max(0))
    gap = log1p(minimum(pairs.days, 30))
    # Time between two texts says little if one is a plain copy of the other.
    altered = minimum(8 * (1 - terms_shared) + pairs.conflicts + 2 * maximum(0.85 - pairs.coverage_of_longer, 0), 1)
    return {
        "baseline": np.ones(len(facts)),
        "terms shared": terms_shared,
        "coverage, up to 70%": minimum(pairs.coverage, 0.7),
        "coverage of the longer": pairs.coverage_of_longer,
        "size of the shared text": size,
        "longest shared passage": log1p(facts.longest_passage),
        "text between shared passages": _share(facts.skipped, facts.size_shorter),
        "size of each one's own lead": log1p(pairs.own_lead),
        "share of each one's own lead": _share(pairs.own_lead, facts.size_shorter),
        "own leads, same ending": pairs.ends_together * log1p(maximum(pairs.own_lead - 15, 0)),
        "figures that differ": log1p(pairs.conflicts),
        "figures that differ, past the first": log1p(maximum(pairs.conflicts - 1, 0)),
        "figures that agree": log1p(facts.figures_agreeing),
        "names that differ": (facts.names_differing > 0) * pairs.coverage_of_longer,
        "title words missing": titles_missed,
        "most title words missing": maximum(titles_missed - 0.4, 0),
        "titles alike": titled * pairs.title_likeness,
        "same title": titled & (pairs.title_likeness > 0.85),
        "same day": facts.days_apart < 1,
        "days apart": gap,
        "days apart and altered": gap * altered,
        "days apart, altered and retitled": gap * altered * (1 - titled * pairs.title_likeness),
    }


@cache
def _fitted_weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text()))


def _share(part: Array | list[Array], whole: Array | list[Array]) -> Array:
    return np.asarray(minimum(np.divide(part, maximum(whole, 1e-9)), 1))
