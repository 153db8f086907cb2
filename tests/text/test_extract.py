from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model import Article, Status
from pipeline.settings import Recipe, Settings
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint

TITLE, REPORT = "青川河新大桥建成通车", "青川河新大桥5月18日通车，过河只需8分钟。"
NOON = datetime(2024, 5, 18, 12)


def test_plain_text_comes_back_as_the_same_objects():
    article = extract(Article(REPORT, TITLE, NOON))
    assert article.content is REPORT
    assert article.title is TITLE


@pytest.mark.parametrize(
    "body",
    [
        f"【{TITLE}】{REPORT}",
        f"【{TITLE}】清溪社5月18日电，{REPORT}",
        f"{TITLE}\n{REPORT}",
        f"原标题：大桥通了\n{REPORT}",
        f"清溪社临江5月18日电 (记者 林一) {REPORT}",
        f"《清溪日报》18日讯，{REPORT}",
        f"本报讯（记者林一）{REPORT}",
        f"<p><b>清溪网消息</b>（晚间新闻）：{REPORT}</p>",
        f"{REPORT} (清溪晚报)",
    ],
)
def test_what_the_publisher_adds_is_left_out(body):
    assert extract(Article(body, TITLE, NOON)).content == REPORT


@pytest.mark.parametrize(
    "body",
    [
        "5月18日，临江区停电检修。",
        "临江区5月18日电力检修，全天停电。",
        "临江电网5月18日电价上调。",
        "据清溪社18日消息，大桥通车。",
        f"{TITLE}，两岸居民受益。",
        f"【临江】{REPORT}",
        f"{REPORT}（下）",
        "明天停电一天。（临江供电所）",
        "临江气象台5月18日消息，明天有暴雨。",
        f"【{TITLE}】",
    ],
)
def test_what_the_report_says_stays(body):
    assert extract(Article(body, TITLE, NOON)).content == body


def test_an_untitled_row_takes_its_headline_from_the_body():
    assert extract(Article(f"【{TITLE}】{REPORT}"))[:2] == (REPORT, TITLE)
    assert extract(Article(f"<html><title>{TITLE} - 清溪</title><p>{REPORT}"))[:2] == (REPORT, TITLE)
    assert extract(Article(f"【清溪在线财经频道消息】{REPORT}")).title == ""


def test_a_dateline_leaves_its_place():
    assert extract(Article(f"WEXMOOR, May 18 (Dales Wire) - {REPORT}", TITLE, NOON)).content == f"WEXMOOR {REPORT}"


def test_an_undated_row_keeps_the_day_of_its_dateline():
    assert extract(Article("清溪社5月18日电，金价涨1%。")).content == "5月18日 金价涨1%。"


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (f"{TITLE}_社会_清溪网", TITLE),
        (f"{TITLE}|大桥|交通_清溪新闻", TITLE),
        (f"{TITLE}-清溪晚报", TITLE),
        (f"<b>{TITLE}</b>", TITLE),
        ("Ferry returns to Wexmoor | Dales Times", "Ferry returns to Wexmoor"),
        (f"{TITLE}_第3集", None),
        (f"{TITLE}_城东区_清溪网", f"{TITLE}_城东区"),
        (f"{TITLE}_楼市", TITLE),
        ("今日天气预报 - 临江", None),
        ("专访 | 造桥的人", None),
        ("造桥的人——走进工业互联网", None),
        ("Air force retires the F-16", None),
        ("_", ""),
    ],
)
def test_a_title_loses_its_site_and_section_but_no_fact(title, expected):
    assert extract(Article(REPORT, title)).title == (title if expected is None else expected)


@pytest.mark.parametrize(("title", "body"), [(TITLE, TITLE), ("快讯", ""), ("Video", "")])
def test_only_a_specific_title_stands_for_a_missing_body(title, body):
    assert extract(Article("", title)).content == body


@pytest.mark.parametrize(
    ("url", "site", "expected"),
    [("https://u:p@News.Example:8080/a?b", "", "news.example"), ("//a.example/", "清溪", "清溪"), ("a/1.html", "", "")],
)
def test_the_site_defaults_to_the_host(url, site, expected):
    assert extract(Article(REPORT, url=url, site=site)).site == expected


PIECES = [
    "<html>", "<title>", "<p>", "</p>", "<div hidden>", "<div class=share>", "</div>", "<a ", "</a>", "<frameset>",
    "<table>", "<svg>", "<!--", "&#xd800;", "&#9999999;", "\\ud800", "\ud800", "\0", "【", "】", "_", "-", "|",
    " ", "甲。",
]  # fmt: skip
CRAWLED = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)


@settings(deadline=None, max_examples=300)
@given(CRAWLED, CRAWLED, CRAWLED)
def test_whatever_was_crawled_gets_a_status(body, title, url):
    article = extract(Article(body, title, url=url))
    assert fingerprint([article], Recipe.of(Settings())).statuses[0] in Status
