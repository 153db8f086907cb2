"""A page of articles with their bodies decoded and cleaned."""

import re
from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from pipeline.db.pages import Page
from pipeline.kernels.arrays import Array, Ragged, code_points
from pipeline.kernels.jit import inline, kernel
from pipeline.model import Status
from pipeline.text.clean import clean_spans
from pipeline.text.dates import microseconds

BLOCK = 64  # Characters that are tested at once.
INK = re.compile(r"\S")
REPLACEMENT = 0xFFFD  # Stands for bytes that could not be decoded.


class Cleaned(NamedTuple):
    ids: Sequence[object]
    bodies: Ragged
    titles: Sequence[str]
    published: Sequence[int | None]  # In microseconds.

    @classmethod
    def join(cls, parts: Sequence["Cleaned"]) -> "Cleaned":
        if len(parts) == 1:
            return parts[0]
        ids, bodies, titles, published = zip(*parts, strict=True)
        return cls([*chain(*ids)], Ragged.join(bodies), [*chain(*titles)], [*chain(*published)])


def clean_page(page: Page) -> tuple[Cleaned, dict[int, Status], int]:
    """The articles; by place, the statuses of those that cannot be compared; and the number of useless dates."""
    (whole, boundary), (moments, bad_dates) = page.joined_bodies(), page.dates()
    points = code_points(whole)
    starts, ends, losses = _find_bodies(points, code_points(boundary), len(page.ids))
    inks = map(INK.search, repeat(whole), starts.tolist(), ends.tolist())
    faults = {
        **dict.fromkeys(np.flatnonzero(5 * losses > ends - starts).tolist(), Status.UNDECODABLE),
        **{place: Status.EMPTY for place, ink in enumerate(inks) if not ink},
        **dict.fromkeys(page.too_large, Status.TOO_LARGE),
    }
    bodies = clean_spans(points, starts, ends)
    return Cleaned(page.ids, bodies, page.titles(), list(map(microseconds, moments))), faults, bad_dates


@kernel
def _find_bodies(points: Array, boundary: Array, count: int) -> tuple[Array, Array, Array]:
    """The start and the end of each of the first bodies, and how many of its characters were lost in decoding."""
    starts, ends, losses = np.zeros(count + 1, np.int64), np.zeros(count, np.int64), np.zeros(count, np.int64)
    row = 0
    for first in range(0, len(points), BLOCK):
        block, is_marked = points[first : first + BLOCK], False
        for at in range(len(block)):
            is_marked |= (block[at] == boundary[0]) | (block[at] == REPLACEMENT)
        if not is_marked:
            continue
        for at in range(first, first + len(block)):
            if row < count and points[at] == REPLACEMENT:
                losses[row] += 1
            elif row < count and points[at] == boundary[0] and _has_at(points, at, boundary):
                ends[row], starts[row + 1], row = at, at + len(boundary), row + 1
    return starts[:-1], ends, losses


@inline
def _has_at(points: Array, start: int, wanted: Array) -> bool:
    same = 0
    while same < min(len(wanted), len(points) - start) and points[start + same] == wanted[same]:
        same += 1
    return same == len(wanted)
