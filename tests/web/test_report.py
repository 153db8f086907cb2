import html
import json
import os
import re
import shutil
import subprocess
from datetime import datetime

import pytest

from tests.crawl import story

MARKUP = '</summary></p><img src=x onerror="document.title=1"><script>document.title=2</script>'
QUIET = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
QUIET += " --disable-background-networking --disable-component-update"
# Runs in a page of its own, with the report in a frame, and leaves what it sees in its title.
PROBE = """
const page = frames[0].document, pair = page.querySelector("#doubts details");
pair.querySelector("summary").click();
const [left, right] = [...pair.querySelectorAll("article")].map(text => text.getBoundingClientRect());
document.title = JSON.stringify({
  title: page.title,
  foreign: page.querySelectorAll("script, img, link, iframe").length,
  heading: pair.querySelector("h3").textContent,
  marked: [...pair.querySelectorAll("mark")].map(mark => mark.textContent).join(""),
  side_by_side: left.height > 0 && left.top == right.top && left.right <= right.left,
  overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  bars: page.querySelectorAll(".column").length,
});
"""


def test_in_a_browser_with_markup_in_titles_and_bodies(crawl, tmp_path):
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not browser:
        pytest.skip("Chromium is not installed.")
    extra = html.escape("<script>document.title</script>")
    crawl.add((1, story(1), MARKUP, datetime(2024, 5, 1)), (2, story(1) + extra, MARKUP, datetime(2024, 5, 2)))
    crawl.run()
    crawl.cli("report", tmp_path / "report.html")
    (tmp_path / "probe.html").write_text(
        f'<iframe src="report.html" width=1200></iframe><script>onload = () => {{{PROBE}}}</script>'
    )
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    options = [*QUIET.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files"]
    shown = subprocess.run(
        [browser, *options, "--dump-dom", (tmp_path / "probe.html").as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert json.loads(html.unescape(re.search("<title>(.*?)</title>", shown.stdout)[1])) == {
        "title": f"Duplicates in {crawl.database.name}.articles",
        "foreign": 0,
        "heading": MARKUP,
        "marked": "script>document.title</script>",
        "side_by_side": True,
        "overflows": False,
        "bars": 2,
    }


def test_its_size_is_bounded(crawl, tmp_path):
    long = [story(number, 20_000) for number in range(40)]
    for number, text in enumerate(long):
        crawl.add((2 * number, text), (2 * number + 1, text.replace("，", "，某", 600)))
    crawl.run()
    crawl.cli("report", tmp_path / "report.html")
    assert len(crawl.copies()) == 40
    assert (tmp_path / "report.html").stat().st_size < 2_500_000


def test_an_empty_table_and_a_bad_path(crawl, tmp_path):
    crawl.run()
    crawl.cli("report", tmp_path / "report.html")
    assert "No article has a duplicate" in (tmp_path / "report.html").read_text("utf-8")
    assert "Cannot write" in crawl.refusal("report", tmp_path / "missing" / "report.html")
    assert "End it in .html" in crawl.refusal("report", tmp_path / "articles.jsonl")
