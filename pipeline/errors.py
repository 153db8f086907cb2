"""The exceptions that reach users, and the care that their text needs."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class DedupError(Exception):
    """A problem that the user can put right. The message names the cause and the cure."""


class DatabaseError(DedupError):
    """Something that MySQL refused, or could not be asked."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def without_passwords(text: str) -> str:
    """Hides the password of any database URL, such as one that an error quotes because it was misplaced."""
    return re.sub(r"(://[^:/\s]*:).*@", r"\1***@", text)
