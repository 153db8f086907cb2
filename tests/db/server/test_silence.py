"""No wait is unbounded, yet a slow statement finishes."""

import signal
import time

import pytest

from pipeline.db.server.connection import Connection
from pipeline.db.store.lock import take_turn
from pipeline.db.store.schema import Tables
from pipeline.model import DatabaseError
from tests.crawl import Crawl, story
from tests.proxy import Proxy


@pytest.fixture
def proxy(crawl, monkeypatch):
    monkeypatch.setattr("pipeline.db.server.watchdog.ROUND_SECONDS", 0.2)
    monkeypatch.setattr("pipeline.db.store.lock.LEASE_SECONDS", 2)
    with Proxy(crawl.database) as proxy:
        yield proxy


def test_a_silent_connection_is_given_up_and_a_slow_statement_is_not(proxy):
    with Connection(proxy.database) as connection:
        assert connection.value("SELECT SLEEP(2.5)") == 0
        with connection.stream("SELECT 1 UNION ALL SELECT 2") as rows:
            assert [time.sleep(0.8) or row for row in rows] == [(1,), (2,)]
        proxy.freeze()
        with pytest.raises(DatabaseError, match="Lost the connection"):
            connection.value("SELECT 1")


def test_the_pass_after_a_silence_reads_what_was_missed(crawl, proxy):
    passes = Crawl(proxy.database, table=None).passes()
    passes.run()
    proxy.freeze()
    time.sleep(0.3)
    crawl.add((1, story(1)), (2, story(1)))
    assert passes.run().articles_read == 2


def test_a_lock_is_kept_while_its_holder_is_heard_from_and_no_longer(crawl, proxy):
    tables = Tables(crawl.database.name, "dedup_")
    with Connection(proxy.database) as holder, take_turn(holder, tables):
        time.sleep(3)
        assert holder.is_alive()
        proxy.freeze()
        crawl.add((1, story(1)))
        assert crawl.run().articles_read == 1


def test_a_daemon_stops_though_the_server_is_silent(crawl, proxy):
    crawl.add((1, story(1)))
    with Crawl(proxy.database, table=None).start("daemon", "--every", "0.1s") as daemon:
        assert any("Read 1 article" in line for line in daemon.stdout)
        proxy.freeze()
        time.sleep(0.5)
        daemon.send_signal(signal.SIGTERM)
        assert daemon.wait(10) == 0
