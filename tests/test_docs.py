"""Runs what the docs tell people to type."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.cli import COMMANDS
from pipeline.settings import ROOT
from tests.crawl import cli

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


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
    def untimed(text):
        return re.sub(r"in [\d.]+ s", "", text)

    for step in blocks("README.md", "console")[0].split("$ ")[1:]:
        command, expected = step.split("\n", 1)
        assert untimed(shell(command)) == untimed(expected)
    for line in "".join(blocks("docs/results.md", "sh")).splitlines():
        assert shell(line)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("each_article_once", [1, 4, 5, 6, 7, 9, 10]),
        ("most_reposted", [1, 7]),
        ("copies_of_one_article", [1, 3]),
        ("excerpts", [4]),
    ],
)
def test_worked_queries(sample, name, ids):
    assert [row[0] for row in sample.sql((ROOT / f"sql/queries/{name}.sql").read_text())] == ids


def test_python_examples(sample, capsys):
    exec("".join(blocks("docs/python-api.md", "python")).replace("mysql://dedup@db.internal/gather", sample.url), {})
    assert "lines up" in capsys.readouterr().out


@pytest.mark.parametrize("name", [command.name for command in COMMANDS])
def test_every_command_is_documented_and_has_an_example(name):
    assert f"| `{name}" in (ROOT / "docs/configuration.md").read_text("utf-8")
    assert f"Example: gather-dedup {name}" in cli(name, "--help").out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
