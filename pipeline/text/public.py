"""One text's words, keywords and SimHash, from the same code that a pass runs on pages of them."""

from pathlib import Path

from pipeline.settings import Settings, read_optional
from pipeline.text.clean import clean
from pipeline.text.lexicon import load_lexicon
from pipeline.text.markup import plain_text
from pipeline.text.wording import Wording

File = str | Path


def words(text: str, *, user_dictionary: File = "", stop_words: File = "") -> list[str]:
    return _wording(text, user_dictionary, stop_words).words(0)


def keywords(
    text: str, count: int = Settings().keywords, *, user_dictionary: File = "", stop_words: File = ""
) -> dict[str, float]:
    """The heaviest terms and their TF-IDF weights, heaviest first."""
    return _wording(text, user_dictionary, stop_words).keywords(0, max(count, 0))


def simhash(text: str, *, user_dictionary: File = "", stop_words: File = "") -> int:
    return int(_wording(text, user_dictionary, stop_words).simhashes()[0])


def _wording(text: str, user_dictionary: File, stop_words: File) -> Wording:
    return Wording(
        clean([plain_text(text)[0]]), load_lexicon(read_optional(user_dictionary), read_optional(stop_words))
    )
