"""Where in a whole page its article lies, so that only that part need be parsed.

Scripts and menus are nine tenths of a page. This skims them without the GIL, and reads no text: it only weighs it.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from pipeline.kernels.arrays import Array, code_points
from pipeline.kernels.jit import inline, kernel, signed

BOX = np.dtype([(field, np.int64) for field in ("name", "parent", "start", "end", "length", "score")])
# A score is in characters of text. Menus and headlines have no full stops.
FULL_STOP, COMMA, MENU_LINK = 100, 30, -60
NAME_LETTERS = 7
MOST_SKIPPED = 8  # Unclosed boxes that one closing tag may close.

OPEN, CLOSE, SLASH, BANG, DASH, EQUALS, QUOTE, APOSTROPHE, POINT, SPACE, ANCHOR, LAST_LETTER = b"<>/!-=\"'. az"
WIDE_STOP, WIDE_COMMA = map(ord, "。，")


def _numbers(names: str) -> tuple[int, ...]:
    return tuple(int.from_bytes(name[:NAME_LETTERS].encode()) for name in names.split())


BOXES = _numbers("div section article main table td nav aside footer")
BREAKS = _numbers("p br li dd dt h")
UNREAD = _numbers("script style noscript textarea title select")


def likely_articles(page: str) -> Iterator[list[tuple[int, int, float]]]:
    """The likeliest first: a box and those around it, each as its start, its end and its share of the page's text."""
    boxes = _boxes(code_points(page))
    whole, scores = max(int(boxes["length"][0]), 1), boxes["score"]
    for place in chain([int(scores.argmax())], _runners_up(scores)):
        around: list[tuple[int, int, float]] = []
        while place >= 0 and len(around) < 30:
            _, place, start, end, size, _ = boxes.item(place)
            around.append((start, end, size / whole))
        yield around


def _runners_up(scores: Array) -> Iterator[int]:
    yield from np.argsort(-scores, kind="stable")[1:].tolist()


@kernel
def _boxes(page: Array) -> Array:
    """Code points in; out, a `BOX` for the page and for each of its `BOXES`, with all that is inside counted."""
    boxes = np.empty(len(page) // 4 + 2, BOX)
    _open(boxes[0], 0, -1, 0, len(page))
    count, inner, at = 1, 0, 0
    prose = plain = linked = links = 0  # Of the current line.
    in_link = False
    while at < len(page):
        at, size, stops = _text(page, at)
        if in_link:
            linked += size
        else:
            plain, prose = plain + size, prose + size + stops
        start, is_closing = at, _peek(page, at + 1) == SLASH
        name = _name(page, at + 1 + is_closing)
        at = _tag_end(page, at + 1, name)
        if name == ANCHOR:
            in_link, links = not is_closing, links + is_closing
        elif name in UNREAD and not is_closing:
            at = _closing_tag(page, at, name)
        elif name in BOXES or name in BREAKS or at >= len(page):
            boxes[inner].length += plain + linked
            boxes[inner].score += MENU_LINK * max(links, 1) if linked > plain and prose < FULL_STOP else prose
            prose = plain = linked = links = 0
            if name in BOXES and is_closing:
                inner, in_link = _close(boxes, inner, name, at), False
            elif name in BOXES:
                _open(boxes[count], name, inner, start, len(page))
                inner, count = count, count + 1
    for box in boxes[count - 1 : 0 : -1]:
        boxes[box.parent].length += box.length
        boxes[box.parent].score += box.score
    return boxes[:count]


@inline
def _open(box: np.record, name: int, parent: int, start: int, end: int) -> None:
    box.name, box.parent, box.start, box.end, box.length, box.score = name, parent, start, end, 0, 0


@inline
def _close(boxes: Array, inner: int, name: int, end: int) -> int:
    """Ends the innermost box of that name and those within it, if there is one. Returns the box that is then open."""
    closed = inner
    for _ in range(MOST_SKIPPED):
        if closed and boxes[closed].name != name:
            closed = boxes[closed].parent
    while boxes[closed].name == name and inner >= closed:
        boxes[inner].end, inner = end, boxes[inner].parent
    return inner


@inline
def _text(page: Array, start: int) -> tuple[int, int, int]:
    """Where the next tag starts; how many characters show before it; and what their punctuation scores."""
    at, size, stops = start, 0, 0
    while at < len(page) and page[np.uint64(at)] != OPEN:
        point, at = page[np.uint64(at)], at + 1
        if point > SPACE:
            is_stop = point == WIDE_STOP or (point == POINT and _peek(page, at) in (SPACE, OPEN, 10, 13))
            size, stops = size + 1, stops + FULL_STOP * is_stop + COMMA * (point == WIDE_COMMA)
    return at, size, stops


@inline
def _name(page: Array, start: int) -> int:
    """The first letters of a tag's name, in lower case, as one number."""
    name, at = 0, start
    while at < start + NAME_LETTERS and ANCHOR <= _peek(page, at) | SPACE <= LAST_LETTER:
        name, at = name << 8 | signed(page[at]) | SPACE, at + 1
    return name


@inline
def _tag_end(page: Array, at: int, name: int) -> int:
    if _peek(page, at) == BANG and _peek(page, at + 1) == DASH:
        at = _find(page, at + 2, CLOSE)
        while at < len(page) and not page[at - 1] == page[at - 2] == DASH:
            at = _find(page, at + 1, CLOSE)
    elif not name:
        return at
    while at < len(page) and page[np.uint64(at)] != CLOSE:
        if page[np.uint64(at)] == EQUALS and _peek(page, at + 1) in (QUOTE, APOSTROPHE):
            at = _find(page, at + 2, signed(page[at + 1]))
        at += 1
    return at + 1


@inline
def _closing_tag(page: Array, at: int, name: int) -> int:
    at = _find(page, at, OPEN)
    while at < len(page) and not (_peek(page, at + 1) == SLASH and _name(page, at + 2) == name):
        at = _find(page, at + 1, OPEN)
    return at


@inline
def _find(page: Array, at: int, point: int) -> int:
    while at < len(page) and page[np.uint64(at)] != point:
        at += 1
    return at


@inline
def _peek(page: Array, at: int) -> int:
    return signed(page[np.uint64(at)]) if at < len(page) else 0
