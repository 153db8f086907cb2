"""Accounts, passwords and TLS, on servers that the tests own."""

import secrets
import socket
from dataclasses import replace
from urllib.parse import quote

import pytest
import trustme

from pipeline.db.server.connection import Connection
from pipeline.db.server.database import Database
from pipeline.model import DatabaseError
from tests.conftest import QUICK
from tests.crawl import cli, story
from tests.servers import Server


@pytest.fixture
def crawl(new_crawl, own_server):
    crawl = new_crawl(own_server.database)
    crawl.add((1, story(1)), (2, story(1)))
    return crawl


def account(crawl, password, *grants):
    user = f"user_{secrets.token_hex(4)}"
    crawl.sql(f"CREATE USER {user}@'127.0.0.1' IDENTIFIED BY %s", password)
    for grant in grants:
        crawl.sql(f"GRANT {grant} TO {user}@'127.0.0.1'")
    return replace(crawl.database, user=user).url


@pytest.mark.parametrize("password", ["p@ss/w#rd?", "100%25 sure", "密码很长"])
def test_awkward_passwords_work_and_stay_secret(crawl, password, monkeypatch, tmp_path):
    url = account(crawl, password, f"ALL ON {crawl.database.name}.*")
    with_password = url.replace("@", f":{quote(password, safe='')}@")
    said = [cli("run", "--db", with_password), cli("init", "--db", with_password, "--output", tmp_path / "made.toml")]
    said.append(cli("run", with_password, status=2))
    for misplaced in (
        ["run", "--config"],
        ["load"],
        ["report"],
        ["show"],
        ["check"],
        ["run", "--table"],
        ["run", "--where"],
    ):
        said.append(cli(*misplaced, with_password, "--db", with_password, status=1))
    said.append(cli("run", "--db", with_password.replace("mysql:", "http:"), status=1))
    said.append(cli("run", "--db", with_password.replace("@", "x@"), status=1))
    assert "Access denied" in said[-1].err
    monkeypatch.setenv("GATHER_DEDUP_PASSWORD", password)
    said.append(cli("run", "--db", url, "--content-column", "missing", status=1))
    everything = str([said, (tmp_path / "made.toml").read_text(), crawl.sql("SELECT * FROM dedup_runs")])
    assert "no column missing" in everything
    assert password not in everything
    assert quote(password, safe="") not in everything


def test_a_password_may_be_typed_into_the_url_as_it_is():
    assert Database.from_url("mysql://me:p@s:s/密#@db.example:3307/news") == Database(
        "news", "me", "p@s:s/密#".encode(), "db.example", 3307
    )


def test_a_pass_keeps_within_the_connections_that_it_is_said_to_need(crawl):
    crawl.add(*((number, f"第{number}号") for number in range(3, 40_000)))
    crawl.run()
    url = account(crawl, "", f"ALL ON {crawl.database.name}.*")
    limited = Database.from_url(url)
    crawl.sql(f"ALTER USER {limited.user}@'127.0.0.1' WITH MAX_USER_CONNECTIONS 5")
    assert "No article is new" in cli("run", "--threads", 1, "--db", url).out


def test_the_least_grants(crawl, new_crawl, own_server):
    reports = new_crawl(own_server.database, table=None)
    least = "SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, CREATE VIEW"
    url = account(crawl, "", f"SELECT ON {crawl.database.name}.articles", f"{least} ON {reports.database.name}.*")
    assert "--prefix SCHEMA.dedup_" in cli("run", "--db", url, status=1).err
    for command in (["run"], ["run", "--rebuild"], ["mark", 1, 2, "same"], ["status"], ["show", 1]):
        cli(*command, "--db", url, "--prefix", f"{reports.database.name}.dedup_")
    assert reports.copies() == {2: 1}


def test_an_account_that_may_not_rename_tables_is_migrated_too(new_crawl, own_server):
    old = new_crawl(own_server.database, table=None)
    old.restore("schema_1.sql")
    url = account(old, "", f"SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, CREATE VIEW ON {old.database.name}.*")
    cli("run", "--db", url)
    assert old.results() == old.results_from_nothing()
    assert old.copies()[10] == 9


def test_a_table_that_can_no_longer_be_read_fails_the_pass_and_loses_nothing(crawl, new_crawl, own_server):
    reports, name = new_crawl(own_server.database, table=None), crawl.database.name
    crawl.sql("CREATE TABLE articles_2 LIKE articles")
    url = account(
        crawl, "", f"SELECT ON {name}.articles", f"SELECT ON {name}.articles_2", f"ALL ON {reports.database.name}.*"
    )
    command = "run", "--db", url, "--table", "articles*", "--prefix", f"{reports.database.name}.dedup_"
    cli(*command)
    crawl.sql(f"REVOKE SELECT ON {name}.articles FROM {Database.from_url(url).user}@'127.0.0.1'")
    assert "command denied" in cli(*command, status=1).err
    assert reports.copies() == {2: 1}


def test_status_says_that_the_server_is_read_only(crawl):
    url = account(crawl, "", f"ALL ON {crawl.database.name}.*")
    cli("run", "--db", url)
    crawl.add((3, story(1)))
    crawl.sql("SET GLOBAL read_only = 1")
    try:
        assert "read-only" in cli("run", "--db", url, status=1).err
        assert "the server is read-only" in cli("status", "--db", url, status=1).out
    finally:
        crawl.sql("SET GLOBAL read_only = 0")


def test_an_unreachable_server_and_a_missing_database(crawl):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = replace(crawl.database, port=unanswered.getsockname()[1]).url
        assert "Check that the server is running" in cli("run", "--db", url, status=1).err
    assert "CREATE DATABASE" in cli("run", "--db", crawl.url + "_missing", status=1).err


def test_naming_a_ca_verifies_the_server(tmp_path, package):
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    certificate = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
    files = {"ca": authority.cert_pem, "cert": certificate.cert_chain_pems[0], "key": certificate.private_key_pem}
    for name, blob in (files | {"other": trustme.CA().cert_pem}).items():
        blob.write_to_path(tmp_path / name)
    with Server(
        tmp_path / "server", package, [*QUICK, *(f"--ssl-{name}={tmp_path / name}" for name in files)]
    ) as server:
        with Connection(server.database) as connection:
            if "TLSv1.2" not in connection.value("SELECT @@tls_version"):
                pytest.skip("This build speaks no version of TLS that Python accepts.")
        trusting = replace(server.database, ssl_ca=str(tmp_path / "ca"))
        with Connection(trusting) as connection:
            assert connection.rows("SHOW STATUS LIKE 'Ssl_cipher'")[0][1]
            connection.rows("CREATE USER strict@'127.0.0.1' REQUIRE SSL")
        Connection(replace(server.database, user="strict")).close()
        for wrong in ({"ssl_ca": str(tmp_path / "other")}, {"host": "localhost"}):
            with pytest.raises(DatabaseError, match="Cannot verify"):
                Connection(replace(trusting, **wrong))
