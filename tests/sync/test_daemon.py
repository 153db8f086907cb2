import signal

import pytest

from pipeline.sync.daemon import Watch
from tests.crawl import story, wait_until

A = story("a")


def read_until(process, words):
    assert any(words in line for line in process.stdout)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_it_runs_at_once_logs_only_work_and_stops_cleanly(crawl, stop):
    crawl.add((1, A), (2, A))
    with crawl.start("daemon", "--every", "0.1s") as daemon:
        read_until(daemon, "Read 2 articles")
        checked = crawl.sql("SELECT checked_at FROM dedup_state")
        wait_until(lambda: crawl.sql("SELECT checked_at FROM dedup_state") != checked)
        crawl.add((3, A))
        assert "Read 1 article," in daemon.stdout.readline()
        daemon.send_signal(stop)
        assert daemon.stdout.read().split()[2:] == ["Stopped."]
        assert daemon.wait() == 0
    assert crawl.copies() == {2: 1, 3: 1}


def test_the_first_pass_does_not_wait_for_cron(crawl):
    crawl.add((1, A))
    with crawl.start("daemon", "--cron", "0 0 1 1 *") as daemon:
        read_until(daemon, "Read 1 article")


def test_it_outlives_a_server_crash(new_crawl, own_server):
    crawl = new_crawl(own_server.database)
    crawl.add((1, A))
    with crawl.start("daemon", "--every", "0.1s") as daemon:
        read_until(daemon, "Read 1 article")
        own_server.crash()
        try:
            read_until(daemon, "Next try in 2 s")
        finally:
            own_server.start()
        crawl.add((2, A))
        read_until(daemon, "1 duplicate")
    assert ("failed",) in crawl.sql("SELECT outcome FROM dedup_runs")


def test_a_fault_in_the_set_up_ends_it_at_once(bare):
    assert "There is no table articles" in bare.refusal("daemon")


def test_ticks_take_new_rows_at_once_and_sweep_the_rest_in_steps(crawl, monkeypatch):
    monkeypatch.setattr("pipeline.sync.daemon.SWEEP_ROWS_PER_SECOND", 0)
    crawl.add(*((number, story(number, 20)) for number in range(0, 8000, 2)))
    watch = Watch(crawl.passes())
    watch.tick()
    crawl.add((9000, A), (7001, A), (4501, A))
    crawl.sql("DELETE FROM articles WHERE id = 2500")
    crawl.sql("UPDATE articles SET title = 'edited' WHERE id = 10")
    ticks = [watch.tick() for _ in range(4)]
    assert [(run.articles_read, run.articles_deleted) for run in ticks] == [(3, 0), (0, 1), (1, 0), (0, 0)]
    crawl.sql("UPDATE articles SET title = 'again' WHERE id = 10")
    assert sum(watch.tick().articles_read for _ in range(4)) == 1


def test_new_rows_with_scattered_ids_are_taken_on_the_next_tick(new_crawl, monkeypatch):
    monkeypatch.setattr("pipeline.sync.daemon.SWEEP_ROWS_PER_SECOND", 0)
    crawl = new_crawl(
        table="CREATE TABLE articles (id CHAR(8) PRIMARY KEY, content TEXT, title TEXT, published_at DATE)"
    )
    crawl.add(*((f"{number:04}", "text") for number in range(3500)))
    watch = Watch(crawl.passes(encoding="utf-8"))
    watch.tick()
    crawl.add(("1800a", "more"))
    assert watch.tick().articles_read == 1
