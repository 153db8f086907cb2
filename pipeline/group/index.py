"""Finds the pairs of articles whose sketches overlap enough to be worth checking on their texts.

It takes two steps, so that the keys can be shared out: `poll` finds who else holds some keys, and `tally` adds up.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pipeline.group.catalog import GONE, Catalog
from pipeline.group.journal import SHAPE
from pipeline.group.segment import HALF, entries_of
from pipeline.kernels.arrays import Array, offsets_of
from pipeline.kernels.jit import inline, kernel, prefetch, signed, subroutine
from pipeline.model import BRIEF, LINE, SHORT
from pipeline.text.fingerprint import Fingerprints
from pipeline.text.sketch import FEWEST_KEYS, KEY_LIMIT, SURE_KEYS

CROWD = 100  # A key that more leaders than this hold, such as a footer's, is crowded and casts no votes.
HEADS = 3  # An article of mostly crowded keys is flooded. It meets only this many earliest holders of each.
NEIGHBOURS = 3  # For a crowded sure key, any article also meets this many holders on either side of it in time.
HAMPERED, FLOODED = 1, 2  # Crowded keys may have hidden a candidate; or they are most of the sketch.
# A key with more holders than a crowd is polled without the twins, and then without any follower. A twin has the same
# body as its leader or, in a large group, as an earlier follower.
RETIRED, TWIN, FOLLOWER, LEADER = range(4)
LARGE_GROUP = 10
RECURS_SECONDS, RESENT_SECONDS = 3 * 86_400, 4 * 86_400
NEVER, RANK_BITS = 2**34, 28  # A time holds a second, which is the first of these if there is no date, and a rank.
OUTSIDER = -1  # The slot of a text that is not in the index.
# The holders of one key of one asker, as a stretch of `Ballots.holders`.
BALLOT = np.dtype([("asker", "u4"), ("start", "u4"), ("count", "u1"), ("last_byte", "u1"), ("kind", "u1")], align=True)
GRAM, CROWDED, SURE, CROWDED_SURE = range(4)
SURE_VOTE = 1 << 15
SURE_SHARE = 16  # Even with a sure key, one gram in this many must be shared: keys collide, and rhythms recur.


class Standing(NamedTuple):
    """What a search needs of each slot."""

    roles: Array
    times: Array  # They sort as `Catalog.before` does, to the second.
    shapes: Array

    @classmethod
    def of(cls, catalog: Catalog) -> "Standing":
        return cls(_roles(catalog), times_of(catalog.rows["published"], catalog.key_ranks), catalog.shapes)


class Askers(NamedTuple):
    slots: Array
    times: Array
    shapes: Array
    first_new: int  # Every slot from here on asks in its turn, so each of those need only look at lower slots.


class Ballots(NamedTuple):
    ballots: Array
    holders: Array


class Candidates(NamedTuple):
    asking: Array
    found: Array
    alike: Array  # The sketches overlap by half of the larger, so the two are probably duplicates.
    crowding: Array  # For each asker: 0, `HAMPERED` or `FLOODED`.


def times_of(published: Array, key_ranks: Array | int) -> Array:
    return np.asarray(np.clip(published // 1_000_000, -NEVER, NEVER) << RANK_BITS | key_ranks)


def are_candidates(two: Fingerprints, published: Array) -> bool:
    """Whether two articles would find each other in an index of their own."""
    slots, shapes, times = np.arange(2), shapes_of(two), times_of(published, 0)
    entries = np.sort(entries_of(two.sketches.values, slots, two.sketches.lengths))
    askers, standing = Askers(slots, times, shapes, 0), Standing(np.full(2, LEADER, np.uint8), times, shapes)
    return bool(len(tally([poll(entries, entries, askers, standing)], askers, standing).found))


def shapes_of(fingerprints: Fingerprints) -> Array:
    shapes = _shapes(*fingerprints.sketches)
    shapes["size"], shapes["figures"] = np.minimum(fingerprints.sizes, SHORT), fingerprints.figures
    shapes["site"] = fingerprints.sites
    shapes["address"] = np.where(fingerprints.addresses, 1 + fingerprints.addresses % 255, 0)
    return shapes


def poll(asked: Array, held: Array, askers: Askers, standing: Standing) -> Ballots:
    """`asked` has `key << 32 | asker`, and `held` the index's entries for those keys. Both are sorted."""
    return Ballots(*_poll(asked, held, askers.slots, askers.times, askers.first_new, standing.roles, standing.times))


def tally(polls: Sequence[Ballots], askers: Askers, standing: Standing) -> Candidates:
    ballots, holders = (
        np.concatenate([some.ballots for some in polls]),
        np.concatenate([some.holders for some in polls]),
    )
    starts = offsets_of([len(some.holders) for some in polls])[:-1].astype(np.uint32)
    ballots["start"] += np.repeat(starts, [len(some.ballots) for some in polls])
    return Candidates(
        *_tally(ballots, holders, askers.slots, askers.times, askers.shapes, standing.times, standing.shapes)
    )


def _roles(catalog: Catalog) -> Array:
    leaders, digests = catalog.leaders, catalog.rows["digest"]
    roles = np.where(leaders == GONE, np.uint8(RETIRED), np.uint8(LEADER))
    followers = np.flatnonzero((leaders != np.arange(len(leaders), dtype=np.int32)) & (leaders != GONE))
    roles[followers] = np.where(digests[followers] == digests[leaders[followers]], TWIN, FOLLOWER)
    many = followers[np.bincount(leaders[followers])[leaders[followers]] >= LARGE_GROUP]
    many = many[np.lexsort((catalog.ranks(many), digests[many], leaders[many]))]
    roles[many[1:][(digests[many[1:]] == digests[many[:-1]]) & (leaders[many[1:]] == leaders[many[:-1]])]] = TWIN
    return roles


@kernel
def _shapes(keys: Array, offsets: Array) -> Array:
    """Ragged keys in, a `SHAPE` for each row out."""
    shapes = np.zeros(len(offsets) - 1, SHAPE)
    for row in range(len(shapes)):
        shape = shapes[row]
        shape.keys = offsets[row + 1] - offsets[row]
        for key in keys[offsets[row] : offsets[row + 1]]:
            if key < SURE_KEYS:
                shape.grams, shape.sampled, shape.highest = shape.grams + 1, shape.sampled + (key < KEY_LIMIT), key
                shape.bits[key >> 5 & 7] |= 1 << (key & 31)
    return shapes


@kernel
def _poll(
    asked: Array, held: Array, slots: Array, asker_times: Array, first_new: int, roles: Array, times: Array
) -> tuple[Array, Array]:
    """The arrays of `Ballots`."""
    ballots, holders = np.empty(2 * len(asked), BALLOT), np.empty(len(held), np.uint32)
    cast = size = ask = entry = 0
    while ask < len(asked):
        key, first_ask, first_entry, start = asked[ask] >> HALF, ask, entry, size
        while ask < len(asked) and asked[ask] >> HALF == key:
            ask += 1
        while entry < len(held) and held[entry] >> HALF == key:
            entry += 1
        if (
            entry - first_entry == 1 == ask - first_ask
            and np.uint32(held[first_entry]) == slots[np.uint32(asked[first_ask])]
        ):
            continue  # As with most keys, nobody else holds it.
        least, kind = TWIN, SURE if key >= SURE_KEYS else GRAM
        size = _present(held[first_entry:entry], roles, least, holders, start)
        while size - start > CROWD and least < LEADER:
            least += 1
            size = _present(held[first_entry:entry], roles, least, holders, start)
        if size - start > CROWD:
            kind = CROWDED_SURE if kind == SURE else CROWDED
            size = start + _put_in_order(holders[start:size], times, HEADS if kind == CROWDED else size - start)
        for asker in asked[first_ask:ask]:
            slot, end = slots[np.uint32(asker)], min(size, start + HEADS) if kind == CROWDED_SURE else size
            while least == TWIN and slot >= first_new and end > start and holders[end - 1] >= slot:
                end -= 1
            cast = _cast(ballots, cast, asker, start, end, kind)
            if kind == CROWDED_SURE:
                middle = start + _place_in_time(holders[start:size], times, asker_times[np.uint32(asker)])
                cast = _cast(
                    ballots, cast, asker, max(middle - NEIGHBOURS, end), min(middle + NEIGHBOURS + 1, size), SURE
                )
    return ballots[:cast].copy(), holders[:size].copy()


@inline
def _present(entries: Array, roles: Array, least: int, holders: Array, size: int) -> int:
    """Adds the slots of at least some role to `holders`, and returns its size. The index may be ahead of `roles`."""
    for entry in entries:
        slot = np.uint32(entry)
        holders[size] = slot
        if slot < len(roles) and roles[slot] >= least:
            size += 1
    return size


@subroutine
def _put_in_order(slots: Array, times: Array, count: int) -> int:
    """Brings so many of the earliest to the front, in order."""
    if count > HEADS:
        ordered = slots[np.argsort(times[slots])]
        for at in range(count):
            slots[at] = ordered[at]
        return count
    for head in range(count):
        for at in range(head + 1, len(slots)):
            if times[slots[at]] < times[slots[head]]:
                slots[head], slots[at] = slots[at], slots[head]
    return count


@inline
def _place_in_time(slots: Array, times: Array, time: int) -> int:
    low, high = 0, len(slots)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if times[slots[middle]] < time else (low, middle)
    return low


@inline
def _cast(ballots: Array, cast: int, asked: Any, start: int, end: int, kind: int) -> int:
    ballot = ballots[cast]
    ballot.asker, ballot.last_byte = np.uint32(asked), asked >> HALF
    ballot.start, ballot.count, ballot.kind = start, end - start, kind
    return cast + (end > start)


@kernel
def _tally(
    ballots: Array, holders: Array, slots: Array, own_times: Array, own_shapes: Array, times: Array, shapes: Array
) -> tuple[Array, Array, Array, Array]:
    """The arrays of `Candidates`."""
    ballots, offsets = _by_asker(ballots, len(slots))
    pairs, crowding, votes = [0][:0], np.zeros(len(slots), np.int8), np.zeros(len(shapes), np.uint16)
    room = np.diff(offsets).max() + 1
    voted, crowded = np.empty(CROWD * room, np.uint32), np.empty(room, np.uint8)
    for asker in range(len(slots)):
        own, shape, crowds, met = ballots[offsets[asker] : offsets[asker + 1]], own_shapes[asker], 0, np.uint64(0)
        for ballot in own:
            crowded[crowds] = ballot.last_byte
            crowds += ballot.kind == CROWDED
            crowding[asker] |= HAMPERED * (ballot.kind == CROWDED_SURE)
        crowding[asker] = (
            FLOODED if 2 * crowds > shape.grams else crowding[asker] | HAMPERED * (6 * crowds > shape.sampled)
        )
        for ballot in own:
            if ballot.kind != CROWDED or crowding[asker] == FLOODED:
                for at in range(np.uint64(ballot.start), np.uint64(ballot.start + ballot.count)):
                    other = holders[at]
                    voted[met], met = other, met + np.uint64(votes[other] == 0)
                    votes[other] = votes[other] | SURE_VOTE if ballot.kind >= SURE else votes[other] + 1
        for other in voted[: _drop_lone_votes(voted[:met], votes, shapes, times, 1 + (shape.grams > 1 and not crowds))]:
            count, votes[other] = signed(votes[other]), 0
            is_sure, count = count >= SURE_VOTE, count % SURE_VOTE
            if other == slots[asker] or _is_recurring(shape, shapes[other], own_times[asker], times[other], is_sure):
                continue
            fewer, more = _comparable_keys(shape, shapes[other])
            if not is_sure and 8 * count < fewer:
                continue
            if crowding[asker] != FLOODED or count < crowds:
                count += _probably_held(crowded[:crowds], shapes[other])
            needed = fewer // SURE_SHARE if is_sure else max(_needed(fewer), min(shape.grams, shapes[other].grams, 2))
            if count >= needed:
                pairs.extend((signed(slots[asker]), signed(other), signed(2 * count >= more)))
    table = np.array(pairs, np.int32).reshape(-1, 3)
    return table[:, 0].copy(), table[:, 1].copy(), table[:, 2] > 0, crowding


@subroutine
def _by_asker(ballots: Array, askers: int) -> tuple[Array, Array]:
    """The ballots as ragged rows."""
    offsets, ordered = np.zeros(askers + 2, np.int64), np.empty_like(ballots)
    for ballot in ballots:
        offsets[ballot.asker + 2] += 1
    offsets = np.cumsum(offsets)
    for ballot in ballots:
        ordered[offsets[ballot.asker + 1]] = ballot
        offsets[ballot.asker + 1] += 1
    return ordered, offsets[:-1]


@inline
def _drop_lone_votes(voted: Array, votes: Array, shapes: Array, times: Array, least: int) -> int:
    """Brings the slots with enough votes to the front, and counts them. It sends for what will be asked of each."""
    kept = 0
    for slot in voted:
        is_kept = votes[slot] >= least
        voted[np.uint64(kept)], votes[slot], kept = slot, votes[slot] * is_kept, kept + is_kept
    for slot in voted[:kept]:
        prefetch(shapes, slot)
        prefetch(times, slot)
    return kept


@inline
def _is_recurring(a: Any, b: Any, time_a: int, time_b: int, is_sure: bool) -> bool:
    """Whether the two are one wording used again, as most pairs of flashes are: days apart, and either brief,
    which the verdict would not link, or with other figures."""
    second_a, second_b, smaller = time_a >> RANK_BITS, time_b >> RANK_BITS, min(a.size, b.size)
    if abs(second_a - second_b) <= RECURS_SECONDS or max(second_a, second_b) >= NEVER or a.address == b.address != 0:
        return False
    larger, is_resent = max(a.size, b.size), a.site == b.site != 0 and abs(second_a - second_b) > RESENT_SECONDS
    is_brief = smaller < LINE or (2 * larger < 3 * smaller and (smaller < BRIEF or (is_resent and larger < SHORT)))
    return bool(is_brief or (smaller < SHORT and not is_sure and a.figures & ~b.figures and b.figures & ~a.figures))


@inline
def _comparable_keys(a: Any, b: Any) -> tuple[float, float]:
    """The smaller and the larger number of keys that the two have, of those that both texts would have kept."""
    highest = min(_reach(a), _reach(b))
    size_a, size_b = _keys_up_to(a, highest), _keys_up_to(b, highest)
    return min(size_a, size_b), max(size_a, size_b)


@inline
def _reach(shape: Any) -> int:
    """A text with too few grams to fill its sketch would have kept any key."""
    return max(signed(shape.highest), KEY_LIMIT) if shape.grams >= FEWEST_KEYS else SURE_KEYS


@inline
def _keys_up_to(shape: Any, highest: int) -> float:
    """The top-ups are taken to be evenly spread."""
    if highest >= shape.highest:
        return float(shape.grams)
    first = KEY_LIMIT + (SURE_KEYS - KEY_LIMIT) // 8
    share = max(highest - first, 0) / max(signed(shape.highest) - first, 1)
    return float(shape.sampled + share * (signed(shape.grams) - signed(shape.sampled)))


@inline
def _probably_held(last_bytes: Array, shape: Any) -> int:
    held = 0
    for byte in last_bytes:
        held += shape.bits[byte >> 5] >> (byte & 31) & 1
    return held


@inline
def _needed(keys: float) -> float:
    """How many of the smaller sketch's keys must be shared. A small sample is a rough guide, so less is asked of it."""
    return max(0.4 * keys - 0.6 * math.sqrt(keys), 0.25 * keys)
