"""How much each token counts: little in site furniture, and nothing in a passage that the text repeats."""

import re
from functools import cache

import numpy as np

from pipeline.kernels.arrays import Array, Ragged
from pipeline.kernels.jit import inline, kernel, signed
from pipeline.text.clean import clean
from pipeline.text.tokens import tokenize

# The common vocabulary of credits, legal notices, calls to action, login walls and error pages. Each cue is two
# tokens. News uses these words too, so one cue means nothing: furniture is where they come close together.
CUES = """
    版权, 转载, 声明, 免责, 侵权, 授权, 稿件, 本网, 本站, 本文, 仅供, 自担, 摘编, 编辑, 责编, 校对, 监制, 策划, 出品,
    作者, 来源, 扫码, 维码, 户端, 下载, 订阅, 众号, 点击, 长按, 留言, 点赞, 爆料, 热线, 拨打, 客服, 链接, 一页,
    首页, 页面, 网页, 登录, 账号, 会员, 付费, 全文, 请先, 抱歉, 稍后, 刷新, 证码, 览器, 您访, 您的, 您所,
    跳转, 重试, 已删, 被删, 出错,
    all rights, rights reserved, privacy policy, terms of, cookie policy, use cookies, uses cookies, click here,
    read more, follow us, contact us, share this, our newsletter, our app, sign in, sign up, log in, to subscribe,
    subscribe to, subscribe now, a subscriber, subscribers only, your subscription, continue reading, your account,
    an account, free account, your browser, enable javascript, not found, this page, the page, page you, home page,
    try again, access denied, error 404, 404 error, this article, this content, be reproduced, be republished,
    written permission, please contact, please check
"""
CUE_REACH = 45  # Tokens between two cues of the same furniture, at most.
REPEAT = 10  # Tokens that make a repeated passage.
PROSE, FURNITURE, REPEATED = 0, 1, 2
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def token_roles(tokens: Ragged) -> Array:
    """`PROSE`, or the flags `FURNITURE` and `REPEATED`, for each token."""
    roles = np.zeros(len(tokens.values), np.uint8)
    _mark_furniture(*tokens, _cue_table(), roles)
    _mark_repeats(*tokens, roles)
    return roles


@cache
def _cue_table() -> Array:
    pairs = tokenize(clean(re.split(r",\s+", CUES))).values.reshape(-1, 2).astype(np.uint64)
    return _hash_table(pairs[:, 0] << np.uint64(32) | pairs[:, 1])


@kernel
def _hash_table(cues: Array) -> Array:
    table = np.zeros(1 << 13, np.uint64)
    for cue in cues:
        table[_place(table, cue)] = cue
    return table


@inline
def _place(table: Array, cue: np.uint64) -> np.uint64:
    place = cue * MULTIPLIER >> np.uint64(52)
    while table[place] != 0 and table[place] != cue:
        place += np.uint64(1)
    return place


@kernel
def _mark_furniture(tokens: Array, offsets: Array, cues: Array, roles: Array) -> None:
    for row in range(len(offsets) - 1):
        text, marks = tokens[offsets[row] : offsets[row + 1]], roles[offsets[row] : offsets[row + 1]]
        last_cue = -CUE_REACH - 1
        for at in range(1, len(text)):
            if cues[_place(cues, np.uint64(text[np.uint64(at - 1)]) << np.uint64(32) | text[np.uint64(at)])]:
                if at - last_cue <= CUE_REACH:
                    marks[max(last_cue - 8, 0) : at + 12] = FURNITURE
                last_cue = at


@kernel
def _mark_repeats(tokens: Array, offsets: Array, roles: Array) -> None:
    """Compares each place with the last one that began with the same three tokens."""
    last_seen = np.full(1 << 14, -1, np.int32)
    for row in range(len(offsets) - 1):
        at = start = offsets[row]
        end = offsets[row + 1]
        while True:
            at, earlier = _next_echo(tokens, start, np.uint64(at), np.uint64(max(end - REPEAT, 0)), last_seen)
            if at >= end - REPEAT:
                break
            length = 0
            while earlier >= start and at + length < end and tokens[earlier + length] == tokens[at + length]:
                length += 1
            if length >= REPEAT:
                for place in range(at, at + length):
                    roles[place] |= REPEATED
                at += length
            else:
                at += 1


@inline
def _next_echo(tokens: Array, start: int, at: np.uint64, end: np.uint64, last_seen: Array) -> tuple[int, int]:
    """The next place that may start a repeat, going by its first three tokens and its last, and the place repeated."""
    seconds, thirds, lasts = tokens[1:], tokens[2:], tokens[REPEAT - 2 :]
    while at < end:
        bucket = ((tokens[at] * MULTIPLIER + seconds[at]) * MULTIPLIER + thirds[at]) * MULTIPLIER >> np.uint64(50)
        earlier, last_seen[bucket] = last_seen[bucket], at
        # A place in another text is of no use, and is seldom in the processor's cache.
        if lasts[np.uint64(max(earlier + 1, start))] == lasts[at + np.uint64(1)]:
            return signed(at), earlier
        at += np.uint64(1)
    return signed(at), -1
