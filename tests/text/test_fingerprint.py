import random
import re
from collections import Counter

import pytest

from pipeline.model import Article, Status
from pipeline.settings import Recipe, Settings
from pipeline.text.extract import extract
from pipeline.text.fingerprint import fingerprint
from pipeline.text.sketch import FEWEST_KEYS, KEY_LIMIT, MULTIPLIER, SURE_KEYS
from tests.stories import BRIDGE, FERRY, FLASH, LIBRARY, LOGIN_WALL, ORCHARD

TITLE, TEXT = "青川河新大桥建成通车", "\n".join(BRIDGE)


def prints(*articles, junk=()):
    return fingerprint([extract(article) for article in articles], Recipe.of(Settings()), junk)


def sure_keys(*articles):
    sketches = prints(*articles).sketches
    return [{key for key in sketches.row(row).tolist() if key >= SURE_KEYS} for row in range(len(articles))]


@pytest.mark.parametrize(
    ("body", "title", "status"),
    [
        (FLASH, "", "ok"),
        ("", TITLE, "ok"),
        ("", "快讯", "empty"),
        ("<p><img src=a></p>", "", "no_text"),
        ("2024?5?18?,????????????8???", "", "undecodable"),
        ("大桥\ufffd\ufffd\ufffd", "", "undecodable"),
        (LOGIN_WALL, TITLE, "boilerplate"),
        (LOGIN_WALL, "", "boilerplate"),
        ("抱歉，您访问的页面不存在。请返回首页。", "页面不存在", "boilerplate"),
        ("<html><title>清溪人自己的新闻生活社区</title><div id=app></div>", "", "no_text"),
        ("404 Not Found\nnginx", "", "boilerplate"),
        ("Please enable JavaScript and cookies in your browser.", "Ferry returns", "boilerplate"),
        ("扫码下载客户端，好礼等你拿！点击链接注册会员。", TITLE, "boilerplate"),
        ("阅读原文", TITLE, "boilerplate"),
        ("金价转涨", "", "ok"),
        ("大桥通车", TITLE, "ok"),
        ("过河更快了。", TITLE, "ok"),
        ("限速60", TITLE, "ok"),
        ("清溪银行：网站登录异常，请稍后重试。", "", "ok"),
        ("清溪银行网站访问异常。客户端也无法登录。", "", "ok"),
        ("警方表示，你收到的登录链接可能有假。请勿点击。", "", "ok"),
        ("你的登录密码安全吗？请勿点击陌生链接。", "登录密码怎样才安全", "ok"),
    ],
)
def test_statuses(body, title, status):
    found = prints(Article(body, title))
    assert found.statuses == [status]
    assert bool(len(found.sketches.values)) is (status == "ok")


def test_no_articles():
    assert prints().statuses == []


def test_a_body_ruled_junk_is_boilerplate_in_any_form():
    forms = [Article("大桥通车，过河只需8分钟。"), Article("<p>大橋通車 過河只需８分鐘</p>", TITLE), Article(FLASH)]
    digests = prints(*forms).digests.tolist()
    found = prints(*forms, junk={digests[0], 2**64 - 1})
    assert found.statuses == [Status.BOILERPLATE, Status.BOILERPLATE, Status.OK]
    assert found.digests.tolist() == digests


@pytest.mark.parametrize("size", [3, 20, 100, 2000])
def test_the_sample_and_its_top_up_against_plain_python(size):
    chance = random.Random(size)
    text = "".join(chance.choices("山水河桥路城村田林风雨云", k=size))
    hashes = set()
    for start in range(max(size - 4, 1)):
        value = 0
        for character in text[start : start + 5]:
            value = (value ^ value >> 29 ^ ord(character)) * int(MULTIPLIER) % 2**64
        hashes.add(value)
    sampled = sorted(value >> 30 for value in hashes if value < 2**61)
    top_ups = sorted(KEY_LIMIT + (value >> 34) for value in hashes if value >= 2**61)
    keys = prints(Article(text)).sketches.values.tolist()
    assert keys == sorted(set(keys))
    assert [key for key in keys if key < SURE_KEYS] == sampled + top_ups[: max(FEWEST_KEYS - len(sampled), 0)]


@pytest.mark.parametrize(
    "short", [Article("", TITLE), Article("两岸往来更方便了。", f"{TITLE}_清溪网"), Article(TITLE)]
)
def test_a_teaser_meets_its_full_text(short):
    a, b = sure_keys(Article(TEXT, TITLE), short)
    assert a & b


def test_other_reports_under_a_generic_title_do_not_meet():
    keys = sure_keys(*(Article("\n".join(story), "今日要闻") for story in (BRIDGE, LIBRARY, ORCHARD, FERRY)))
    assert sum(map(len, keys)) == len(set().union(*keys))


@pytest.mark.parametrize("ending", ["", "\n临江供电所"])
@pytest.mark.parametrize(
    "repost",
    [
        "{}",
        "{}\n（来源：清溪晚报）",
        "{}（转自清溪晚报2024年第3期）",
        "{}\n来源：清溪晚报\n责任编辑：林一",
        "{}\n本文转载自清溪晚报。版权归原作者所有。",
        "来源：清溪晚报\n{}",
        "来源：清溪晚报\n{}\n责任编辑：林一",
    ],
)
def test_a_repost_has_a_key_that_only_its_notice_has(repost, ending):
    wording = (
        "因线路检修，{}村将于5月{}日停电一天。请各位居民提前做好准备，给大家带来不便，敬请谅解。遇雨顺延。" + ending
    )
    notices = [wording.format(a + b, day) for a in "东西南北上下" for b in "山河林田" for day in range(1, 30)]
    *originals, copy = sure_keys(*(Article(text, "停电通知") for text in (*notices, repost.format(notices[400]))))
    holders = Counter(key for keys in originals for key in keys)
    assert min(holders[key] for key in copy & originals[400]) == 1


def test_a_long_copy_is_met_whatever_words_are_swapped():
    text = "\n".join([*BRIDGE, *LIBRARY, *ORCHARD])
    spun = re.sub("[^\\W\\d]{2}", "某某某", text)
    a, b = sure_keys(Article(text), Article(f"导语，略。\n{spun}"))
    assert a & b


def test_a_short_copy_is_met_by_its_punctuation_and_a_term():
    text = "青川河大桥开通，车辆往来，两岸居民高兴。渡口保留，改成航运博物馆，展出木船、缆绳、罗盘。门票免费。"
    spun = text.replace("开通", "启用").replace("高兴", "欢喜").replace("免费", "不收钱")
    other = "果园丰收，客商上门，村里农户忙碌。苹果装箱，运往外地市场，还有梨子、核桃、山楂。价钱不错。"
    a, b, c = sure_keys(Article(text), Article(spun), Article(other))
    assert a & b
    assert not a & c
