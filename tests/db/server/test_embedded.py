import os
from pathlib import Path

import pytest

from pipeline.db.server.connection import Connection
from pipeline.db.server.embedded import data_folder, embedded_database
from tests.crawl import SAMPLE, cli


@pytest.fixture(autouse=True, scope="module")
def private_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("embedded")
        patch.setattr("pipeline.db.server.embedded.user_data_path", lambda name: Path(folder, name))
        yield


def assert_stopped():
    with pytest.raises(ProcessLookupError):
        os.kill(int((data_folder() / "pid").read_text()), 0)


def test_demo_ignores_a_configured_database_and_leaves_nothing(bare, monkeypatch):
    monkeypatch.setenv("GATHER_DEDUP_DB", bare.url)
    assert "19 articles, with 7 duplicates in 3 groups" in cli("demo").out
    assert_stopped()
    assert bare.sql("SHOW TABLES") == []
    assert not list(data_folder().glob("mysql/demo*"))


def test_data_persists_and_commands_share_the_server(caplog):
    caplog.set_level("INFO")
    cli("load", SAMPLE)
    assert "Using database gather on the embedded MySQL" in caplog.text
    assert_stopped()
    with embedded_database("gather") as database, Connection(database) as connection:
        cli("run")
        assert connection.value("SELECT COUNT(*) FROM dedup_articles") == 19
    assert_stopped()
