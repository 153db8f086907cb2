import json
import subprocess

import pytest

from tests import stories
from tests.crawl import COMMAND, cli, story


@pytest.mark.parametrize(
    ("ids", "words"),
    [
        ((2, 3), ["Linked: both are in the group whose original is 1", "Verdict: near", "⟦责任编辑", "Keywords: "]),
        ((12, 19), ["19 is an excerpt of 12", "(19 lies inside 12)"]),
        ((5, 6), ["Not linked: the verdict", "figures at matching places: 4 different", "⟦58⟧", "⟦73⟧", "weak)"]),
    ],
)
def test_explain(sample, ids, words):
    said = sample.cli("explain", *ids).out
    assert [part for part in words if part not in said] == []


def test_explain_says_why_a_match_is_not_linked(crawl):
    def reason(a, b):
        return json.loads(crawl.cli("explain", a, b, "--format", "json").out)["stored"]

    parts = [story(number, 60) for number in range(14)]
    crawl.add(*((step, "".join(parts[step : step + 10])) for step in (0, 2, 4)), (9, ""))
    assert "no pass has run" in reason(0, 2)
    crawl.run()
    assert "2 is a copy of 0. Groups do not chain" in reason(2, 4)
    assert "its status is empty" in reason(0, 9)
    crawl.cli("mark", 0, 2, "different")
    assert "an operator marked them different" in reason(0, 2)
    crawl.sql("UPDATE articles SET title = 'edited' WHERE id = 4")
    assert "4 is new or has changed" in reason(2, 4)


def test_explain_takes_a_threshold_even_if_it_is_the_default(crawl):
    crawl.add((1, story(1, 200)), (2, story(1, 190) + story(2, 6)))
    crawl.cli("run", "--threshold", 0.999999)
    assert "Verdict: different" in crawl.cli("explain", 1, 2).out
    assert "made with a threshold of 0.999999" in crawl.cli("explain", 1, 2, "--threshold", 0.5).out


def test_compare_needs_no_database(tmp_path):
    (tmp_path / "a.html").write_text("".join(f"<p>{part}</p>" for part in stories.BRIDGE), "utf-8-sig")
    (tmp_path / "b.txt").write_text("\r\n".join(stories.BRIDGE), "utf-8")
    record = json.loads(cli("compare", tmp_path / "a.html", tmp_path / "b.txt", "--format", "json").out)
    assert (record["kind"], record["hamming"], record["edit"]) == ("exact", 0, 1)
    assert "No such file" in cli("compare", tmp_path / "a.html", tmp_path / "c.txt", status=1).err


def test_a_web_page_has_a_title(tmp_path):
    for name in (stories.BRIDGE_TITLE, stories.FLASH_TITLE):
        (tmp_path / name).write_text(f"<title>{name}</title><p>{stories.LOGIN_WALL}", "utf-8")
    assert "Verdict: different" in cli("compare", *tmp_path.iterdir()).out


def test_check_reads_a_file_or_standard_input(sample, tmp_path):
    (tmp_path / "new.txt").write_text(story(1), "utf-8")
    assert sample.cli("check", tmp_path / "new.txt").out == "No stored article matches.\n"
    [(body, title, date)] = sample.sql("SELECT content, title, published_at FROM articles WHERE id = 7")
    said = subprocess.run(
        [*COMMAND, "check", "-", "--title", title, "--date", str(date), "--db", sample.url, "--format", "json"],
        input=body.encode(),
        capture_output=True,
    )
    assert [(match["article_id"], match["kind"]) for match in json.loads(said.stdout)] == [(7, "exact"), (8, "near")]
