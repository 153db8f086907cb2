from datetime import datetime

import numpy as np
import pytest

import pipeline
from pipeline.judge import overlap, verdict
from pipeline.judge.pairs import Pairs
from pipeline.model import KINDS, Article, Kind
from pipeline.settings import Recipe
from pipeline.text.extract import extract
from pipeline.text.texts import Texts
from tests import stories as s
from tests.crawl import story
from tests.judge import crawled, kinds
from tests.judge.crawled import MINUTE
from tests.judge.kinds import article

LONG = [*s.BRIDGE, *s.SEAWALL, *s.LIBRARY]
TWO_FEEDS = [("wire", "北京", "北京发布暴雨预警"), ("other", "上海", "")]


def table(*figures):
    rows = (f"{name}报{figure}元" for name, figure in zip(["苹果", "红枣", "生姜", "大蒜"], figures, strict=True))
    return "清溪市场最新行情：" + "，".join(rows) + "。"


def at(site, page, content, minutes=0, title=""):
    return article(content, title, minutes * MINUTE)._replace(url=f"https://{site}.example/{page}")


# For each rule, two articles that would be linked without it.
NEEDED = {
    "no_text": (Article("<p></p>"), Article("")),
    "recurring": (article("清溪农产品指数涨1%。"), article("清溪农产品指数涨1%。", days=1)),
    "other_figures": tuple(article([story(1, 2000), table(*range(n, n + 4))]) for n in (20, 30)),
    "another_day": (article(s.outage("望江", 8), "停电通知"), article(s.outage("望江", 9), "停电通知")),
    "title_alone": tuple(at("town", page, "", 0, s.BRIDGE_TITLE) for page in "12"),
    "another_part": (article(s.LIBRARY, "纪录片《粮仓》第3集"), article(s.LIBRARY, "纪录片《粮仓》第4集", 1)),
    "wall": (article(s.LOGIN_WALL), article(s.LOGIN_WALL, s.LIBRARY_TITLE)),
    "only_the_frame": tuple(crawled.framed("", brief) for brief in list(s.BRIEFS.values())[:2]),
    "opposite": tuple(
        article(f"省长{will}在清溪会见来访的客人。{s.FLASH}", f"省长{will}会见客人") for will in ("将", "")
    ),
    "another_subject": tuple(
        article([s.warning(place, "暴雨"), *LONG], f"{place}发布暴雨预警") for place in ("河南", "河北")
    ),
    "other_names": tuple(article(s.outage(estate, 8), "停电通知") for estate in ("梧桐苑", "翠竹园")),
    "unrelated_titles": tuple(
        article(s.PLAIN_FOOTER, f"高清图集：{title}") for title in (s.BRIDGE_TITLE, s.ORCHARD_TITLE)
    ),
    "wrong_body": (kinds.bridge, article(s.BRIDGE, "果农用无人机给梨树授粉 合作社坐果率翻番")),
}
# Further cases, for the rules that have several ways of applying.
ALSO = [
    ("recurring", at("wire", "1", s.notice("恒岳科技", 5000)), at("wire", "2", s.notice("恒岳科技", 5000), 9000)),
    ("another_day", *(article([s.SEAWALL[1], table(4, 9, 7, n)], s.SEAWALL_TITLE, n * 0.55) for n in (2, 3))),
    ("opposite", *(article(f"{s.FLASH}过往车辆的通行费今起{how}调。") for how in "上下")),
    (
        "another_subject",
        at("wire", "1", "省长今天上午在清溪宾馆为远道而来的石岬客商举行欢迎仪式。", 0, "省长为客商举行欢迎仪式"),
        at("other", "2", "省长今天上午在清溪宾馆同远道而来的石岬客商座谈。", 1, "省长同石岬客商座谈"),
    ),
    (
        "another_subject",
        at(
            "wire", "1", "恒岳基金公告，将于明天上午停牌1小时，期间申购和赎回业务照常办理，请投资者留意价格波动的风险。"
        ),
        at(
            "other",
            "2",
            "蓝湾基金公告，将于明天上午停牌2小时，期间申购和赎回业务照常办理，请投资者留意价格波动的风险。特此公告",
        ),
    ),
    (
        "unrelated_titles",
        *(
            article(
                "Qtly div nine cts vs nine cts prior, pay May 11, record April 17", f"{firm} CORP SETS REGULAR DIVIDEND"
            )
            for firm in ("NORBROOK", "CALDER")
        ),
    ),
    ("other_names", *(at(site, "1", s.warning(place, "暴雨"), 0, title) for site, place, title in TWO_FEEDS)),
    (
        "wrong_body",
        at("paper", "1", LONG + s.ORCHARD, 0, s.BRIDGE_TITLE),
        at("paper", "2", LONG + s.ORCHARD, 9, "冬季如何护肤"),
    ),
]
# The model would keep these apart too, but later and at more cost.
SHORTCUTS = {
    "own_figures": (article(table(4, 9, 7, 3)), article(table(5, 8, 6, 2), days=1)),
    "too_little_shared": (kinds.bridge, kinds.library),
}


def pair_of(a, b):
    return Pairs.of(Texts.prepare([extract(a), extract(b)]), np.array([0]), np.array([1]), Recipe())


def test_every_rule_has_a_case():
    assert {rule.__name__ for rule in verdict.RULES} == {*NEEDED, *SHORTCUTS}


@pytest.mark.parametrize(("name", "a", "b"), [(name, *both) for name, both in NEEDED.items()] + ALSO)
def test_a_rule_is_needed_and_is_given_as_the_cause(name, a, b):
    comparison = pipeline.compare(a, b)
    assert (comparison.kind, comparison.score, comparison.why[0].code) == ("different", 0, name)
    others = [
        rule
        for rule in verdict.RULES
        if rule.__name__ != name and (name, rule) != ("no_text", overlap.too_little_shared)
    ]
    assert KINDS[verdict.judge(pair_of(a, b), stages=[others])["kind"][0]] is not Kind.DIFFERENT


@pytest.mark.parametrize(
    ("name", "spared"), [("own_figures", "overlap.find_runs"), ("too_little_shared", "own_words.rate")]
)
def test_a_shortcut_spares_costlier_evidence(name, spared, monkeypatch):
    monkeypatch.delattr(f"pipeline.judge.{spared}")
    assert verdict.judge(pair_of(*SHORTCUTS[name]))["kind"][0] == Kind.DIFFERENT.number


def test_changed_text_is_news_from_one_site_but_an_update_at_one_url():
    first, changed = at("wire", "101", table(4, 9, 7, 3)), table(4, 9, 7, 5)
    assert pipeline.compare(first, at("wire", "102", changed, 40)).kind == "different"
    assert pipeline.compare(first, at("wire", "101", changed, 40)).kind == "near"
    assert pipeline.compare(first, at("other", "102", changed, 1)).kind == "near"


def test_the_address_of_a_live_page_is_no_article_s():
    line = "清溪农产品指数涨1%。"
    assert pipeline.compare(at("wire", "live", line), at("wire", "live", line, 3000)).kind == "different"
    assert pipeline.compare(at("wire", "live/7", line), at("wire", "live/7", line, 3000)).kind == "exact"


def test_a_date_with_no_time_is_any_hour_of_its_day():
    morning = Article(s.FLASH, published_at=datetime(2024, 5, 18, 7))
    assert pipeline.compare(morning, Article(s.FLASH, published_at="2024-05-18")).kind == "exact"
    assert pipeline.compare(morning, Article(s.FLASH, published_at="2024-05-19")).kind == "different"


def test_a_misspelling_in_title_and_body_is_no_other_subject():
    a, b = (article([f"县里昨日{word}汛前检查。", s.SEAWALL[1]], f"石岬{word}汛前检查") for word in ("布署", "部署"))
    assert pipeline.compare(a, b).kind == "near"


def test_a_report_does_not_hide_behind_the_flash_that_it_quotes():
    flash = article(s.SEAWALL[:2], s.SEAWALL_TITLE)
    report = article(
        ["冷链概念股午后异动拉升，蓝湾物流触及涨停，多只个股跟涨。消息面上，", *s.SEAWALL[:2]], "冷链概念股异动拉升"
    )
    assert pipeline.compare(flash, report).kind in ("excerpt", "different")


@pytest.mark.parametrize("size", [60, 300, 3000])
def test_text_alone_is_enough(size):
    text = story(size, size)
    assert pipeline.compare(text, text).kind == "exact"
    assert pipeline.compare(text, text + "又及").kind == "near"
    assert pipeline.compare(text, text[: len(text) * 2 // 5]).kind == "excerpt"


def test_every_reason_is_worded_in_both_languages():
    pairs = [*NEEDED.values(), *SHORTCUTS.values(), *(case[1:3] for case in kinds.LINKED + kinds.APART)]
    for comparison in (pipeline.compare(*pair) for pair in pairs):
        assert comparison.reasons == [reason.say("en") for reason in comparison.why]
        assert comparison.reasons[0].endswith(".") and comparison.why[0].say("zh").endswith("。")
        assert all(reason.say("en").isascii() and not reason.say("zh").isascii() for reason in comparison.why)


def test_the_model_names_its_main_doubt():
    comparison = pipeline.compare(*("".join(story(n, 40) + story(n + own, 35) for n in range(8)) for own in (10, 20)))
    assert comparison.reasons[0] == "These are probably different reports: each has too much text of its own."


def test_every_doubt_has_a_weight():
    factors = {factor for term in verdict.fitted_weights() for factor in term.split(verdict.TIMES)}
    assert {name for group in verdict.DOUBTS for name in group(pair_of(kinds.bridge, kinds.bridge))} <= factors


def test_a_missing_title_or_date_is_never_given_as_the_cause():
    comparison = pipeline.compare(story(1, 60), story(1, 50) + story(2, 6))
    assert comparison.kind == "different"
    assert comparison.why[0].code in ("own_text", "telling_words")
