"""Starting, stopping, the token, and a database that comes and goes."""

import os
import shlex
import socket
import subprocess
import sys
import threading
from urllib.parse import quote

import pytest

from pipeline.db.server.connection import Connection
from pipeline.db.store.lock import take_turn
from pipeline.db.store.schema import Tables
from pipeline.web import guard, pages
from pipeline.web.openapi import OPERATIONS
from tests.crawl import cli, story, wait_until
from tests.web.conftest import Served, lasting_crawl, serving

TOKEN = "a-token-for-this-test"
BEARER = {"authorization": f"Bearer {TOKEN}"}
ODD_ID = "https://news.example/a/../b?c=1&d=%41#e"


@pytest.fixture(scope="module")
def guarded(server):
    """It has two tables, whose ids are a URL and bytes."""
    with lasting_crawl(
        server, table="CREATE TABLE by_url (id VARCHAR(99) PRIMARY KEY, content TEXT) CHARSET utf8mb4"
    ) as crawl:
        crawl.sql("CREATE TABLE by_hash (id BINARY(2) PRIMARY KEY, content TEXT) CHARSET utf8mb4")
        crawl.sql("INSERT INTO by_url VALUES (%s, %s)", ODD_ID, story(1))
        crawl.sql("INSERT INTO by_hash VALUES (X'00ff', %s)", story(1))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GATHER_DEDUP_TOKEN", TOKEN)
            with serving(crawl, "--table", "by_*") as served:
                patch.undo()
                served.await_health()
                yield served


def test_the_token_guards_all_but_health_and_signing_in(guarded):
    for methods, path, *_ in [*OPERATIONS, *pages.ROUTES]:
        for headers in (
            {},
            {"authorization": "Bearer 口令".encode()},
            {"cookie": f"{guard.SESSION_COOKIE}=9999999999.0"},
        ):
            answer = guarded.ask(f"{path}?token={TOKEN}", b"{}" if methods == "POST" else None, **headers)
            assert answer.status == (200 if path in ("/healthz", "/sign-in") else 401), path
            assert TOKEN not in answer.text + str(answer.headers)
    assert guarded.ask("/healthz").json == {"health": "ok"}
    assert guarded.ask("/healthz", **BEARER).json["articles"] == 2
    assert guarded.ask("/metrics", host="news.example", **BEARER).status == 403
    assert TOKEN not in "".join(guarded.log)


def test_a_session_expires_and_leads_only_to_our_own_pages(guarded, monkeypatch):
    def status_with(token):
        return guarded.ask(
            "/", cookie=f"{guard.SESSION_COOKIE}={guard.Guard(token, is_local=True).new_session()}"
        ).status

    assert (status_with(TOKEN), status_with("an earlier token")) == (200, 401)
    monkeypatch.setattr(guard, "SESSION_SECONDS", -1)
    assert status_with(TOKEN) == 401
    for elsewhere in ("//news.example", "/\\news.example", "https://news.example", "/\t/news.example"):
        assert guarded.ask(f"/sign-in?next={quote(elsewhere)}", f"token={TOKEN}").headers["location"] == "/"


def test_ids_of_several_tables_in_calls(guarded):
    matches = guarded.ask("/api/check", {"content": story(1)}, **BEARER).json["matches"]
    assert {(match["source"], match["article_id"]) for match in matches} == {("by_url", ODD_ID), ("by_hash", "00ff")}
    for typed in (f"by_url:{ODD_ID}", "by_hash:00ff"):
        assert len(guarded.ask(f"/api/articles/{quote(typed)}", **BEARER).json["group"]) == 2
    assert guarded.ask("/api/articles/00ff", **BEARER).status == 404


def test_a_browser_signs_in_rules_and_signs_out(guarded, new_page):
    page = new_page()
    page.goto(f"{guarded.url}/article?id={quote(f'by_url:{ODD_ID}')}")
    for token in ("wrong", TOKEN):
        page.fill("[name=token]", token)
        page.click("main button")
    assert [cookie["httpOnly"] for cookie in page.context.cookies() if TOKEN not in cookie["value"]] == [True]
    page.click(".members .button")
    page.click("button.different")
    page.click(".notice button")
    page.wait_for_selector("button.same")
    page.click("text=Sign out")
    page.goto(guarded.url)
    assert page.inner_text("h1") == "Sign in"


def test_503_before_the_first_pass_and_while_mysql_is_down_and_then_a_clean_stop(new_crawl, own_server):
    def statuses():
        asked = [("/api/check", {"content": story(1)}), ("/api/marks", {"a": 1, "ruling": "clear"})]
        return {served.ask(*one).status for one in [*asked, ["/api/articles/1"], ["/api/changes"], ["/"], ["/healthz"]]}

    def hold_up_passes():
        with Connection(crawl.database) as writer, take_turn(writer, Tables.named(writer, "dedup_")):
            is_held.set()
            may_go.wait()

    crawl, is_held, may_go = new_crawl(on=own_server.database), threading.Event(), threading.Event()
    crawl.add((1, story(1)))
    threading.Thread(target=hold_up_passes, daemon=True).start()
    is_held.wait()
    with serving(crawl, "--every", "0.5s") as served:
        early = statuses()
        may_go.set()
        assert early == {503}
        served.await_health()
        assert statuses() == {200}
        own_server.__exit__()
        try:
            assert statuses() == {503}
            assert "gather_dedup_readable 0.0" in served.ask("/metrics").text
            wait_until(lambda: "gather_dedup_pass_failures_total 0.0" not in served.ask("/metrics").text)
        finally:
            own_server.start()
        wait_until(lambda: statuses() == {200})
        with socket.create_connection(("127.0.0.1", served.port)) as stalled:
            stalled.sendall(b"POST /api/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{")
            assert served.ask("/healthz").status == 200
            served.process.terminate()
            assert served.process.wait(10) == 0
    assert "Traceback" not in "".join(served.log)


def test_what_stops_it_from_starting(crawl):
    with socket.create_server(("127.0.0.1", 0)) as taken:  # So that even with a broken guard, nothing listens.
        port = taken.getsockname()[1]
        assert "Set GATHER_DEDUP_TOKEN" in crawl.refusal("serve", "--host", "0.0.0.0", "--port", port)
        assert f"port {port} of 127.0.0.1: Address already in use" in crawl.refusal("serve", "--port", port)


def test_other_commands_do_not_load_the_framework(sample):
    code = "import sys; from pipeline.cli import run_command as run; run(['serve', '--help']); run(sys.argv[1:]); "
    code += "sys.exit('starlette' in sys.modules or 'uvicorn' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code, "groups", "--db", sample.url], capture_output=True).returncode == 0
    )


def test_the_demo_ends_with_a_command_that_serves_its_samples(tmp_path, monkeypatch):
    monkeypatch.setenv("UV", "uv")
    command = [*shlex.split(cli("demo").out.splitlines()[-1]), "--port", "0"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"PATH": os.defpath}, **options) as process:
        try:
            assert "<mark" in Served(None, process).ask("/doubtful").text
        finally:
            process.terminate()
        assert process.wait(10) == 0
