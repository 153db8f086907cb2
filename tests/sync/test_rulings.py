import json

import pytest

from tests.crawl import story

A, B, C = story("a"), story("b"), story("c")


@pytest.fixture
def groups(crawl):
    crawl.add((1, A), (2, A), (3, A), (4, B), (5, B), (6, C), (7, C[:120]))
    crawl.run()
    return crawl


def test_different_takes_an_article_out_and_lasts_until_cleared(groups):
    before = groups.results()
    assert "2 is an original." in groups.cli("mark", 2, 1, "different").out
    assert groups.copies() == {3: 1, 5: 4}
    groups.add((8, A))
    groups.run()
    groups.run(rebuild=True)
    assert groups.copies() == {3: 1, 5: 4, 8: 1}
    groups.sql("DELETE FROM articles WHERE id = 8")
    groups.run()
    groups.cli("mark", 1, 2, "clear")
    assert groups.results() == before


def test_different_holds_between_two_copies_and_for_an_excerpt(groups):
    groups.cli("mark", 2, 3, "different")
    groups.cli("mark", 6, 7, "different")
    assert groups.links() == [(2, 1, "exact"), (5, 4, "exact")]


def test_same_merges_two_groups(groups):
    before = groups.results()
    groups.cli("mark", 5, 2, "same")
    groups.run(rebuild=True)
    assert groups.copies() == {2: 1, 3: 1, 4: 1, 5: 1}
    assert groups.sql("SELECT article_id, duplicate_of, kind, score FROM dedup_links WHERE marked") == [
        (5, 2, "near", 1)
    ]
    assert groups.sql("SELECT original_id, size FROM dedup_groups") == [(1, 5)]
    groups.cli("mark", 2, 5, "clear")
    assert groups.results() == before


@pytest.mark.parametrize("change", ["DELETE FROM articles", "UPDATE articles SET content = ''"])
def test_withheld_links_come_back_when_ruled_articles_go(groups, change):
    groups.add((8, C), (9, C[:120]))
    groups.run()
    groups.cli("mark", 2, 3, "different")
    groups.cli("mark", 8, 9, "different")
    groups.sql(f"{change} WHERE id IN (2, 8, 9)")
    groups.run()
    assert groups.links() == [(3, 1, "exact"), (5, 4, "exact"), (7, 6, "excerpt")]


def test_contradictions_are_refused(groups):
    groups.cli("mark", 1, 4, "same")
    groups.cli("mark", 4, 6, "same")
    groups.cli("mark", 6, 7, "different")
    before = groups.results()
    assert "1 = 4, 4 = 6" in groups.refusal("mark", 1, 6, "different")
    assert "they are marked different" in groups.refusal("mark", 7, 1, "same")
    assert "Clear that first" in groups.refusal("mark", 7, 6, "same")
    assert "Name two articles" in groups.refusal("mark", 1, 1, "different")
    assert "no article with the id 99" in groups.refusal("mark", 1, 99, "same")
    assert groups.results() == before
    groups.cli("status")


@pytest.mark.parametrize("with_a_pass_between", [False, True])
def test_a_ruling_lapses_when_its_ids_are_reused(groups, with_a_pass_between):
    groups.cli("mark", 1, 4, "same")
    groups.sql("TRUNCATE articles")
    if with_a_pass_between:
        groups.run()
    groups.add((1, story("x")), (4, story("y")))
    groups.run()
    assert groups.copies() == {}
    assert "lapsed" in groups.cli("marks").out


def test_a_ruling_lapses_though_the_new_articles_have_the_same_wording_and_address(crawl):
    def fill(*amounts):
        crawl.sql("TRUNCATE articles")
        crawl.add(
            *(
                (key, f"央行今日开展{amount}亿元逆回购操作，中标利率与上次持平，银行体系流动性保持充裕。")
                for key, amount in enumerate(amounts)
            )
        )
        crawl.sql("UPDATE articles SET url = 'https://example.com/live'")
        crawl.run()

    fill(20, 21)
    crawl.cli("mark", 0, 1, "same")
    fill(4500, 100)
    assert crawl.copies() == {}


@pytest.mark.parametrize(
    "edit",
    [f"content = CONCAT(content, '{C[:40]}'), title = '', url = ''", f"content = '{story('z')}'"],
    ids=["extended and retitled", "rewritten"],
)
def test_a_ruling_outlasts_an_edit(groups, edit):
    groups.sql("UPDATE articles SET title = '港口货运航线再添新船', url = 'https://example.com/4' WHERE id = 4")
    groups.cli("mark", 1, 4, "same")
    groups.sql(f"UPDATE articles SET {edit} WHERE id = 4")
    groups.run()
    assert groups.copies()[4] == 1


def test_the_next_repost_goes_with_the_closer_of_two_that_are_ruled_different(crawl):
    crawl.add((1, A + "完"), (2, A + "续"))
    crawl.run()
    crawl.cli("mark", 1, 2, "different")
    crawl.add((3, A + "续"), (4, A + "完"))
    crawl.run()
    assert crawl.links() == [(3, 2, "exact"), (4, 1, "exact")]


def test_an_unrelated_article_reworks_no_ruling(groups):
    groups.cli("mark", 1, 2, "different")
    groups.cli("mark", 4, 6, "same")
    groups.add((9, story("d")))
    done = groups.run()
    assert (done.pairs_checked, done.links_written) == (0, 0)


def test_a_junk_body_is_no_article_wherever_it_appears(groups):
    before = groups.results()
    groups.cli("mark", 2, "junk")
    groups.sql("DELETE FROM articles WHERE id = 2")
    groups.add((8, f"<p>{A}</p>"))
    for rebuild in (False, True):
        groups.run(rebuild=rebuild)
        assert groups.sql("SELECT article_id FROM dedup_articles WHERE status = 'boilerplate' ORDER BY 1") == [
            (1,),
            (3,),
            (8,),
        ]
    assert groups.copies() == {5: 4}
    assert (
        json.loads(groups.cli("marks", "--format", "jsonl").out).items()
        >= {"a": "2", "b": None, "ruling": "junk"}.items()
    )
    groups.sql("UPDATE articles SET id = 2, content = %s WHERE id = 8", A)
    groups.cli("mark", 3, "clear")
    groups.run()
    assert groups.results() == before


def test_an_article_that_no_pass_has_read_can_be_ruled_on(groups):
    groups.add((9, story("d")))
    groups.cli("mark", 9, 6, "same")
    assert groups.copies()[9] == 6
