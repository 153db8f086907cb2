import csv
import io
import json
import subprocess
import sys

import pytest
from wcwidth import wcswidth

from tests.crawl import story


def as_json(crawl, *arguments, status=0):
    return json.loads(crawl.cli(*arguments, "--format", "json", status=status).out)


def test_status(sample):
    sample.add((20, ""))
    sample.run()
    sample.add((21, story(1)), (22, story(2)))
    expected = {
        "health": "ok",
        "articles": 20,
        "duplicates": 7,
        "duplicate_rate": 7 / 20,
        "waiting": 2,
        "not_compared": 3,
        "empty": 1,
    }
    assert as_json(sample, "status").items() >= expected.items()
    assert "35.0%" in sample.cli("status").out


def test_status_fails_before_any_pass_and_when_the_daemon_is_late(crawl):
    assert "gather-dedup run" in crawl.refusal("status")
    crawl.passes().run(next_due_in=-5)
    assert as_json(crawl, "status", status=1)["health"] == "the daemon has missed a pass"


@pytest.mark.parametrize(
    "change", ["INSERT INTO articles (content) VALUES ('new')", "UPDATE articles SET title = 'edited'"]
)
def test_status_fails_when_changes_have_waited_too_long(sample, change):
    sample.sql("UPDATE dedup_state SET checked_at = checked_at - INTERVAL 1 HOUR")
    sample.cli("status", "--max-age", "10m")
    sample.sql(change)
    sample.cli("status", "--max-age", "2h")
    assert "no pass has succeeded for 1:00:0" in as_json(sample, "status", "--max-age", "10m", status=1)["health"]
    sample.sql("UPDATE dedup_state SET checked_at = checked_at - INTERVAL 2 DAY")
    sample.cli("status", status=1)


def test_groups_and_show(sample):
    assert [(row["original_id"], row["size"]) for row in as_json(sample, "groups")] == [(12, 4), (1, 4), (7, 2)]
    assert len(as_json(sample, "groups", "--limit", 1)) == 1
    relations = {
        key: [(row["article_id"], row["relation"]) for row in as_json(sample, "show", key)] for key in (11, 19, 5)
    }
    assert relations == {
        11: [(12, "original"), (11, "truncated"), (13, "exact"), (14, "near"), (19, "excerpt of it")],
        19: [(19, "original"), (12, "contains it")],
        5: [(5, "original")],
    }
    assert "no article with the id 99" in sample.refusal("show", 99)
    assert "takes a whole number" in sample.refusal("show", "1 OR 1")


def test_tables_line_up_with_chinese_in_them(sample):
    lines = sample.cli("sql", "SELECT title, id FROM articles").out.splitlines()
    assert len(set(map(wcswidth, lines))) == 1


def test_titles_stay_text(crawl):
    title = "=HYPERLINK(1)\x1b[2J\x9b\u202e\nend"
    crawl.add((1, story(1) + "\x1b]0;x\x07", title), (2, story(1), title))
    crawl.run()
    for command in (["groups"], ["show", 1], ["sql", "SELECT title FROM articles"], ["explain", 1, 2]):
        for form in ("table", "json", "csv"):
            assert not set(crawl.cli(*command, "--format", form).out) & set("\x1b\x9b\u202e\x07")
    assert as_json(crawl, "groups")[0]["title"].startswith("=HYPERLINK(1)\x1b[2J")
    assert next(csv.DictReader(io.StringIO(crawl.cli("groups", "--format", "csv").out)))["title"].startswith("'=")


def test_sql_keeps_values_and_repeated_names(bare):
    query = "SELECT 18446744073709551615 n, -1.5 n, '100%' text, NULL nothing, X'ff00' bytes"
    assert as_json(bare, "sql", query) == [
        {"n": 2**64 - 1, "n_2": -1.5, "text": "100%", "nothing": None, "bytes": "ff00"}
    ]
    assert bare.cli("sql", query, "--format", "csv").out.splitlines()[1] == "18446744073709551615,-1.5,100%,,ff00"
    assert as_json(bare, "sql", "SELECT 1 FROM DUAL WHERE FALSE") == []
    assert "SQL syntax" in bare.refusal("sql", "SELEKT")


@pytest.mark.parametrize("statement", ["DELETE FROM articles", "DROP TABLE articles", "TRUNCATE articles"])
def test_sql_changes_nothing_unless_allowed(sample, statement):
    assert "--write" in sample.refusal("sql", statement)
    assert sample.sql("SELECT COUNT(*) FROM articles") == [(19,)]


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_huge_result_streams_and_a_closed_pipe_is_quiet(sample, form):
    query = "SELECT 1 FROM " + ", ".join(f"articles a{number}" for number in range(6))
    command = [sys.executable, "-m", "pipeline", "sql", query, "--format", form, "--db", sample.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"1" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_reading_commands_load_neither_compiler_nor_dictionary(sample):
    script = f"""
import sys
from pipeline.cli import run_command
for command in (["--help"], ["status"], ["groups"], ["show", "1"]):
    assert run_command([*command, "--db", {sample.url!r}][: 1 if "--help" in command else None]) == 0
assert not {{"numba", "numpy", "jieba"}} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
