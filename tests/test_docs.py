"""Runs what the docs tell people to type."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from pipeline.cli import COMMANDS
from pipeline.settings import ROOT, load_settings
from tests.crawl import Crawl, cli, story

PAGES = [*ROOT.glob("README*.md"), ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def worked(name):
    return (ROOT / f"sql/queries/{name}.sql").read_text()


@pytest.fixture
def shell(bare, tmp_path):
    for name in ("pipeline", "sql"):
        (tmp_path / name).symlink_to(ROOT / name)
    variables = {"GATHER_DEDUP_DB": bare.url, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(line):
        return subprocess.run(
            line, shell=True, cwd=tmp_path, env=os.environ | variables, check=True, capture_output=True, text=True
        ).stdout

    return run


def test_the_transcript_is_real_and_the_commands_after_it_work(shell):
    def steady(text):
        return re.sub(r"in [\d.]+ s|checked \d+ pairs", "", text)

    for step in blocks("README.md", "console")[0].split("$ ")[1:]:
        command, expected = step.split("\n", 1)
        assert steady(shell(command)) == steady(expected)
    for line in "".join(blocks("docs/results.md", "sh")).splitlines():
        assert shell(line)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("each_article_once", [1, 5, 6, 7, 9, 10, 12, 15, 16, 17, 18, 19]),
        ("most_reposted", [1, 7, 12]),
        ("copies_of_one_article", [1, 3, 4]),
        ("excerpts", [19]),
    ],
)
def test_worked_queries(sample, name, ids):
    assert sorted(row[0] for row in sample.sql(worked(name))) == ids


def test_the_chinese_readme_agrees_with_the_english(sample):
    assert blocks("README.zh-CN.md", "console") == blocks("README.md", "console")
    [query] = blocks("README.zh-CN.md", "sql")
    assert sorted(row[0] for row in sample.sql(query)) == [row[0] for row in sample.sql(worked("each_article_once"))]


def test_worked_queries_over_several_tables(bare):
    tables = {"sina": [(1, 1, "08:00"), (2, 2, "08:00")], "sohu": [(1, 3, "07:00"), (2, 1, "08:10"), (3, 2, "08:30")]}
    for site, rows in tables.items():
        bare.sql((ROOT / "sql/example_source.sql").read_text().replace("articles", f"news_{site}"))
        for key, seed, time in rows:
            row = (key, story(seed), f"https://{site}.example/{key}", f"2024-05-18 {time}")
            bare.sql(f"INSERT INTO news_{site} (id, content, url, published_at) VALUES %s", row)
    bare.run(table="news_*")
    feed = sorted(row[:2] for row in bare.sql(worked("feed_over_several_tables")))
    assert feed == [("news_sina", 1), ("news_sina", 2), ("news_sohu", 1)]
    if not bare.sql("SELECT VERSION()")[0][0].startswith("5.7"):
        assert bare.sql(worked("who_reposts_whom")) == [("sohu.example", "sina.example", 2, 20)]

    seen = bare.sql(worked("follow_changes"))[-1][0]
    bare.sql("DELETE FROM news_sina WHERE id = 1")
    bare.run(table="news_*")
    changes = bare.sql(worked("follow_changes").replace("> 0", f"> {seen}"))
    assert [(*row[1:4], row[6]) for row in changes] == [(1, "news_sina", "1", None), (0, "news_sohu", "2", 1)]


KEYS = {
    "integer": ("BIGINT", lambda number: 2**60 + number),
    "text": ("VARCHAR(20) COLLATE gbk_chinese_ci", lambda number: f"稿{number}"),
    "binary": ("BINARY(2)", lambda number: bytes([0xAB, number])),
}


@pytest.mark.parametrize("kinds", [["integer"] * 2, ["text"] * 2, ["binary"] * 2, list(KEYS)], ids="-".join)
def test_the_documented_joins_use_indexes(bare, kinds):
    for number, kind in enumerate(kinds):
        definition, key = KEYS[kind]
        bare.sql(f"CREATE TABLE t{number} (id {definition} PRIMARY KEY, content TEXT)")
        bare.sql(f"INSERT INTO t{number} VALUES {', '.join(['%s'] * 200)}", *((key(at), "") for at in range(200)))
    bare.run(table="t*", encoding="utf-8")
    bare.sql("ANALYZE TABLE dedup_articles")
    manual = (ROOT / "docs/results.md").read_text("utf-8")
    for number, kind in enumerate(kinds):
        case = "Alike" if len(set(kinds)) == 1 else f"Mixed.*? {kind}"
        forward, backward = re.search(rf"\| {case} \| `(.*?)` \| `(.*?)`", manual).groups()
        for first, second, condition in [
            (f"t{number} a", "dedup_articles d", forward),
            ("dedup_articles d", f"t{number} a", backward),
        ]:
            query = f"SELECT a.id FROM {first} STRAIGHT_JOIN {second} ON {condition} AND d.source = 't{number}'"
            assert len(bare.sql(query)) == 200
            plan = json.loads(bare.cli("sql", f"EXPLAIN FORMAT=TRADITIONAL {query}", "--format", "json").out)
            assert plan[1]["type"] in ("ref", "eq_ref") and plan[1]["ref"] != "const", (condition, plan)


def test_the_documented_settings_read_several_tables(tmp_path):
    tables = []
    for text in blocks("docs/your-own-database.md", "toml"):
        (tmp_path / "settings.toml").write_text(text)
        tables += [source.table for source in load_settings(tmp_path / "settings.toml").source_settings]
    assert tables == ["news_*", "archive.stories", "news_*", "flashes"]


def test_the_compose_account_takes_any_password(new_crawl, own_server, tmp_path):
    """The script's statements go to a real server, though not through the image's client."""
    crawl, password = new_crawl(own_server.database), 'it\'s \\n "$HOME" `密码` 100%\\'
    (tmp_path / "mysql").write_text("#!/bin/sh\ncat")
    (tmp_path / "mysql").chmod(0o700)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "GATHER_DEDUP_PASSWORD": password}
    script = subprocess.check_output(["bash", ROOT / "config/mysql-account.sh"], env=variables).decode()
    for statement in script.replace("ON gather.", f"ON {crawl.database.name}.").splitlines():
        crawl.sql(statement.replace("%", "%%"))
    account = Crawl(replace(crawl.database, user="gather", password=password.encode()), table=None)
    assert account.sql("SELECT CURRENT_USER(), COUNT(*) FROM articles") == [("gather@%", 0)]


def test_python_examples(sample, capsys):
    exec("".join(blocks("docs/python-api.md", "python")).replace("mysql://dedup@db.internal/gather", sample.url), {})
    assert "lines up" in capsys.readouterr().out


@pytest.mark.parametrize("name", [command.name for command in COMMANDS])
def test_every_command_is_documented_and_has_an_example(name):
    assert f"| `{name}" in (ROOT / "docs/configuration.md").read_text("utf-8")
    assert f"Example: gather-dedup {name}" in cli(name, "--help").out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def is_there(file, anchor):
        target = page.parent / file if file else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor and target.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        return anchor in anchors if anchor else target.exists()

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8"))
    assert [link for link in links if not is_there(*link)] == []
