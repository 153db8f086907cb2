"""Every database test runs on a real server, in a database of its own that it creates and drops."""

import os
import secrets
from contextlib import ExitStack
from dataclasses import replace

import pytest

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.db.server.embedded import PACKAGE
from pipeline.db.server.pool import close_idle
from tests.crawl import SAMPLE, Crawl
from tests.servers import Server

QUICK = ["--loose-skip-log-bin", "--innodb-flush-log-at-trx-commit=2", "--performance-schema=OFF"]


@pytest.fixture(scope="session", autouse=True)
def no_outside_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [*os.environ]:
            if name.startswith("GATHER_DEDUP_") and not name.startswith("GATHER_DEDUP_TEST_"):
                patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def package():
    return os.environ.get("GATHER_DEDUP_TEST_SERVER", PACKAGE)


@pytest.fixture(scope="session")
def own_server(tmp_path_factory, package):
    """A server that tests may crash, and make accounts on."""
    with Server(tmp_path_factory.mktemp("server"), package, QUICK) as server:
        yield server


@pytest.fixture(scope="session")
def server(request):
    """The one named by GATHER_DEDUP_TEST_DB, or else a container if an engine answers, or else a private one."""
    if url := os.environ.get("GATHER_DEDUP_TEST_DB"):
        yield replace(Database.from_url(url), name="")
    elif "GATHER_DEDUP_TEST_SERVER" not in os.environ and docker_answers():
        from testcontainers.community.mysql import MySqlContainer

        password = secrets.token_hex()
        with MySqlContainer("mysql:8.4", root_password=password) as container:
            host, port = container.get_container_host_ip(), int(container.get_exposed_port(3306))
            yield Database("", password=password.encode(), host=host, port=port)
    else:
        yield request.getfixturevalue("own_server").database


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except docker.errors.DockerException:
        return False


@pytest.fixture
def new_crawl(server):
    with ExitStack() as cleanup:

        def make(on=server, **options):
            database = replace(on, name=f"gather_dedup_test_{secrets.token_hex(6)}")
            with Connection(on) as connection:
                connection.rows(f"CREATE DATABASE {database.name}")
            cleanup.callback(drop, database)
            return Crawl(database, **options)

        yield make


def drop(database):
    close_idle(database)
    with Connection(database) as connection:
        connection.rows(f"DROP DATABASE {database.name}")


@pytest.fixture
def crawl(new_crawl):
    """An empty table of articles."""
    return new_crawl()


@pytest.fixture
def bare(new_crawl):
    """A database with no table."""
    return new_crawl(table=None)


@pytest.fixture
def sample(crawl):
    """The demo's articles, with their results."""
    crawl.cli("load", SAMPLE)
    crawl.run()
    return crawl
