import html
from datetime import datetime

from playwright.sync_api import expect

from tests.crawl import story
from tests.web.conftest import overflows

MARKUP = '</summary></p><img src=x onerror="document.title=1"><script>document.title=2</script>'


def test_in_a_browser_with_markup_in_titles_and_bodies(crawl, tmp_path, new_page):
    extra = html.escape("另据<img src=x onerror=f()>报道")
    crawl.add((1, story(1), MARKUP, datetime(2024, 5, 1)), (2, story(1) + extra, MARKUP, datetime(2024, 5, 2)))
    crawl.add(*((number, story(3)) for number in range(10, 17)), (20, story(3, 100)))
    crawl.run()
    crawl.cli("mark", 10, 11, "same")
    crawl.cli("report", tmp_path / "report.html", "--language", "en")
    page = new_page()
    page.goto((tmp_path / "report.html").as_uri())
    assert page.title() == f"Duplicates in {crawl.database.name}.articles"
    assert page.locator("script, img, link, iframe, a, form").count() == 0
    expect(page.locator("#doubts .entry")).to_have_count(1)
    page.click("#doubts summary")
    assert "另据" in "".join(page.locator("#doubts .panes mark").all_inner_texts())
    left, right = (head.bounding_box() for head in page.locator("#doubts .heads header").all())
    assert (left["y"], left["x"] + left["width"]) == (right["y"], right["x"])
    expect(page.locator("#doubts summary .main")).to_have_text(MARKUP)
    page.click("#groups summary")
    expect(page.locator("#groups [open] .members li")).to_have_count(7)
    expect(page.locator("#rulings")).to_contain_text("Ruled the same report")
    expect(page.locator("#timeline")).to_contain_text("8 undated")
    page.set_viewport_size({"width": 360, "height": 800})
    assert not overflows(page)


def test_in_chinese_on_results_that_await_their_upgrade(bare, tmp_path):
    bare.restore("schema_1.sql")
    bare.cli("report", tmp_path / "report.html", "--language", "zh")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(words in page for words in ("查重结果", "两篇是同一", "已判定为", "原稿", "<rect x="))
    assert bare.sql("SELECT schema_version FROM dedup_state") == [(1,)]


def test_its_size_is_bounded(crawl, tmp_path):
    long = [story(number, 20_000) for number in range(32)]
    for number, text in enumerate(long):
        crawl.add((2 * number, text), (2 * number + 1, text.replace("，", "，某", 600)))
    crawl.run()
    crawl.cli("report", tmp_path / "report.html")
    assert len(crawl.copies()) == 32
    assert (tmp_path / "report.html").stat().st_size < 2_500_000


def test_an_empty_table_and_a_bad_path(crawl, tmp_path):
    crawl.run()
    crawl.cli("report", tmp_path / "report.html", "--language", "en")
    assert "No article has a duplicate" in (tmp_path / "report.html").read_text("utf-8")
    assert "Cannot write" in crawl.refusal("report", tmp_path / "missing" / "report.html")
    assert "End it in .html" in crawl.refusal("report", tmp_path / "articles.jsonl")
