"""Two articles laid out to be read side by side."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

from pipeline.judge.passages import Passage, Row, facing_rows
from pipeline.model import Article

FOLDED_FROM = 120  # Characters. A shorter shared stretch is read as quickly as a note that it is folded.
CHANGE_CHARACTERS = 40  # A figure in a longer passage is new matter, not a change to one in the other text.
PIECE_CHARACTERS = 10  # What a piece's markup counts for.

_FIGURE = re.compile(r"(\d+(?:[.,:]\d+)*|^[〇零一二两三四五六七八九十百千万亿]+$)")
_TITLE_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[A-Za-z]+|.", re.DOTALL)


class Piece(NamedTuple):
    text: str
    look: Literal["shared", "own", "figure"]


class Line(NamedTuple):
    a: list[Piece]
    b: list[Piece]

    @property
    def is_shared(self) -> bool:
        return bool(self.a and self.b) and all(piece.look == "shared" for piece in self.a + self.b)

    @property
    def size(self) -> int:
        return max(sum(len(piece.text) for piece in side) for side in self)


class Stretch(NamedTuple):
    lines: list[Line]
    is_folded: bool = False

    @property
    def size(self) -> int:
        return sum(line.size for line in self.lines)


class Panes(NamedTuple):
    titles: Line
    stretches: list[Stretch]
    left_out: int  # Characters at the end for which there was no room.


def lay_out(a: Article, b: Article, room: int) -> Panes:
    """From extracted articles. Folded stretches take none of the `room`, which is in characters."""
    stretches, left_out = [], 0
    for stretch in _stretches([_line(row) for row in facing_rows(a, b)]):
        if room <= 0:
            left_out += stretch.size
        elif stretch.is_folded:
            stretches.append(stretch)
        else:
            [line] = stretch.lines
            kept = Line(*(list(_within(side, room)) for side in line))
            stretches.append(Stretch([kept]))
            left_out += line.size - kept.size
            room -= kept.size + PIECE_CHARACTERS * max(map(len, kept))
    return Panes(_line(_title_row(a.title, b.title)), stretches, left_out)


def _stretches(lines: list[Line]) -> Iterator[Stretch]:
    """The opening line always shows, as it says what the article is about."""
    yield from (Stretch([line]) for line in lines[:1])
    for is_shared, some in groupby(lines[1:], lambda line: line.is_shared):
        stretch = Stretch(list(some), is_folded=True)
        yield from [stretch] if is_shared and stretch.size >= FOLDED_FROM else (Stretch([one]) for one in stretch.lines)


def _within(pieces: list[Piece], room: int) -> Iterator[Piece]:
    for text, look in pieces:
        if room > 0:
            yield Piece(text[:room], look)
        room -= len(text) + PIECE_CHARACTERS


def _line(row: Row) -> Line:
    """Figures stand out where each side has one of its own."""
    changed = [
        {figure for text, shared in side if _is_change(text, shared) for figure in _FIGURE.findall(text)}
        for side in row
    ]
    telling = changed[0] ^ changed[1] if all(changed) else set()
    return Line(*([piece for passage in side for piece in _pieces(passage, telling)] for side in row))


def _is_change(text: str, shared: bool) -> bool:
    return not shared and len(text) <= CHANGE_CHARACTERS


def _pieces(passage: Passage, telling: set[str]) -> list[Piece]:
    if not _is_change(*passage):
        return [Piece(passage.text, "shared" if passage.shared else "own")]
    return [Piece(part, "figure" if part in telling else "own") for part in _FIGURE.split(passage.text) if part]


def _title_row(first: str, second: str) -> Row:
    a, b = _TITLE_WORD.findall(first), _TITLE_WORD.findall(second)
    steps = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    is_one_missing = not (a and b)  # Then the other differs from nothing.
    return (
        [Passage("".join(a[start:end]), step == "equal" or is_one_missing) for step, start, end, _, _ in steps if a],
        [Passage("".join(b[start:end]), step == "equal" or is_one_missing) for step, _, _, start, end in steps if b],
    )
