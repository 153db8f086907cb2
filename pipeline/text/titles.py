"""A title without its site's name and section, and whether it says enough to stand for an article."""

import re

FEWEST_SYLLABLES = 8  # Of a specific title. A word of a spaced script counts as two.

_SIGN = re.compile(r"[_|｜丨–—-]")
_LAST_PART = re.compile(r"(.*[^\s_|｜丨–—-])(\s*+[_|｜丨–—-]++\s*+)([^_|｜丨–—-]{1,40})")
_OUTLET = re.compile(
    r"(?:(?<!电)网|[日晚晨时商早周快]报|[新要]闻|在线|频道|[晨周]刊|客户端|门户|官网|网站|资讯|财经|\.(?:com|cn|net|org)"
    r"|\b(?:News|Times|Post|Daily|Journal|Herald|Tribune|Online))$"
)
_FACT = re.compile(
    r"(?<!\d)\d{1,3}(?!\d)|[，。？！：?!:]|第.{1,3}[集期章部篇]|^[(（]?[上中下][)）集篇]?$|\b(?:part|episode)\b", re.I
)
_UNIT = re.compile(r"([\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af])|[^\W\d_\u3040-\u9fff]+")


def headline(title: str, *, of_page: bool = False) -> str:
    """What follows a dash or a bar may be the one fact that tells two titles apart, so it goes only on evidence."""
    if not _SIGN.search(title):
        return title
    title, are_labels = title.rstrip("_|"), title.count("|") > 1
    while (parts := _LAST_PART.fullmatch(title)) and _size(parts[3]) <= 14:
        head, sign, tail = parts.groups()
        is_apart = len(sign) > 1 or not (head[-1] + tail[0]).isascii()  # Unlike in F-16 or snake_case.
        is_label = "_" in sign or of_page or (are_labels and sign == "|")
        is_lesser = _size(tail) < _size(head) and not _FACT.search(tail)
        if not (is_apart or sign == "|") or not (
            (is_label and is_lesser) or (_OUTLET.search(tail) and _size(head) > 3)
        ):
            break
        title, of_page, are_labels = head, False, are_labels or is_label
    return title


def is_specific(title: str) -> bool:
    return _size(title) >= FEWEST_SYLLABLES


def _size(text: str) -> int:
    units = _UNIT.findall(text)
    return len(units) + units.count("")
