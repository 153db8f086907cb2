"""Different reports, and things that are no report, that share nearly all their text."""

import pytest

import pipeline
from pipeline.model import Article, Status
from pipeline.settings import Recipe
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint
from tests import stories as s
from tests.judge.kinds import article
from tests.judge.test_rules import at

NOTICE = "2025年春季公开招聘工作人员公告"
STANDARD = (
    "以上人员经考试、体检和考察合格，现予公示。公示期为五个工作日，如有异议，可向本单位人事科书面反映，逾期不再受理。"
)
RUMOUR = "网传清溪市下月起全面取消住房限购，二套房首付比例同步下调，多家中介已在门店张贴海报，看房人数明显增多。"
CLAIM = "The union said the port would lay off a third of its crane drivers before winter and move the work inland."
SCHOOLS = "The city ordered all schools to close on Monday as a winter storm approached, and told drivers to stay home."


def page(*lines):
    head = "<h1>拟聘用人员公示</h1><p>首页 > 通知</p><p>2025-03-02 09:30</p><p>来源：人事科</p>"
    return f"<html><title>通知公告</title><div>{head}{''.join(f'<p>{line}</p>' for line in lines)}</div>"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (["城东区民政局", "林一舟 何小满 周望"], ["石岬县水利局", "赵青禾 孙远 吴桐雨"]),
        (["白菜 1.2", "生姜 8.5", "大蒜 6.1"], ["白菜 1.5", "生姜 7.9", "大蒜 6.6"]),
    ],
)
def test_a_page_keeps_a_list_above_its_first_sentence(one, other):
    assert extract(Article(page(*one, STANDARD))).content == "\n".join([*one, STANDARD])
    assert pipeline.compare(page(*one, STANDARD), page(*other, STANDARD)).kind == "different"


@pytest.mark.parametrize("is_titled", [False, True])
@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        ("美国2月耐用品订单环比{}%，预期0.5%，前值0.3%", "1.2", "-1.2"),
        ("受设备故障影响，地铁{}号线部分列车延误，预计晚点十五分钟，请乘客合理安排出行。", "2", "9"),
        ("{}兑美元日内涨幅扩大至0.5%，刷新两周以来的高位。", "欧元", "英镑"),
        ("{}", "欧元兑美元日内涨幅扩大至0.5%，现报1.0852。", "英镑兑美元日内涨幅扩大至0.5%，现报1.2741。"),
        ("美国2月{}CPI环比0.4%，预期0.3%，前值0.3%。", "", "核心"),
    ],
)
def test_two_feeds_at_once_excuse_no_lone_name_or_number(form, one, other, is_titled):
    a, b = form.format(one), form.format(other)
    comparison = pipeline.compare(at("wire", "1", a, 0, a * is_titled), at("other", "2", b, 2, b * is_titled))
    assert comparison.kind == "different"
    assert other != "-1.2" or is_titled or comparison.why[0].code == "opposite"


def test_a_place_in_a_title_s_tail_or_a_dateline_tells_two_apart():
    assert pipeline.compare(*(article("", f"{NOTICE}_城{side}区") for side in "东西")).kind == "different"
    boston, denver = (article(f"{city} (Dales Wire) - {SCHOOLS}") for city in ("BOSTON", "DENVER"))
    assert pipeline.compare(boston, denver).kind == "different"
    assert pipeline.compare(boston, article(SCHOOLS)).kind == "near"


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("Just a moment... Checking if the site connection is secure…", "Just a moment..."),
        ("Checking your browser before accessing dales.example. This may take a few seconds.", "One more step"),
        ("详见附件。", NOTICE),
        (s.LOGIN_WALL, ""),
    ],
)
def test_what_is_no_article_is_compared_with_nothing(body, title):
    a, b = (at("town", number, body, 0, title) for number in "12")
    assert fingerprint([extract(a)], Recipe()).statuses == [Status.BOILERPLATE]
    assert pipeline.compare(a, b).why[0].code == "no_article"
    assert pipeline.compare(a, b).kind == "different"


def test_a_title_alone_is_a_copy_only_at_its_url_or_on_another_site():
    first = at("town", "1", '<img src="1.png">', 0, NOTICE)
    assert pipeline.compare(first, at("town", "2", '<img src="2.png">', 360, NOTICE)).kind == "different"
    assert pipeline.compare(first, at("town", "1", "", 360, NOTICE)).kind == "exact"
    assert pipeline.compare(first, at("other", "2", "", 360, NOTICE)).kind == "exact"


@pytest.mark.parametrize(
    ("text", "title", "answer", "denial"),
    [
        (RUMOUR, "清溪下月取消住房限购", "市住建局回应：消息不实。", "辟谣：清溪下月取消住房限购"),
        (CLAIM, "Union claims port plans layoffs", " It was a mistake.", "Union retracts claim port plans layoffs"),
    ],
)
def test_a_denial_does_not_hide_behind_its_rumour(text, title, answer, denial):
    assert pipeline.compare(article(text, title), article(text + answer, denial)).why[0].code == "opposite"


def test_a_denial_may_be_retitled():
    titles = "辟谣：清溪下月取消住房限购", "清溪下月取消住房限购？官方回应"
    assert pipeline.compare(*(article(f"{RUMOUR}市住建局回应：消息不实。", title) for title in titles)).kind == "exact"


def test_a_digest_and_its_lead_item_are_both_shown():
    digest = article([*s.BRIDGE[:3], "石岬渔港今起休渔三个月。", "市图书馆周末延长开放时间。"], "今日早报")
    assert pipeline.compare(article(s.BRIDGE[:3], s.BRIDGE_TITLE), digest).kind in ("excerpt", "different")


def test_two_feeds_may_read_a_moving_price_moments_apart():
    a, b = (f"午间收盘，清溪农产品指数跌1.87%，清溪水产指数跌{fall}%，生姜和大蒜领跌。" for fall in ("3.31", "3.32"))
    assert pipeline.compare(at("wire", "1", a, 0, a[5:31]), at("other", "2", b, 2, b[5:31])).kind == "near"


@pytest.mark.parametrize(
    ("form", "parties", "rest"),
    [
        ("{} agrees to acquire {}", ("Norbrook", "Calder"), ". The deal needs the approval of both sets of owners."),
        ("{}宣布收购{}", ("恒岳科技", "蓝湾物流"), "，交易预计在年底前完成，尚需双方股东大会和监管部门批准。"),
    ],
)
def test_swapped_roles_are_opposite(form, parties, rest):
    a, b = (article(title + rest, title) for title in (form.format(*parties), form.format(*parties[::-1])))
    assert pipeline.compare(a, b).why[0].code == "opposite"
