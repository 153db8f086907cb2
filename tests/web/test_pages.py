"""The review pages in Chromium, used as an editor would."""

import html
from datetime import datetime, timedelta
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.crawl import story
from tests.web.conftest import lasting_crawl, overflows, serving

TABLE = """CREATE TABLE articles (id INT PRIMARY KEY, content MEDIUMTEXT, title TEXT, published_at DATETIME,
url TEXT, site TEXT) CHARSET utf8mb4"""
MARKUP = '"></a></p><img src=x onerror="document.title=1"><script>document.title=2</script>'
OPENING, MIDDLE = story(1, 100), "。".join(story(seed, 40) for seed in range(100, 130))
PATHS = ["/", "/doubtful", "/sample", "/articles", "/groups", "/rulings", "/check", "/article?id=4", "/pair?a=3&b=4"]


@pytest.fixture(scope="module")
def served(server):
    """A long story with a changed figure, a pair full of markup, and a group of 60."""
    noon, inert = datetime(2024, 5, 1, 12), story(3) + html.escape(MARKUP)
    rows = [
        (1, f"{OPENING}。{MIDDLE}。共有58人到场参加。", "大桥今日通车", noon, "https://a.example/bridge", "甲报"),
        (2, f"{OPENING}。{MIDDLE}。共有73人到场参加。", "大桥今日正式通车", noon + timedelta(hours=1), "", "乙网"),
        (3, inert, MARKUP, noon + timedelta(days=9), "javascript:document.title=3", MARKUP),
        (4, inert, MARKUP, None, f"https://a.example/{MARKUP}", MARKUP),
        *((number, story(5), "转载", noon + timedelta(days=2, minutes=number), "", "丙台") for number in range(10, 70)),
    ]
    with lasting_crawl(server, table=TABLE) as crawl:
        for row in rows:
            crawl.sql("INSERT INTO articles VALUES %s", row)
        with serving(crawl) as served:
            served.await_health()
            yield served


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_doubtful_merges_are_lined_up_folded_and_marked(served, new_page):
    page = new_page()
    page.goto(f"{served.url}/doubtful")
    expect(page.locator(".verdict")).to_contain_text("These are the same report")
    expect(page.locator(".measures .facts")).to_be_hidden()
    expect(page.locator(".heads mark")).to_have_text(["正式"])
    expect(page.locator(".heads .facts").first).to_contain_text("甲报 2024-05-01 12:00")
    expect(page.locator(".panes .figure")).to_have_text(["58", "73"])
    left, right = (figure.bounding_box() for figure in page.locator(".panes .figure").all())
    assert left["y"] == right["y"] < 800
    assert left["x"] < right["x"]
    expect(page.locator(".fold .line").first).to_be_hidden()
    page.click(".fold summary")
    expect(page.locator(".fold .line").first).to_be_visible()


def test_ruling_skipping_and_undoing_by_key(served, new_page):
    page = new_page()
    page.goto(f"{served.url}/doubtful")
    press(page, "j")
    with page.expect_navigation():
        page.click("text=Back to those skipped (1)")
    for key, words, is_hidden in [("d", "Ruled different reports", False), ("s", "Ruled the same report", True)]:
        press(page, key)
        expect(page.locator(".notice")).to_contain_text(words)
        expect(page.locator("main")).to_contain_text("No merge awaits a ruling")
        assert (2 in served.crawl.copies()) == is_hidden
        press(page, "u")
        expect(page.locator(".heads")).to_contain_text("大桥今日通车")
    page.keyboard.press("/")
    page.keyboard.type("sd")
    expect(page.locator(".top input")).to_have_value("sd")
    assert served.crawl.sql("SELECT * FROM dedup_rulings") == []


def test_only_spot_checks_count_in_the_estimate_and_rulings_can_be_undone_later(served, new_page):
    page = new_page()
    served.ask("/api/marks", {"a": 1, "b": 2, "ruling": "same"})
    page.goto(f"{served.url}/sample")
    for key in "sssd":
        press(page, key)
    page.goto(served.url)
    expect(page.locator("#estimate")).to_contain_text(
        "25.0% Wrong: 1 of 4 drawn at random. The true share is 4.6% to 69.9%"
    )
    page.goto(f"{served.url}/rulings")
    [(latest,)] = served.crawl.sql("SELECT MAX(marked_at) FROM dedup_rulings")
    expect(page.locator("time").first).to_have_text(f"{latest:%Y-%m-%d %H:%M} UTC")
    for left in reversed(range(5)):
        page.locator("button.clear").first.click()
        expect(page.locator("button.clear")).to_have_count(left)


def test_a_verdict_that_the_group_contradicts_says_so(served):
    assert "in one group all the same" not in served.ask("/pair?a=1&b=3").text
    served.ask("/api/marks", {"a": 1, "b": 3, "ruling": "same"})
    shown = served.ask("/pair?a=1&b=3").text
    served.ask("/api/marks", {"a": 1, "b": 3, "ruling": "clear"})
    assert all(words in shown for words in ("different reports", "in one group all the same", "Ruled the same"))


def test_junk(served, new_page):
    page = new_page()
    page.goto(f"{served.url}/article?id=3")
    page.click("button.junk")
    expect(page.locator("#group")).to_contain_text("It has no duplicate")
    page.wait_for_load_state()
    press(page, "u")
    expect(page.locator("#group")).to_contain_text("Group of 2")


def test_every_member_of_a_group_can_be_reached(served, new_page):
    page = new_page()
    page.goto(f"{served.url}/groups")
    with page.expect_navigation():
        page.locator(".list a").first.click()
    seen = page.locator(".members .facts").all_inner_texts()
    press(page, "j")
    seen += page.locator(".members .facts").all_inner_texts()
    assert [facts.split()[-1] for facts in seen] == list(map(str, range(10, 70)))
    assert seen[-1].split() == ["丙台", "2024-05-03", "13:09", "ID", "69"]


def test_searching_and_browsing(served, new_page):
    def found(query):
        page.goto(f"{served.url}/articles?{query}")
        return [int(facts.split()[-1]) for facts in page.locator(".list .facts").all_inner_texts()]

    page = new_page()
    assert found("q=正式") == found("site=乙网") == [2]
    assert found("q=a.example/BRIDGE") == [1]
    assert found("q=42") == [42]
    assert found("from=2024-05-01&to=2024-05-02&grouped=on") == [2, 1]
    assert found("site=丙台&page=2") == list(range(19, 9, -1))
    assert found("q=没有") == []
    assert page.goto(f"{served.url}/articles?from=May").status == 422
    assert page.goto(f"{served.url}/article?id=999").status == 404
    expect(page.locator("h1")).to_have_text("There is no such page or article")


def test_checking_a_pasted_text(served, new_page):
    page = new_page()
    page.goto(f"{served.url}/check")
    for text, heading in [(story(99), "No stored article matches."), (story(5), "Stored articles that match: 60")]:
        page.fill("textarea", text)
        page.click("main button")
        expect(page.locator("#matches h2")).to_have_text(heading)


def test_the_language_follows_the_browser_until_it_is_switched(served, new_page):
    page = new_page(locale="zh-CN")
    page.goto(f"{served.url}/pair?a=1&b=2")
    expect(page.locator(".verdict")).to_contain_text("两篇是同一报道")
    page.click(".switch")
    expect(page.locator(".verdict")).to_contain_text("These are the same report")
    page.goto(f"{served.url}/groups")
    expect(page.locator("h1")).to_have_text("Groups")
    assert 'lang="zh-CN"' in served.ask("/check", accept_language="fr, en;q=0.5, zh-TW;q=0.8").text


@pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])
def test_every_page_fits_a_phone_and_keeps_crawled_markup_inert(served, new_page, locale):
    page, asked = new_page(360, locale), []
    page.on("request", lambda request: asked.append(request.url))
    for path in PATHS:
        response = page.goto(served.url + path)
        assert (response.status, overflows(page)) == (200, False), path
        assert response.headers["content-security-policy"].startswith("default-src 'none'")
        assert page.locator("body script, img, [onerror], [href^=javascript]").count() == 0
    expect(page.locator(".heads")).to_contain_text(MARKUP)
    assert all(url.startswith(served.url) for url in asked)


def test_the_time_axis_is_true_and_legible_on_a_phone(served, new_page):
    page = new_page(360)
    page.goto(served.url)
    first, third, tenth = (bar.bounding_box()["x"] for bar in page.locator(".plot.articles rect").all())
    assert (tenth - first) / (third - first) == pytest.approx(9 / 2, rel=0.01)
    labels = [label.bounding_box() for label in page.locator(".ticks text:visible").all()]
    assert all(label["height"] >= 11 and label["x"] + label["width"] < 360 for label in labels)
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(labels))
    expect(page.locator("#timeline")).to_contain_text("Not on the chart: 1 undated")


def test_rows_that_are_empty_too_large_unread_or_just_deleted(served):
    sql = served.crawl.sql
    [row] = sql("SELECT * FROM articles WHERE id = 2")
    served.crawl.add((100, None), (101, "<p></p>", "\u202e只有标题"), (102, "字" * 200_001))
    sql("DELETE FROM articles WHERE id = 2")
    try:
        paths = [f"{start}={number}" for start in ("/article?id", "/pair?a=1&b") for number in (100, 101, 102)]
        for path in [*PATHS, *paths, "/pair?a=100&b=100", "/article?id=1&page=9", "/articles?q=%00%ff%25"]:
            answer = served.ask(path)
            assert (answer.status, "\u202e" in answer.text) == (200, False), path
        assert "too large to compare" in served.ask("/pair?a=1&b=102").text
    finally:
        sql("DELETE FROM articles WHERE id >= 100")
        sql("INSERT INTO articles VALUES %s", row)
