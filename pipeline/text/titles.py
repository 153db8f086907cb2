"""A title without its site's name and section, and whether it says enough to stand for an article."""

import re

FEWEST_SYLLABLES = 8  # Of a specific title. A word of a spaced script counts as two.
LONGEST_LABEL = 15

_SIGN = re.compile(r"[_|｜丨–—-]")
_SIGNS = re.compile(f"({_SIGN.pattern}+)")
_OUTLET = re.compile(
    r"(?:(?<![电联])网|[日晚晨时商早周快]报|[新要]闻|在线|频道|[晨周]刊|客户端|门户|官网|网站|资讯|财经|\.(?:com|cn|net|org)"
    r"|\b(?:News|Times|Post|Daily|Journal|Herald|Tribune|Online|Magazine|Blog))$"
)
_FACT = re.compile(
    r"(?<!\d)\d{1,3}(?!\d)|[，。？！：?!:]|第.{1,3}[集期章部篇]|^[(（]?[上中下][)）集篇]?$|\b(?:part|episode)\b", re.I
)
_PLACE_OR_OFFICE = re.compile(r"(?:(?<![社专])区|(?<![股楼车城都汇债])市|[省州县镇乡村局厅院校所]|街道|政府|委员会)$")
_SYLLABLES = "\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af"
_RUN = re.compile(rf"([{_SYLLABLES}]+)|[^\W\d_{_SYLLABLES}]+")


def headline(title: str, *, of_page: bool = False) -> str:
    """What follows a dash or a bar may be the one fact that tells two titles apart, so it goes only on evidence."""
    if not _SIGN.search(title):
        return title
    title = title.rstrip("_|")
    parts, are_labels = _SIGNS.split(title), title.count("|") > 1
    while len(parts) > 1:
        head, tail = "".join(parts[:-2]), parts[-1]
        sign, is_spaced = parts[-2], head[-1:].isspace()
        head, tail = head.rstrip(), tail.strip()
        if not (is_spaced or sign == "|" or not (head[-1:] + sign + tail[:1]).isascii()):  # As in F-16 or snake_case.
            break
        is_label = "_" in sign or of_page or (are_labels and sign == "|" and not is_spaced)
        if not (_is_outlet(head, tail) or (is_label and _is_section(head, sign, tail))):
            break
        title, parts, of_page, are_labels = head, parts[:-2], False, are_labels or is_label
    return title


def _is_outlet(head: str, tail: str) -> bool:
    return bool(_OUTLET.search(tail[-12:])) and _size(tail) < LONGEST_LABEL and _size(head) > 3


def _is_section(head: str, sign: str, tail: str) -> bool:
    is_lesser = (sign == "_" and is_specific(head)) or _size(tail) < min(_size(head), LONGEST_LABEL)
    return is_lesser and not _FACT.search(tail) and not _PLACE_OR_OFFICE.search(tail)


def is_specific(title: str) -> bool:
    return _size(title) >= FEWEST_SYLLABLES


def _size(text: str) -> int:
    runs = _RUN.findall(text)
    return len("".join(runs)) + 2 * runs.count("")
