"""A first pass writes its rows while pairs are still being judged."""

import numpy as np
import pytest

from pipeline.settings import Settings
from pipeline.sync.passes import Passes
from tests import stories
from tests.crawl import story

FULL = "\n".join(stories.BRIDGE)


@pytest.fixture
def teased(crawl, monkeypatch):
    """The copy is found by the first verdicts, and the teaser only later. The workers seem slow, so all is written."""
    monkeypatch.setattr("concurrent.futures.Future.done", lambda _: False)
    crawl.add(
        (1, stories.BRIDGE[0], stories.BRIDGE_TITLE), (2, FULL, stories.BRIDGE_TITLE), (3, story(1)), (4, story(1))
    )
    return crawl


def test_a_row_that_turns_out_wrong_is_replaced_and_none_is_seen_early(teased):
    seen = set()
    Passes(Settings(), teased.database, lambda *_: seen.update(teased.sql("SELECT * FROM dedup_articles"))).run()
    assert not seen
    assert teased.copies() == {1: 2, 4: 3}
    assert teased.sql("SELECT article_id, version FROM dedup_articles ORDER BY 1") == [(1, 5), (2, 2), (3, 3), (4, 4)]


def test_a_pass_that_is_stopped_leaves_none_of_them(teased):
    def stop(stage, *_):
        if stage == "Measuring links":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Passes(Settings(), teased.database, stop).run()
    assert teased.sql("SELECT * FROM dedup_articles") == []
    teased.run()
    assert teased.copies() == {1: 2, 4: 3}


def test_rows_that_were_emptied_by_hand_are_not_guessed_at(teased):
    passes = teased.passes()
    passes.run()
    teased.sql("TRUNCATE dedup_articles")
    teased.add((5, story(2)), (6, story(2)), (7, story(3), story(3, 12)), (8, story(3, 90), story(3, 12)))
    passes.run(lambda _connection, _sources, catalog: np.zeros(len(catalog.by_key), bool))
    assert teased.sql("SELECT MIN(article_id) FROM dedup_articles") == [(5,)]
