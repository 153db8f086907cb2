"""Groups, teasers, excerpts and rulings, with a judge that goes by sets of paragraphs."""

import random

import pytest

from pipeline.group.catalog import Catalog
from pipeline.model import Article, Kind
from tests.crawl import story
from tests.group.table import Table


def make(stories):
    """Each story is a string with a letter for each paragraph. A teaser is in capitals, as if it had the same title."""

    def judge(part, whole):
        small, large = set(stories[part].lower()), set(stories[whole].lower())
        if len(small & large) >= 0.75 * len(large):
            return Kind.NEAR
        return Kind.DIFFERENT if not small <= large else Kind.TRUNCATED if stories[part].isupper() else Kind.EXCERPT

    return Table(judge, lambda a, b: len({*stories[a]} & {*stories[b]}))


def add(table, stories, ids):
    table.add({key: Article("".join(story(letter, 150) for letter in stories[key].lower())) for key in ids})


def settled(stories, **rulings):
    add(table := make(stories), stories, stories)
    return table.settle(**rulings)


def test_groups_do_not_chain():
    assert settled({1: "abcd", 2: "bcde", 3: "cdef"}) == ({2: 1}, [])


def test_a_teaser_and_its_copies_hide_behind_the_full_text_whichever_came_first():
    assert settled({1: "AB", 2: "ab", 3: "abcdef", 4: "abcdef", 5: "A"}) == ({1: 3, 2: 3, 4: 3, 5: 3}, [])


def test_a_teaser_stays_if_its_copy_is_not_in_the_full_text():
    assert settled({1: "ABC", 2: "abcz", 3: "abcdefgh"}) == ({2: 1}, [(1, 3)])


def test_a_digest_does_not_merge_its_items():
    assert settled({1: "abcdef", 2: "ab", 3: "cd"}) == ({}, [(2, 1), (3, 1)])


def test_an_excerpt_of_a_copy_is_linked_to_the_group_once():
    assert settled({1: "abcd", 2: "abcde", 3: "e", 4: "a", 5: "abcde"}) == ({2: 1, 5: 1}, [(3, 2), (4, 1)])


def test_after_a_ruling_each_copy_goes_with_the_closer_of_the_two():
    stories = {1: "abcdx", 2: "abcdy", 3: "abcdy", 4: "abcdx", 5: "abcd"}
    assert settled(stories, different=[(1, 2)]) == ({3: 2, 4: 1, 5: 1}, [])


def test_a_settled_ruling_costs_nothing_more():
    stories = {1: "abcdx", 2: "abcdy", 3: "abcdy", 4: "mnop"}
    add(table := make(stories), stories, [1, 2, 3])
    table.settle(different=[(1, 2)])
    add(table, stories, [4])
    asked = table.asked
    table.settle(different=[(1, 2)])
    assert (table.asked, len(table.outcome.new_links), len(table.outcome.rewritten)) == (asked, 0, 1)


@pytest.mark.parametrize("seed", range(25))
def test_any_order_of_arrival_gives_the_same_and_the_journal_replays_it(seed):
    chance = random.Random(seed)
    starts = [chance.randrange(6) for _ in range(24)]
    stories = {
        key: "abcdefghijklmn"[start : start + chance.choice([1, 2, 4, 4, 5, 8])] for key, start in enumerate(starts)
    }
    stories = {key: text.upper() if chance.random() < 0.3 else text for key, text in stories.items()}
    ids, table = chance.sample(list(stories), len(stories)), make(stories)
    for start in range(0, len(ids), 4):
        add(table, stories, ids[start : start + 4])
        table.settle()
    for key in ids[:5]:
        table.delete(key)
        table.settle()
    rulings = {"same": [ids[5:7]], "different": [ids[7:9], ids[9:11], ids[10:12]]}
    assert table.settle(**rulings) == settled({key: stories[key] for key in sorted(ids[5:])}, **rulings)
    (replayed := Catalog()).replay((number, 0, entry) for number, entry in enumerate(table.entries))
    for name in ("leaders", "originals", "links", "insides", "likenesses"):
        assert getattr(replayed, name).tolist() == getattr(table.catalog, name).tolist()
