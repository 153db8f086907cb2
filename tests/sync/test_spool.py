from contextlib import closing

import numpy as np
import pytest

from pipeline.model import Article
from pipeline.sync.spool import IN_MEMORY, Spool
from pipeline.text.dates import parse_date


@pytest.mark.parametrize(("characters", "in_memory"), [(10_000, 6), (1200, 2), (700, 0), (0, 0)])
def test_articles_come_back_from_memory_and_from_the_file(monkeypatch, characters, in_memory):
    monkeypatch.setattr("pipeline.sync.spool.MEMORY_CHARACTERS", characters)
    bodies = ["", "大桥", "\ufeffa😀", "\ud800", "bridge", "\0"]
    articles = [Article(body, "题", parse_date("2024-05-01"), "//a/1", "a") for body in bodies]
    with closing(Spool()) as spool:
        spans = spool.settle(np.concatenate([spool.write(articles[start : start + 2]) for start in (0, 2, 4)]))
        assert (spans[:, 1] == IN_MEMORY).sum() == in_memory
        assert spool.read(spans[::-1]) == articles[::-1]
