"""The text that a reader sees in some HTML and, if that is a whole page, only its article."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pipeline.text.outline import likely_articles

Page = tuple[str, str]  # The text, and the page's title.

UNSEEN = [
    "script",
    "style",
    "noscript",
    "template",
    "title",
    "svg",
    "iframe",
    "select",
    "textarea",
    "button",
    "rt",
    "rp",
]
MAY_BE_HIDDEN = ":is([hidden],[style*=none i],[style*=hidden i],[style*=font-size i])"
MANY_LINKS = 30  # A fragment with more is a page that has lost its head.
LINK_START, LINK_END = "\x01", "\x02"  # Put around each link before parsing, so that a line that is a link can be told.
LONGEST_HEADER = 200  # Characters of path, headline, date and byline above a page's first sentence.
FURNITURE_SHARE = 1 / 3  # Of the text, at most. The article's own wrapper may be called has-sidebar.
# The parser's time grows with the square of the elements left open, and of one element's attributes.
MOST_UNCLOSED, MOST_TAGS, MOST_UNCHECKED_SIZE = 3000, 50_000, 50_000

_WHOLE_PAGE = re.compile(r"<(?:html|head|body|!doctype)[\s>]", re.I | re.A)
_TITLE = re.compile(r"<title[^<>]*+>([^<]*+)", re.I | re.A)
_BLOCK_TAG = re.compile(
    r"<(?=/?(?:p|br|div|li|[uod]l|d[td]|t[rdh]|table|h[1-6r]|pre|blockquote|section|article|header|footer|fig|center)"
    r"(?:ure|caption)?[\s/>])",
    re.I | re.A,
)
_BARE_BLOCK_TAG = re.compile(r"<(?:/?p|br ?/?)>")
_BARE_TAG = re.compile(r"</?(?:p|br ?/?|strong|b|em|i|span)>")
_ONLY_BARE_TAGS = re.compile(rf"(?:[^<]*+{_BARE_TAG.pattern})*+[^<]*+")
_UNSEEN_TAG = re.compile(f"<({'|'.join(UNSEEN)})", re.I | re.A)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|(font-size\s*:\s*0(?![.\d]))", re.I)
_BOX_NAMES = re.compile(r"""\s(?:class|id)=["']?([^"'>]*+)""")
_FURNITURE = re.compile(
    r"^nav|^aside|comment|footer|copyright|side-?bar|related|recommend|breadcrumb|cookie|consent|share|disclaimer|login"
)
_SENTENCE = re.compile(r"[。，！？；]|[.,!?](?: |$)")
_HEADLINE = re.compile(r"<h1[\s>].{0,500}?</h1>", re.I | re.S)
_PATH_DATE_OR_BYLINE = re.compile(
    r"""(?:位置|来源|作者|记者|编辑|发布时间|字号|浏览|阅读|点击)(?:次数|量)?[:：\s] | ^(?:首页|Home\b|By\ [A-Z]|文/)
      | \s[>»›]\s\D
      | ^(?:(?:时间|日期|Published|Updated|Posted)\W*)?
        (?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|[A-Z][a-z.]{2,8}\ \d\d?\ \d{4}|\d\d?\ [A-Z][a-z]{2,8}\ \d{4})
        (?:\s*\d\d?:\d\d[^\d]*+(?:\d\d\D*+)?)?$""",
    re.X,
)
_LINKED = re.compile(f"{LINK_START}[^{LINK_START}{LINK_END}]*+{LINK_END}")
_SWOLLEN_TAG = re.compile(r"<([a-zA-Z][^\s<>]*+)(?:\s++[^\s<>]++){1000}[^<>]*+")
_SOME_TAGS = re.compile(r"(?=.)[^<]*+(?:<[^<]*+){0,300}", re.S)


def read_html(markup: str) -> Page:
    if _ONLY_BARE_TAGS.fullmatch(markup):  # As most fragments are. Setting up a parser takes longer than reading one.
        return "\n".join(_split(_BARE_TAG.sub("", _BARE_BLOCK_TAG.sub("\n", markup)))), ""
    if not _WHOLE_PAGE.search(markup, 0, 4000) and markup.count("</a>") <= MANY_LINKS:
        return "\n".join(_lines(markup)), ""
    article = _article_in(markup).replace("<a ", f"{LINK_START}<a ").replace("</a>", f"</a>{LINK_END}")
    lines = [line for line in _lines(article, of_page=True) if not _is_link(line)]
    lines = list(_split("\n".join(lines).replace(LINK_START, "").replace(LINK_END, "")))
    title = " ".join(html.unescape(found[1]).split()) if (found := _TITLE.search(markup)) else ""
    first = next((place for place, line in enumerate(lines) if _SENTENCE.search(line)), 0)
    if 0 < sum(map(len, lines[:first])) < min(LONGEST_HEADER, sum(map(len, lines[first:]))):
        heading = _HEADLINE.search(article)
        headlines = _lines(heading[0].replace(LINK_START, "").replace(LINK_END, "")) if heading else []
        lines[:first] = [line for line in lines[:first] if line not in headlines and not _is_header(line, title)]
    return "\n".join(lines), title


def _is_header(line: str, title: str) -> bool:
    """Anything else above the first sentence, such as a list or a table, may be all that tells two notices apart."""
    return title.startswith(" ".join(line.split())) or bool(_PATH_DATE_OR_BYLINE.search(line))


def _article_in(page: str) -> str:
    for around in likely_articles(page):
        tags = ((page[start + 1 : start + 300].partition(">")[0], share) for start, _, share in around[:-1])
        if not any(share < _furniture_share(_names_in(tag)) for tag, share in tags):
            break
    start, end, _ = around[0]
    return page[start:end]


@lru_cache(4096)  # A site's pages have the same few names.
def _furniture_share(names: str) -> float:
    """The share of the text below which a box with this tag, class and id is furniture."""
    if not (name := _FURNITURE.search(names.lower())):
        return 0
    is_discussion = name[0] == "comment" and not re.search(r"\b(?:has|with|no|open|post)\b", names)
    return 1 if is_discussion else FURNITURE_SHARE


@lru_cache(4096)
def _names_in(tag: str) -> str:
    return " ".join([tag[:5], *_BOX_NAMES.findall(tag)])


def _is_link(line: str) -> bool:
    """Whether it is a menu or another story's headline, with at most a label or a date beside it."""
    if LINK_END not in line or "。" in (plain := _LINKED.sub("", line)):
        return False
    return (line.endswith(LINK_END) and not _SENTENCE.search(plain)) or 3 * len(plain) < len(line)


def _lines(markup: str, *, of_page: bool = False) -> list[str]:
    lines: list[str] = []
    if "<![CDATA[" in markup:  # Feeds wrap their text in it, and HTML would take it for a comment.
        markup = markup.replace("<![CDATA[", "").replace("]]>", "")
    for piece in _pieces(markup):
        if body := LexborHTMLParser(_BLOCK_TAG.sub("\n<", piece), scripting=True).body:
            body.strip_tags(sorted(set(map(str.lower, _UNSEEN_TAG.findall(piece)))))
            if "=" in piece or "hidden" in piece:
                _drop_hidden(body)
            if of_page:
                _drop_furniture(body)
            lines += _split(body.text())
    return lines


def _split(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.split("\n")))


def _pieces(markup: str) -> list[str]:
    """The markup whole or, if that would hold up the parser, in pieces."""
    if len(markup) > MOST_UNCHECKED_SIZE:
        markup = _SWOLLEN_TAG.sub(r"<\1", markup)
    tags = markup.count("<") if len(markup) > MOST_UNCLOSED else 0
    is_deep = tags > MOST_TAGS or (tags > MOST_UNCLOSED and tags - 2 * markup.count("</") > MOST_UNCLOSED)
    return _SOME_TAGS.findall(markup) if is_deep else [markup]


def _drop_hidden(body: LexborNode) -> None:
    """Spares an element that holds the story: some sites hide it until a script has run."""
    hidden = list(filter(_is_hidden, body.css(MAY_BE_HIDDEN)))
    size = _size(body) if hidden else 0
    for node in reversed(hidden):
        if (own := _size(node)) < size and not (3 * own > size and node.css_first("p,br,section")):  # Or is one.
            node.decompose(recursive=False)


def _is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    style = _HIDING_STYLE.search(attributes.get("style") or "")
    if style and style[1]:  # Layouts set a size of 0 around children that set their own.
        return not any(child.is_element_node for child in node.iter())
    return bool(style) or "hidden" in attributes


def _drop_furniture(body: LexborNode) -> None:
    boxes = body.css("div,section,ul,ol,nav,aside,footer")
    shares = (_furniture_share(f"{node.tag} {node.attrs.get('class') or ''} {node.id or ''}"[:300]) for node in boxes)
    named = [(node, share) for node, share in zip(boxes, shares, strict=True) if share]
    size = max(_size(body), 1) if named else 1
    for node in [node for node, share in named if _size(node) < share * size]:
        node.decompose(recursive=False)


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))
