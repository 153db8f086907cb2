from concurrent.futures import ThreadPoolExecutor

from pipeline import Checker
from pipeline.db.store.journal import Journal
from pipeline.sync.browsing import Filter
from tests.crawl import story


def test_a_check_does_not_wait_for_a_search_of_the_titles(crawl, monkeypatch):
    crawl.add((1, story(1), "Bridge opens"), (2, story(2), "Ferry returns"))
    crawl.run()
    search, matches = Journal.labels_with, []
    with Checker(crawl.url) as checker, ThreadPoolExecutor() as pool:
        checker.check(story(2))

        def check_meanwhile(*arguments):
            matches.extend(pool.submit(checker.check, story(2)).result(30))
            return search(*arguments)

        monkeypatch.setattr(Journal, "labels_with", check_meanwhile)
        assert checker.browse(Filter("bridge"), 5) == [(("articles", 1), 1)]
    assert [match.article_id for match in matches] == [2]
