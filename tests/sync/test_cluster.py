"""The same pass on Dask workers in separate processes."""

import logging
import os
import signal
import socket
from dataclasses import replace

import pytest
from distributed import Client, LocalCluster

from pipeline.settings import Settings
from pipeline.sync.passes import Passes
from tests.crawl import story


def test_the_tables_are_identical_even_if_a_worker_is_killed(new_crawl, own_server, caplog):
    crawl, password = new_crawl(own_server.database), "cluster-secret"
    crawl.add(*((number, story(number % 3000, 80) + story(number, number % 30)) for number in range(9000)))
    crawl.sql("CREATE USER cluster@'127.0.0.1' IDENTIFIED BY %s", password)
    crawl.sql(f"GRANT ALL ON {crawl.database.name}.* TO cluster@'127.0.0.1'")
    database = replace(crawl.database, user="cluster", password=password.encode())
    expected = crawl.results_from_nothing()
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
        "silence_logs": logging.INFO,
    }
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
        ) as cluster,
        Client(cluster) as client,
    ):
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(*_):
            if victims:
                os.kill(victims.pop(), signal.SIGKILL)

        Passes(Settings(cluster=cluster.scheduler_address), database, kill_one).run()
        seen = str(
            [list(cluster.scheduler.transition_log), client.get_scheduler_logs(), client.get_worker_logs(), caplog.text]
        )
        client.wait_for_workers(2)
        client.run(exec, "import pipeline.sync.method as gone; del gone.method", {}, workers=[min(client.nthreads())])
        assert "another version" in crawl.refusal("run", "--cluster", cluster.scheduler_address)
    assert crawl.results() == expected
    assert "read_rows" in seen
    assert "open_parcel" in seen
    assert "poll_for" in seen
    assert password not in seen


@pytest.fixture
def unanswered_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_no_scheduler(crawl, monkeypatch, unanswered_port):
    monkeypatch.setattr("pipeline.sync.workers.CONNECT_SECONDS", 0.2)
    assert "No Dask scheduler answers" in crawl.refusal("run", "--cluster", f"tcp://127.0.0.1:{unanswered_port}")
