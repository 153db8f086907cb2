"""A reason is a code with values. Its wording stands beside the evidence that it tells of, and is looked up here."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pipeline.judge.pairs import Pairs

Evidence = Callable[[Pairs], Any]  # An array, with a value for each pair.

_WORDINGS: dict[str, dict[str, str]] = {}


class Reason(NamedTuple):
    code: str
    values: dict[str, float]

    def say(self, language: str = "en") -> str:
        """In `en` or `zh`."""
        return _WORDINGS[self.code][language].format(**self.values)


def wording(code: str, en: str, zh: str) -> Callable[..., Reason]:
    """Returns what makes this reason from its values."""
    _WORDINGS[code] = {"en": en, "zh": zh}
    return lambda **values: Reason(code, {name: float(value) for name, value in values.items()})


def rule(en: str, zh: str) -> Callable[[Evidence], Evidence]:
    """Marks what finds pairs that are different whatever the model says. Its name is its code."""
    return _worded(f"These are different reports: {en}.", f"两篇不是同一报道：{zh}。")


def doubts(en: str, zh: str) -> Callable[[Evidence], Evidence]:
    """Marks what gives the model some named doubts, each 0 for a plain copy. It is worded as the main cause."""
    return _worded(f"These are probably different reports: {en}.", f"两篇很可能不是同一报道：{zh}。")


def _worded(en: str, zh: str) -> Callable[[Evidence], Evidence]:
    def register(evidence: Evidence) -> Evidence:
        wording(evidence.__name__, en, zh)
        return evidence

    return register
