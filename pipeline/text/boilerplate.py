"""Bodies that are no article: a wall, an error page, an advert, a stub. One sign of news outweighs any of these."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel, signed
from pipeline.model import Article
from pipeline.text.clean import clean
from pipeline.text.tokens import FIGURE, WORD, sizes, tokenize

LONGEST_STUB, LONGEST_ERROR, LONGEST_WALL = 12, 30, 400  # In syllables.
LEAST_ADDRESSED = 0.75  # Of a wall, in sentences that speak to the reader or of the page.
PAGE_WORDS = """
    页面 网页 首页 网站 浏览 访问 验证 登录 注册 会员 订阅 付费 点击 扫码 二维码 下载 客户端 全文 加载 刷新 隐私 版权
    授权 声明 删除 不存在 链接 抱歉 违规 查看 重试 转载 icp 404 403 502 503 cookie cookies javascript browser privacy
    subscribe subscriber subscribers subscription sign log login account page found access denied forbidden error
    rights reading verify human articles checking connection
"""
CUE_PLACES = 65521

_OF_THE_PAGE = re.compile(
    "|".join(rf"(?<![a-z\d]){word}(?![a-z\d])" if word.isascii() else word for word in PAGE_WORDS.split())
)
_READER = re.compile(r"[您你]|\byour?\b")
_TO_THE_READER = re.compile(
    rf"{_READER.pattern}|(?<![申邀聘提宴报])请(?!求|[^,。]{{0,4}}(?:用户|市民|旅客|考生|客户|投资者))|抱歉|本[文站网页]"
    r"|[该此这](?:篇|内容|文章|页|视频)|\b(?:please|sorry|this (?:article|story|page|content|site|website|video))\b"
)
_ERROR = re.compile(
    r"^\W*(?:error\W*)?(?:40[34]|50[23]) *(?:not found|forbidden|bad gateway|service|页面|错误)"
    r"|^\W*(?:页面不存在|page not found)"
)
_BROWSER_CHECK = re.compile(
    r"(?:^|[.!?。\n] *)(?:checking (?:if the site connection|your browser)|verify(?:ing)? you are (?:a )?human"
    r"|正在(?:检查|检测|验证)(?:您的浏览器|站点连接))"
)
_POINTER = re.compile(
    r"\W*(?:(?:具体|详细)?(?:内容|详情|全文|正文)?请?(?:详?见|查看|下载)(?:附件|下图|原文)"
    r"|(?:please )?see (?:the )?attach\w+(?: \w+)?)\W*"
)
_NEWS = re.compile(
    r"\d[日时]|[昨今近前当][日天晚晨]|记者|表示(?!您)|回应|宣布|公告|通报|报道|指出|(?<![名昵])称|\b(?:said|says|told|announced)\b"
)
_SENTENCE = re.compile(r"(?:[^。!?\n.]|\.(?=\w))+")
_SENTENCE_END = re.compile(r"[。!?]\W*$|(?<!\.)\.\s*$")


def boilerplate_rows(articles: Sequence[Article], cleaned: Ragged, tokens: Ragged) -> Iterator[int]:
    """The places of such bodies among some extracted articles. Only the few suspects are read one by one."""
    lengths = sizes(tokens)
    is_stub, is_cued = (lengths > 0) & (lengths <= LONGEST_STUB), _cue_counts(*tokens, _cue_table()) > 1
    doubtful = []
    for row in np.flatnonzero(is_stub | (is_cued & (lengths <= LONGEST_WALL))).tolist():
        text = str(cleaned.row(row).data, "utf-32-le")
        if lengths[row] <= LONGEST_ERROR and (_ERROR.search(text) or _POINTER.fullmatch(text)):
            yield row
        elif not _NEWS.search(text):
            if _BROWSER_CHECK.search(text):
                yield row
            elif (is_wall := _is_wall(text)) or (is_stub[row] and not _SENTENCE_END.search(text)):
                doubtful.append((row, is_wall))
    # A wall may have its own title, such as "Page not found", and that does not make it a report.
    topics = [_OF_THE_PAGE.sub(" ", title) for title in clean([articles[row].title for row, _ in doubtful]).strings()]
    titles = tokenize(Ragged.from_strings(topics))
    for place, (row, is_wall) in enumerate(doubtful):
        title, body = titles.row(place).tolist(), tokens.row(row).tolist()
        is_label = len(title) > len(body) and max(body) < FIGURE
        if (is_wall or is_label) and not _is_about(title, body):
            yield row


def _is_wall(text: str) -> bool:
    sentences = [sentence for sentence in _SENTENCE.findall(text) if not sentence.isspace()]
    # One sentence may be a flash about a site that is down.
    if not _TO_THE_READER.search(text) or (len(sentences) < 2 and not _READER.search(text)):
        return False
    addressed = sum(len(one) for one in sentences if _TO_THE_READER.search(one) or _OF_THE_PAGE.search(one))
    return addressed >= LEAST_ADDRESSED * sum(map(len, sentences)) and len(set(_OF_THE_PAGE.findall(text))) > 1


def _is_about(title: list[int], body: list[int]) -> bool:
    shared = set(pairwise(title)) & set(pairwise(body))
    return len(shared) >= (1 if len(body) <= LONGEST_STUB else 2) or set(body) <= set(title)


@cache
def _cue_table() -> Array:
    return _cue_places(*tokenize(clean(PAGE_WORDS.split())))


@kernel
def _cue_places(tokens: Array, offsets: Array) -> Array:
    """Ragged tokens in; out, a flag at the `_place` of each row's end."""
    table = np.zeros(CUE_PLACES, np.uint8)
    for end in offsets[1:]:
        table[_place(tokens[end - 2], tokens[end - 1])] = 1
    return table


@kernel
def _cue_counts(tokens: Array, offsets: Array, table: Array) -> Array:
    """Ragged tokens in; out, at least as many for each short text as it has `PAGE_WORDS`."""
    counts = np.zeros(len(offsets) - 1, np.int64)
    for row in range(len(counts)):
        if offsets[row + 1] - offsets[row] <= LONGEST_WALL:
            previous = 0
            for token in tokens[offsets[row] : offsets[row + 1]]:
                counts[row] += table[_place(previous, token)]
                previous = signed(token)
    return counts


@inline
def _place(previous: int, token: int) -> np.uint64:
    """By two syllables, or by one word."""
    return np.uint64(signed(previous) * 40_503 * (token < WORD) + signed(token)) % np.uint64(CUE_PLACES)
