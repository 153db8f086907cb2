"""The settings that shape the results, which are stored with them so that a change cannot go unnoticed."""

import hashlib
from typing import TYPE_CHECKING, Any, NamedTuple

from pipeline.decoding import read_optional
from pipeline.settings import Settings

if TYPE_CHECKING:
    from pipeline.db.source import Source

METHOD = 1  # Goes up with any change to fingerprints or verdicts.


class Recipe(NamedTuple):
    threshold: float
    keywords: int
    user_dictionary: str  # The contents of the file, as workers on other machines cannot open it.
    stop_words: str

    @classmethod
    def of(cls, settings: Settings) -> "Recipe":
        lists = read_optional(settings.user_dictionary), read_optional(settings.stop_words)
        return cls(settings.threshold, settings.keywords, *lists)

    def record(self, source: "Source") -> dict[str, Any]:
        names = ("id_column", "content_column", "title_column", "date_column")
        return {
            "method": METHOD,
            **{name: column.name if column else "" for name, column in zip(names, source.columns, strict=True)},
            "encoding": source.encoding,
            "threshold": self.threshold,
            "keywords": self.keywords,
            "user_dictionary": _digest(self.user_dictionary),
            "stop_words": _digest(self.stop_words),
        }


def _digest(text: str) -> str:
    return text and f"a file with digest {hashlib.sha256(text.encode()).hexdigest()[:8]}"
