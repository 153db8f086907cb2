"""A page of articles with their bodies decoded and cleaned."""

import re
from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from pipeline.arrays import Ragged, Spans, code_points
from pipeline.article import Status
from pipeline.dates import microseconds
from pipeline.db.pages import Page
from pipeline.text.clean import clean_spans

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
    bodies = Spans.between(code_points(whole), code_points(boundary), len(page.ids))
    faults = _faults(whole, bodies) | dict.fromkeys(page.too_large, Status.TOO_LARGE)
    return Cleaned(page.ids, clean_spans(bodies), page.titles(), list(map(microseconds, moments))), faults, bad_dates


def _faults(whole: str, bodies: Spans) -> dict[int, Status]:
    points, starts, ends = bodies
    lost = np.flatnonzero(points == REPLACEMENT)
    garbled = np.flatnonzero(5 * (lost.searchsorted(ends) - lost.searchsorted(starts)) > ends - starts)
    inks = map(INK.search, repeat(whole), starts.tolist(), ends.tolist())
    blank = {place: Status.EMPTY for place, ink in enumerate(inks) if not ink}
    return dict.fromkeys(garbled.tolist(), Status.UNDECODABLE) | blank
