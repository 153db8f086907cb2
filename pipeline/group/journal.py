"""What a pass records. Whoever replays the entries, in order, has the catalog as that pass left it."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from pipeline.kernels.arrays import Array

ROW = np.dtype(
    [
        ("published", "<i8"),  # In microseconds.
        ("digest", "<u8"),  # Of the body.
        ("simhash", "<u8"),
        ("checksum", "<u4"),  # Of the source row.
        ("size", "<u4"),  # Characters in the body.
        ("site", "<u4"),  # These two are places in a list of names,
        ("source", "<u2"),
        ("status", "u1"),  # and this one in `Status`.
        ("is_stale", "?"),  # The source row must be read again, whatever its checksum.
    ]
)
# What a search needs of a sketch.
SHAPE = np.dtype(
    [
        ("keys", "<u2"),
        ("grams", "<u2"),  # The keys that are not sure ones,
        ("sampled", "<u2"),  # and of those, the ones that are no top-ups.
        ("highest", "<u4"),  # Of the grams.
        ("bits", "<u4", 8),  # One for each gram, by its last byte.
        ("size", "u1"),  # In syllables, as far as that goes.
        ("address", "u1"),  # A hash of it, or 0 if there is none.
        ("site", "<u4"),  # The same.
        ("figures", "<u8"),  # A bit for each.
    ]
)
MOVE = np.dtype([("slot", "<i4"), ("leader", "<i4"), ("original", "<i4")])
INSIDE = np.dtype([("part", "<i4"), ("whole", "<i4"), ("score", "<f4"), ("is_truncated", "?")])
LIKENESS = np.dtype([("pair", "<i8"), ("likeness", "<f8")])
# The fields of a `Change`. Each of its links is a new one or, if it was there, has gone.
CHANGED: dict[str, Any] = {"moves": MOVE, "links": "<i8", "insides": INSIDE, "likenesses": LIKENESS, "stale": "<i4"}
ENTRY_ITEMS = 20_000  # Of each field, which keeps an entry within the smallest usual max_allowed_packet.


class Page(msgspec.Struct, tag=True):
    """Articles that take the next slots."""

    ids: list[Any]
    sort_keys: list[Any]  # Empty if every id sorts as itself.
    sources: list[str]
    sites: list[str]
    rows: bytes
    shapes: bytes


class Change(msgspec.Struct, tag=True):
    """What grouping made of them."""

    fields: dict[str, bytes]

    def __getitem__(self, name: str) -> Array:
        return np.frombuffer(self.fields[name], CHANGED[name])


encode = msgspec.msgpack.encode
decode = msgspec.msgpack.Decoder(Page | Change).decode


def change_entries(**arrays: Array) -> Iterator[bytes]:
    for start in range(0, max(map(len, arrays.values())), ENTRY_ITEMS):
        some = slice(start, start + ENTRY_ITEMS)
        yield encode(Change({name: arrays[name][some].astype(kind).tobytes() for name, kind in CHANGED.items()}))
