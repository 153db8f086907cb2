"""The HTTP interface, as a program on the same machine sees it."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from jsonschema import validate
from openapi_spec_validator import validate as validate_description
from prometheus_client.parser import text_string_to_metric_families

from pipeline.db.server.connection import Connection
from pipeline.db.store.lock import take_turn
from pipeline.db.store.schema import Tables
from pipeline.settings import ROOT
from pipeline.web import pages
from pipeline.web.app import make_app
from pipeline.web.guard import MOST_BODY_BYTES
from tests.crawl import story, wait_until
from tests.test_docs import blocks
from tests.web.conftest import lasting_crawl, serving

LIBRARY = "市图书馆宣布，自下月起自习区开放至晚上十点，周末增开少儿阅览室，读者凭身份证即可入馆，无需提前预约。"
SPIDER = """
import json, scrapy

class Articles(scrapy.Spider):
    name = "articles"

    async def start(self):
        for item in json.load(open("items.json")):
            yield item
"""


@pytest.fixture(scope="module")
def served(server):
    """Its only scheduled pass is the first."""
    with lasting_crawl(server) as crawl:
        crawl.add((1, story(1), "甲", "2024-05-01"), (2, story(1), "甲", "2024-05-02 09:30"), (3, story(3)))
        crawl.add((4, story(4)), (5, story(4)), (6, story(6)), (17, LIBRARY, "图书馆延长开放时间"))
        with serving(crawl, "--every", "1h") as served:
            served.await_health()
            yield served


def described(served, path, body=None, template=None):
    """The answer, which must be as the OpenAPI description says."""
    answer, description = served.ask(path, body), served.ask("/openapi.json").json
    [operation] = description["paths"][template or path.partition("?")[0]].values()
    schema = operation["responses"][str(answer.status)]["content"]["application/json"]["schema"]
    validate(answer.json, schema | {"components": description["components"]})
    return answer


def test_the_description_is_valid_and_has_every_route_that_is_no_page(served):
    description = served.ask("/openapi.json").json
    validate_description(description)
    routes = {
        (method.lower(), route.path_format)
        for route in make_app(None, None, None).routes
        if route.path not in ["/static", *(path for _, path, _ in pages.ROUTES)]
        for method in route.methods - {"HEAD"}
    }
    assert routes == {(method, path) for path, methods in description["paths"].items() for method in methods}


def test_a_check_sees_a_row_that_no_pass_has_read(served):
    assert described(served, "/api/check", {"content": story(20), "title": None}).json == {"matches": []}
    served.crawl.add((20, story(20)))
    [match] = described(served, "/api/check", {"content": story(20), "published_at": "2024-05-18T09:30Z"}).json[
        "matches"
    ]
    assert (match["article_id"], match["kind"]) == (20, "exact")


def test_checks_are_answered_while_rulings_wait_for_a_pass(served):
    with ThreadPoolExecutor(8) as clients:
        with Connection(served.crawl.database) as writer, take_turn(writer, Tables.named(writer, "dedup_")):
            marks = [clients.submit(served.ask, "/api/marks", {"a": 3, "b": 6, "ruling": "clear"}) for _ in range(5)]
            checks = clients.map(lambda _: served.ask("/api/check", {"content": story(3)}), range(20))
            assert {answer.json["matches"][0]["article_id"] for answer in checks} == {3}
            assert not any(mark.done() for mark in marks)
        assert {mark.result().status for mark in marks} == {200}


def test_an_article_with_its_group_and_links(served):
    answer = described(served, "/api/articles/2", template="/api/articles/{id}").json
    assert (answer["original_id"], answer["source_published_at"]) == (1, "2024-05-02T09:30:00")
    assert [(row["article_id"], row["is_original"]) for row in answer["group"]] == [(1, True), (2, False)]
    assert [(link["article_id"], link["duplicate_of"], link["kind"]) for link in answer["links"]] == [(2, 1, "exact")]


def test_marks_and_the_changes_that_follow(served):
    def follow(after):
        while True:
            page = described(served, f"/api/changes?after={after}&limit=2").json
            yield from page["changes"]
            after = page["next_after"]
            if not page["has_more"]:
                return

    def mark(ruling):
        return described(served, "/api/marks", {"a": 4, "b": "5", "ruling": ruling})

    rows = list(follow(0))
    assert sorted(row["article_id"] for row in rows) == [row[1] for row in served.crawl.results()[0]]
    assert [row["is_original"] for row in mark("different").json["articles"]] == [True, True]
    assert mark("same").status == 409
    served.crawl.add((30, story(30)))
    served.crawl.run()
    served.crawl.sql("DELETE FROM articles WHERE id = 30")
    served.crawl.run()
    changed = {row["article_id"]: row["deleted"] for row in follow(rows[-1]["version"])}
    assert (changed[5], changed[30], 1 in changed) == (False, True, False)
    assert [row["original_id"] for row in mark("clear").json["articles"]] == [4, 4]


@pytest.mark.parametrize(
    ("path", "body", "status", "field"),
    [
        ("/api/check", b"{", 400, None),
        ("/api/check", b'{"content": "\xff"}', 400, None),
        pytest.param("/api/check", b"[" * 100_000, 400, None, id="deep"),
        ("/api/check", b"[]", 422, None),
        ("/api/check", {}, 422, "content"),
        ("/api/check", {"content": 7}, 422, "content"),
        ("/api/check", {"content": "a\ud800"}, 422, "content"),
        ("/api/check", {"content": "a", "\ud800": 1}, 422, "\\ud800"),
        ("/api/check", {"content": "a", "title": ["b"]}, 422, "title"),
        ("/api/check", {"content": "a", "titel": "b"}, 422, "titel"),
        ("/api/check", {"content": "a", "published_at": "2024-13-45"}, 422, "published_at"),
        ("/api/check", {"content": "字" * 200_001}, 413, "content"),
        ("/api/marks", {"a": 1, "b": 2, "ruling": "alike"}, 422, "ruling"),
        ("/api/marks", {"a": 1, "ruling": "same"}, 422, "b"),
        ("/api/marks", {"a": True, "b": 2, "ruling": "same"}, 422, "a"),
        ("/api/marks", {"a": 1, "b": 999, "ruling": "same"}, 404, "b"),
        ("/api/marks", {"a": 1, "b": 1, "ruling": "same"}, 409, "ruling"),
        ("/api/changes?after=-1", None, 422, "after"),
        ("/api/changes?limit=0", None, 422, "limit"),
        ("/healthz?max_age=soon", None, 422, "max_age"),
    ],
)
def test_a_bad_request_is_told_which_field(served, path, body, status, field):
    answer = described(served, path, body)
    assert (answer.status, answer.json["field"]) == (status, field)


@pytest.mark.parametrize("path", ["/api/articles/999", "/api/articles/x", "/api/articles/", "/nowhere", "/static/x"])
def test_what_is_not_there(served, path):
    answer = served.ask(path)
    assert (answer.status, list(answer.json)) == (404, ["error", "field"])


def test_a_large_body_is_refused_before_it_is_sent_or_as_it_grows(served):
    with socket.create_connection(("127.0.0.1", served.port), timeout=5) as line:
        line.sendall(b"POST /api/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n")
        assert line.recv(12) == b"HTTP/1.1 413"
    assert served.ask("/api/check", b" " * (3 * MOST_BODY_BYTES)).status == 413
    assert served.ask("/api/check", iter([b" " * MOST_BODY_BYTES] * 2)).status == 413


def test_foreign_hosts_and_origins(served):
    for host in ("news.example", "localhost.news.example:80", "127.0.0.1.news.example", ""):
        assert served.ask("/healthz", host=host).status == 403
    for host in ("localhost:1", "[::1]:8080"):
        assert served.ask("/healthz", host=host).status == 200
    ruling = {"a": 1, "b": 2, "ruling": "different"}
    for origin in ("http://news.example", "null", "http://127.0.0.1:1"):
        assert served.ask("/api/marks", ruling, origin=origin).status == 403
    assert served.ask("/rule", "a=1&b=2&ruling=different", sec_fetch_site="same-site").status == 403
    assert served.crawl.copies()[2] == 1
    assert served.ask("/api/check", {"content": "a"}, origin=served.url).status == 200


def test_health_and_metrics(served):
    def metrics():
        families = text_string_to_metric_families(served.ask("/metrics").text)
        return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}

    wait_until(lambda: metrics()["gather_dedup_pass_seconds_count",] == 1)
    waiting = metrics()["gather_dedup_rows_waiting",]
    served.crawl.add((40, story(40)))
    values = metrics()
    assert values["gather_dedup_rows_waiting",] == served.ask("/healthz").json["waiting"] == waiting + 1
    assert (values["gather_dedup_links", "exact"], values["gather_dedup_pass_failures_total",]) == (2, 0)
    assert all(name.startswith("gather_dedup_") for name, *_ in values)
    assert served.ask("/healthz?max_age=0.01s").status == 503


def test_the_documented_curl_call(served):
    [command], [expected] = blocks("docs/serving.md", "sh"), blocks("docs/serving.md", "json")
    command = command.replace("http://127.0.0.1:8080", served.url)
    output = subprocess.check_output(command, shell=True, env=os.environ | {"no_proxy": "*"})
    assert json.loads(output) == json.loads(expected)


def test_the_scrapy_pipeline_drops_only_what_is_stored(served, tmp_path):
    items = [{"content": story(3)}, {"content": story(50), "author": "某"}, {"content": story(3), "published_at": "?"}]
    (tmp_path / "items.json").write_text(json.dumps(items))
    (tmp_path / "spider.py").write_text(SPIDER)
    settings = ['ITEM_PIPELINES={"scrapy_pipeline.DropDuplicates": 200}', f"GATHER_DEDUP_URL={served.url}"]
    subprocess.run(
        [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "kept.json"]
        + [f"--set={setting}" for setting in (*settings, "TELNETCONSOLE_ENABLED=0")],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT / "examples")},
        check=True,
        timeout=60,
    )
    assert sorted(json.loads((tmp_path / "kept.json").read_text("utf-8")), key=str) == sorted(items[1:], key=str)
