"""A few hundred pairs of the sorts that crawlers store, made by program from the project's own texts."""

import random
from collections.abc import Iterator
from itertools import combinations, pairwise, product

from tests import stories as s
from tests.judge.kinds import article, spun, with_typos

STORIES = {
    s.BRIDGE_TITLE: s.BRIDGE,
    s.LIBRARY_TITLE: s.LIBRARY,
    s.ORCHARD_TITLE: s.ORCHARD,
    s.SEAWALL_TITLE: s.SEAWALL,
    s.FERRY_TITLE: s.FERRY,
}
PLACES = ["北京", "北海", "河南", "河北", "汝南", "清溪", "石岬"]
FIRMS = ["Norbrook Mills", "Calder Glass", "Ashdown Paper", "Calder Steel", "Pennick Bank"]
MINUTE = 1 / 1440


def companies(count):
    """Names of which some differ by a single character."""
    trades = ["科技", "食品", "电气", "药业", "环保", "物流", "传媒", "建材", "纺织", "机械"]
    names = [
        a + b + trade
        for a in "恒蓝瑞泰鼎晟凯沐嘉骏宏锦博源昊"
        for b in "岳湾川禾辰森澜峰杉帆星海安达"
        for trade in trades
    ]
    return random.Random(0).sample(names, count)


def notices(count, title="{}拟购买理财产品"):
    """In one wording, a few minutes apart. Many name the same sum."""
    return [
        article(s.notice(name, 1000 * (1 + at % 4)), title.format(name), at * 3 * MINUTE)
        for at, name in enumerate(companies(count))
    ]


def framed(title, story):
    return article([s.HEADER, s.PLAIN_FOOTER, story, s.FOOTER, *s.ORCHARD], title)


def with_credit(original, days=0.1):
    return article(original.content + "本文由清溪晚报供稿", original.title, days)._replace(site="other.example")


def copies() -> Iterator[tuple]:
    """A sort, and two articles that a feed should show once."""
    for title, parts in STORIES.items():
        story = article(parts, title)
        for days in (0.01, 0.4, 3):
            yield "credited", story, with_credit(story, days)
            yield "reordered", story, article(parts[::-1], title, days)
            yield "furnished", article([s.HEADER, *parts], title), article([*parts, s.FOOTER], title, days)
            yield "teaser", story, article(story.content[: len(story.content) // 3] + "…", title, days / 4)
            yield "untitled", story, article([*parts, "（完）"], "", days)
            if not title.isascii():
                yield "typos", story, article(with_typos(story.content, 0.04, seed=days), title, days)
                yield "spun", story, article(spun(story.content), spun(title), days)
        yield "headline", story, article("", title, 0.02)
    for title, brief in s.BRIEFS.items():
        yield "flash", article(brief, title), article(f"【{title}】{brief}", "", 2 * MINUTE)
        yield "flash", article(brief, title), article(f"据了解，{brief}", title, 0.1)
    for title in ("{}拟购买理财产品", "关于购买理财产品的公告", ""):
        for notice in notices(8, title):
            yield "notice", notice, with_credit(notice)


def look_alikes() -> Iterator[tuple]:
    """A sort, and two articles of which neither may hide the other."""
    for title in ("{}拟购买理财产品", "关于购买理财产品的公告", ""):
        for a, b in pairwise(sorted(notices(120, title), key=lambda notice: notice.content)[:25]):
            yield "another company", a, b
    for names in pairwise(sorted(companies(400))[:12]):
        opened = (article([f"{name}股份有限公司公告称，", *s.SEAWALL, *s.LIBRARY], "项目进展公告") for name in names)
        signed = (article([*s.BRIDGE, *s.SEAWALL, f"{name}董事会"], f"{name}：工程完工公告") for name in names)
        yield "named once", *opened
        yield "named at the end", *signed
    for a, b in combinations(s.BRIEFS.items(), 2):
        yield "framed", framed(*a), framed(*b)
        yield "wall", article(s.LOGIN_WALL, a[0]), article(s.LOGIN_WALL, b[0], 0.1)
    for places, title in product(combinations(PLACES, 2), ("{}发布暴雨橙色预警", "")):
        yield "another place", *(article(s.warning(place, "暴雨"), title.format(place)) for place in places)
    for at, estates in enumerate(combinations(["梧桐苑", "翠竹园", "翠柳园", "金桂花园"], 2)):
        yield "another estate", *(article(s.outage(name, 8), "停电通知", at * n / 9) for n, name in enumerate(estates))
        yield "another date", *(article(s.outage(estates[0], 8 + n), "停电通知", at * n / 9) for n in (0, 1))
    for firms in combinations(FIRMS, 2):
        yield "english firm", *(article(s.dividend(firm, 12), f"{firm} sets dividend".upper()) for firm in firms)
        yield "english firm", *(article(s.prime_rate(firm, "raised", 7.5), f"{firm} raises prime") for firm in firms)
    for day, firm in enumerate(FIRMS):
        moves = enumerate(("raised", "cut"))
        yield "opposite", *(article(s.prime_rate(firm, how, 7.5), f"{firm} {how} prime", day * n) for n, how in moves)
        yield "another day", *(article(s.bulletin(4 + n, 820, day, 0), "本市流感通报", n) for n in (0, 1))
        yield "recurring", *(article("清溪农产品指数涨1%。", "", n * (day + 1)) for n in (0, 1))
        yield "episode", *(article(s.LIBRARY, f"纪录片《粮仓》第{day + n}集", n) for n in (1, 2))
    for title, brief in s.BRIEFS.items():
        others = [other for other in s.BRIEFS.values() if other != brief][:3]
        yield "digest", article(brief, title), article([brief, *others], "今日本地要闻汇总", 0.2)
