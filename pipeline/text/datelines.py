"""What a publisher puts before and after a report: its headline again, a dateline, a credit. All go by shape."""

import re

from pipeline.text.titles import is_specific

_NAME = r"[^\s\d，。,:：；;！？【】()（）据]"
_OUTLET = rf"(?:{_NAME}{{1,12}}?(?:(?<![电官])网|[社报]|[电视总]台|新闻|财经|快讯)》?)"
_DAY = r"(?:\d{1,2}月)?\d{1,2}日"
_GAP = r"(?=[\s，,:：(（【|丨])"
_BYLINE = r"[(（【\[][^\d()（）【】\[\]。]{2,40}[)）】\]]"
_DATELINE = re.compile(
    rf"""\s*+(?:
        (?=[^\d，。]{{0,24}}+(?P<day>{_DAY})[电讯消专报])
        (?: {_NAME}{{0,24}}+{_DAY}(?:专?电|讯){_GAP}
          | {_OUTLET}{_NAME}{{0,12}}+{_DAY}(?:专?电(?![力话网视影子商池量价动信器站])|讯|消息{_GAP})
          | {_DAY}消息{_GAP} )
      | (?=[^讯消电，。]{{2,14}}+[讯消电])
        (?:{_OUTLET}(?:快?讯|消息)|{_NAME}{{2,6}}(?:娱乐|科技|体育)讯|本报{_NAME}{{0,6}}电){_GAP}
      | (?=[A-Z]{{3}})(?P<place>[A-Z][A-Z ./'-]{{2,30}})(?:,\ [A-Z][a-z.]{{1,12}}(?=[, ]))?
        (?:,\ (?P<date>[A-Z][a-z.]{{2,8}}\ \d\d?))?
        \ \((?:[A-Z][a-z][A-Za-z ]{{1,20}}\)\ [-–—]++|[A-Z]{{2,4}}\)\ (?:--|[–—]))
      | (?=[【(（][^\d】)）。]{{0,20}}(?:记者|报道|来源|文/))(?={_BYLINE})
    )\s*+(?:{_BYLINE})?[\s，,:：|丨]*+""",
    re.X,
)
_BRACKETED = re.compile(r"\s*+【([^【】\n]{2,200})】\s*+")
_NO_HEADLINE = re.compile(r"记者|来源|转载|(?:消息|讯|报道|专稿|客户端)$")
_FORMER_TITLE = re.compile(r"\s*+[(（]?原标题[:：]([^\n。]{2,80}+)\n\s*+")
# Neither the part of a series, nor the place or office that signs a notice: it may be all that tells two apart.
_FACT_ENDINGS = "上中下一二三四五集篇期区县市镇村所局院校司行队"
_CREDITS = re.compile(rf"(?<=[。！？”])(?: *+[(（【][^\d()（）【】，。]{{1,24}}(?<![{_FACT_ENDINGS}])[)）】])++$")
_CREDIT_REACH = 60


def report_in(body: str, title: str, *, is_dated: bool) -> tuple[str, str]:
    """The report itself and its title. A body that is nothing but such parts is left whole."""
    start, kept = 0, ""
    if bracketed := _BRACKETED.match(body):
        inside = bracketed[1]
        if not title and is_specific(inside) and not _NO_HEADLINE.search(inside):
            title = inside
        if inside == title or "".join(inside.split()) in "".join(title.split()):
            start = bracketed.end()
    elif title and body.startswith(title) and body[len(title) : len(title) + 1] in "\r\n":
        start = len(title)
    if "原" in body[start : start + 5] and (former := _FORMER_TITLE.match(body, start)):
        start, title = former.end(), title or former[1].strip()
    if dateline := _DATELINE.match(body, start):
        # The place may be all that says which "the city" is, and with no date, the day tells two bulletins apart.
        day = None if is_dated else dateline["day"] or dateline["date"]
        start, kept = dateline.end(), " ".join(filter(None, (dateline["place"], day)))
    end = len(body)
    if body[-1:] in ")）】" and (credit := _CREDITS.search(body, max(start, end - _CREDIT_REACH))):
        end = credit.start()
    report = body[start:end]
    if not report or report.isspace():
        return body, title
    return f"{kept} {report}" if kept else report.lstrip() if start else report, title
