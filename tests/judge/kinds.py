"""Pairs of each kind that the verdict must get right: a name, two articles, and the kind of link, if any."""

import random
import re
from datetime import datetime, timedelta

from opencc import OpenCC

from pipeline.model import Article
from tests import stories as s

NOON = datetime(2024, 5, 18, 12)


def article(content, title="", days=0.0):
    return Article(content if isinstance(content, str) else "\n".join(content), title, NOON + timedelta(days))


def with_typos(text, share, seed=0):
    chance = random.Random(seed)
    return "".join(chance.choice("的了在是有和不这") if c.isalpha() and chance.random() < share else c for c in text)


def spun(text):
    synonyms = dict(pair.split(":") for pair in s.SYNONYMS.split())
    return re.sub("|".join(synonyms), lambda word: synonyms[word[0]], text)


bridge, ferry = article(s.BRIDGE, s.BRIDGE_TITLE), article(s.FERRY, s.FERRY_TITLE)
library, orchard = article(s.LIBRARY, s.LIBRARY_TITLE), article(s.ORCHARD, s.ORCHARD_TITLE)
seawall = article(s.SEAWALL, s.SEAWALL_TITLE)
digest = article([*s.LIBRARY, *s.BRIDGE, *s.ORCHARD], "一周要闻回顾", 0.4)
traditional = OpenCC("s2tw").convert
html = "".join(f'<p style="margin:0">&nbsp;{part[:3]}<b>{part[3:9]}</b>{part[9:]}</p>' for part in s.BRIDGE)
follow_up = [
    "通车仅一周，青川河新大桥就迎来了第一次考验：周五傍晚一辆满载砂石的货车在引桥上爆胎侧翻，车流排起长龙。",
    "交警调来两台吊车清理现场，直到深夜才恢复秩序，所幸司机只受了轻伤。有关部门正在研究是否禁止重型车辆在高峰时段上桥。",
    "附近居民则抱怨匝道口缺少指示牌，外地司机常常临时变道，希望尽快加装护栏和测速设备。",
    *s.BRIDGE[1:3],
]

LINKED = [
    ("retitled", bridge, article(s.BRIDGE, "过河只要8分钟！两岸居民告别渡船", 0.1), "exact"),
    ("retitled as bait", bridge, article(s.BRIDGE, "等了这么久，终于等到这一天", 0.1), "exact"),
    ("traditional", bridge, article(traditional(bridge.content), traditional(s.BRIDGE_TITLE)), "exact"),
    ("html", bridge, article(f"<style>p{{color:red}}</style>{html}<script>track(1)</script>", s.BRIDGE_TITLE), "exact"),
    (
        "furniture",
        article([s.HEADER, *s.BRIDGE], s.BRIDGE_TITLE),
        article([*s.BRIDGE, s.FOOTER], s.BRIDGE_TITLE),
        "near",
    ),
    (
        "script debris",
        bridge,
        article([*s.BRIDGE, "var ad = {id: 7};\npage.sections[0].appendChild(ad);\n" * 30], s.BRIDGE_TITLE),
        "near",
    ),
    ("typos", bridge, article(with_typos(bridge.content, 0.08), s.BRIDGE_TITLE, 0.1), "near"),
    ("reordered", bridge, article(s.BRIDGE[::-1], s.BRIDGE_TITLE, 0.1), "near"),
    (
        "flash",
        article(s.FLASH, s.FLASH_TITLE),
        article("快讯：" + s.FLASH + "（完）", s.FLASH_TITLE),
        "near",
    ),
    ("corrected figure", bridge, article(bridge.content.replace("1260", "1280"), s.BRIDGE_TITLE, 0.2), "near"),
    (
        "figure spelt out",
        bridge,
        article(bridge.content.replace("六条", "6条").replace("40", "四十"), s.BRIDGE_TITLE),
        "near",
    ),
    ("months later", bridge, article([*s.BRIDGE, "（来源：清溪晚报）"], s.BRIDGE_TITLE, 200), "near"),
    ("months later, retitled", bridge, article([s.HEADER, *s.BRIDGE], "告别渡船，两岸居民过河只要8分钟", 200), "near"),
    ("opening", article(s.BRIDGE[:2], s.BRIDGE_TITLE, 0.1), bridge, "truncated"),
    ("middle", article(s.BRIDGE[2:4], "大桥施工为江豚让路", 0.1), bridge, "excerpt"),
    ("digest item", library, digest, "excerpt"),
    ("bare headline", article("", s.BRIDGE_TITLE, 0.02), bridge, "truncated"),
    ("spun", seawall, article(spun(seawall.content), spun(s.SEAWALL_TITLE), 0.5), "near"),
    (
        "a tail of one word",
        article([*s.BRIDGE, "分享" * 400], s.BRIDGE_TITLE),
        article([*s.BRIDGE, "（完）", "分享" * 300], s.BRIDGE_TITLE),
        "near",
    ),
    (
        "english",
        ferry,
        article([*s.FERRY, "Reporting by the harbour desk."], "Islanders get a quieter ferry crossing"),
        "near",
    ),
    ("english correction", ferry, article(ferry.content.replace("300", "350"), s.FERRY_TITLE, 0.1), "near"),
    ("english excerpt", article(s.FERRY[:2], s.FERRY_TITLE), ferry, "truncated"),
    (
        "russian",
        article(s.RUSSIAN, "Оранжерея в парке"),
        article(s.RUSSIAN.upper() + " Вход свободный.", "Новая оранжерея"),
        "near",
    ),
]

APART = [
    (
        "another day",
        article(s.bulletin(4, 820, 31, 12), "本市流感通报"),
        article(s.bulletin(5, 790, 27, 15), "本市流感通报", 1),
    ),
    (
        "a quiet day",
        article(s.bulletin(4, 820, 0, 0), "本市流感通报"),
        article(s.bulletin(5, 790, 0, 0), "本市流感通报", 1),
    ),
    (
        "another company",
        article(s.notice("恒岳科技", 5000), "恒岳科技拟购买理财产品"),
        article(s.notice("蓝湾食品", 8000), "蓝湾食品拟购买理财产品"),
    ),
    (
        "the same sum",
        article(s.notice("恒岳科技", 5000), "恒岳科技拟购买理财产品"),
        article(s.notice("蓝湾科技", 5000), "蓝湾科技拟购买理财产品"),
    ),
    (
        "english company",
        article(s.dividend("Norbrook Mills", 12), "Norbrook sets dividend"),
        article(s.dividend("Calder Glass", 15), "Calder sets dividend"),
    ),
    (
        "long footer",
        article([s.LIBRARY[0], s.FOOTER], s.LIBRARY_TITLE),
        article([s.ORCHARD[0], s.FOOTER], s.ORCHARD_TITLE),
    ),
    (
        "plain footer",
        article([s.LIBRARY[0], s.PLAIN_FOOTER], s.LIBRARY_TITLE),
        article([s.ORCHARD[0], s.PLAIN_FOOTER], s.ORCHARD_TITLE),
    ),
    ("follow-up", bridge, article(follow_up, "货车侧翻致青川河新大桥拥堵", 7)),
    (
        "another flash",
        article(s.FLASH, s.FLASH_TITLE),
        article(*(text.replace("东湖", "西山") for text in (s.FLASH, s.FLASH_TITLE))),
    ),
    (
        "one title, two companies",
        *(article(s.notice(name, 5000), "关于购买理财产品的公告") for name in ("恒岳科技", "蓝湾食品")),
    ),
    (
        "one-line stories",
        *(
            article([line, s.PLAIN_FOOTER, "版权所有，请勿转载。"], line[:8])
            for line in ("东湖隧道今天下午恢复双向通行。", "市图书馆下周一闭馆整理图书。")
        ),
    ),
    (
        "a form with many slots",
        article(s.warning("北京", "暴雨"), "北京发布暴雨橙色预警"),
        article(
            s.warning("上海", "大风").replace("上午", "傍晚").replace("橙色", "蓝色").replace("外出", "旅行"),
            "上海发布大风蓝色预警",
        ),
    ),
    ("digest siblings", library, orchard),
]

# Only their titles tell these apart.
APART_BY_TITLE = [
    ("login wall", article(s.LOGIN_WALL, s.BRIDGE_TITLE), article(s.LOGIN_WALL, s.LIBRARY_TITLE)),
    ("numbered walls", article(s.LOGIN_WALL, "本地新闻第1篇"), article(s.LOGIN_WALL, "本地新闻第2篇")),
    ("a wall that says so", article(s.LOGIN_WALL, "请先登录"), article(s.LOGIN_WALL, s.LIBRARY_TITLE)),
    ("an untitled wall", article(s.LOGIN_WALL), article(s.LOGIN_WALL, s.LIBRARY_TITLE)),
    ("error page", article(s.ERROR_PAGE, s.FERRY_TITLE), article(s.ERROR_PAGE, "Council approves new cycle lanes")),
    (
        "labelled titles",
        *(article("读懂这座城，从这里开始", f"图集：{title}") for title in (s.BRIDGE_TITLE, s.LIBRARY_TITLE)),
    ),
    (
        "a sister fund",
        *(
            article(
                f"Monthly payout {cents} cents, due March 31, for the Norbrook {name}income fund.",
                f"Norbrook {name}fund sets payout",
            )
            for cents, name in ((7, ""), (6, "Harbour "))
        ),
    ),
    (
        "a page that names the site",
        *(
            article("很遗憾，这篇报道已经撤下，请返回清溪新闻网首页。", f"{title}_清溪新闻网")
            for title in (s.BRIDGE_TITLE, s.FLASH_TITLE)
        ),
    ),
    (
        "a wall that names the site",
        *(
            article(
                "The Marlow Sound Courier is for subscribers only. Sign in to continue reading.",
                f"{title} | Marlow Sound Courier",
            )
            for title in ("Ferry fares to rise", "New cycle lanes open")
        ),
    ),
    ("only a footer", article(s.PLAIN_FOOTER, s.BRIDGE_TITLE), article(s.PLAIN_FOOTER, s.ORCHARD_TITLE)),
    ("a wall in a footer", article(s.FOOTER, s.ORCHARD_TITLE), article([*s.BRIDGE, s.FOOTER], s.BRIDGE_TITLE)),
]
