from concurrent.futures import ThreadPoolExecutor

import pipeline
from tests.crawl import story

A, B, C = story("a"), story("b"), story("c")


def found(checker, text):
    return [match[:4] for match in checker.check(text)]


def test_it_finds_copies_and_excerpts_and_stores_nothing(crawl):
    crawl.add((1, A), (2, A + "完"), (3, A + B + C), (4, story("d")))
    crawl.run()
    before = crawl.results()
    with pipeline.Checker(crawl.url) as checker:
        assert found(checker, f"<p>{A}</p>") == [
            (1, 1, "exact", None),
            (2, 1, "near", None),
            (3, 3, "excerpt", "given"),
        ]
        assert found(checker, pipeline.Article(story("d") + story("e"))) == [(4, 4, "excerpt", "stored")]
        assert found(checker, story("f")) == found(checker, "") == []
    assert crawl.results() == before


def test_it_follows_passes_and_threads_may_share_it(crawl):
    crawl.run()
    with pipeline.Checker(crawl.url) as checker, ThreadPoolExecutor(4) as threads:
        assert found(checker, A) == []
        crawl.add((1, A), (2, B))
        crawl.run()
        assert list(threads.map(lambda text: checker.check(text)[0].article_id, [A, B] * 20)) == [1, 2] * 20
        crawl.sql("UPDATE articles SET content = %s WHERE id = 1", C)
        crawl.sql("DELETE FROM articles WHERE id = 2")
        crawl.run()
        assert [found(checker, text) for text in (A, B, C)] == [[], [], [(1, 1, "exact", None)]]


def test_it_sees_rows_that_no_pass_has_read_even_if_they_commit_out_of_order(crawl):
    crawl.add((1, story("d")), (10, story("e")))
    crawl.run()
    with pipeline.Checker(crawl.url) as checker:
        assert found(checker, A) == []
        for key, text in ((12, A), (11, B), (5, C)):
            crawl.add((key, text))
            assert found(checker, text) == [(key, key, "exact", None)]
        crawl.run()
        assert found(checker, C) == [(5, 5, "exact", None)]


def test_an_id_that_has_changed_in_case(new_crawl):
    crawl = new_crawl(table="CREATE TABLE articles (id CHAR(3) PRIMARY KEY, content TEXT) CHARSET utf8mb4")
    crawl.sql("INSERT INTO articles VALUES ('abc', %s)", A)
    crawl.run()
    crawl.sql("UPDATE articles SET id = 'ABC'")
    with pipeline.Checker(crawl.url) as checker:
        assert found(checker, A) == [("ABC", "ABC", "exact", None)]


def test_a_much_copied_story_is_found_by_its_original(crawl):
    crawl.add(*((number, A) for number in range(1, 300)))
    crawl.run()
    with pipeline.Checker(crawl.url) as checker:
        assert found(checker, A)[0] == (1, 1, "exact", None)
        crawl.sql("DELETE FROM articles WHERE id < 8")
        crawl.run()
        assert found(checker, A)[0] == (8, 8, "exact", None)
