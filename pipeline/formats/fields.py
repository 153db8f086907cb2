"""Which of a file's fields hold an article's parts, by the names that crawlers give them."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from pipeline.model import DedupError

FLAGS = {
    "id": "--id-column",
    "title": "--title-column",
    "content": "--content-column",
    "url": "--url-column",
    "published_at": "--date-column",
    "site": "--site-column",
}
# The surer names come first, and the vaguer ones after the bar. An id is never guessed: a wrong one refuses a file.
# Nor is `source` or 来源 a site: it usually credits the agency that the site copied.
_USUAL = {
    "title": "headline articletitle newstitle 标题 標題 文章标题 新闻标题 新聞標題 | heading subject 题目",
    "content": "body articlebody articlecontent articletext newscontent maintext fulltext contents 正文 "
    "正文内容 文章内容 文章正文 新闻内容 新闻正文 新聞內容 內文 | text 内容 內容 全文 "
    "| article paragraphs contenthtml html 文本",
    "url": "link articleurl newsurl pageurl permalink 链接 网址 文章链接 新闻链接 連結 網址 鏈接 | href 原文链接",
    "published_at": "publishedat published publishtime publishdate publishedtime publisheddate publishat "
    "pubtime pubdate datepublished datepublish publicationdate posttime postdate releasetime ptime 发布时间 发布日期 "
    "发表时间 发表日期 發布時間 發佈時間 發布日期 發佈日期 | date datetime time timestamp 时间 日期 時間",
    "site": "sitename website 网站 站点 网站名称 站点名称 網站 | domain host sourcedomain 域名",
}
_RANKS = {
    part: {name: rank for rank, some in enumerate(names.split("|")) for name in some.split()}
    for part, names in _USUAL.items()
}


class Fields:
    """`named` gives the parts whose fields the user has named. An empty name turns guessing off for that part."""

    def __init__(self, named: Mapping[str, str | None]) -> None:
        self._named = {part: plain(named.get(part) or part) for part in FLAGS}
        self._ranks = {part: _RANKS.get(part, {}) if named.get(part) != "" else {} for part in FLAGS}

    def candidates(self, part: str, names: Collection[str]) -> list[str]:
        """The names that suit a part best. More than one is a tie."""
        for wanted in (self._named[part], part):
            if exact := [name for name in names if plain(name) == wanted]:
                return exact
        free = [name for name in names if plain(name) not in self._named.values()]
        ranks = {name: self._ranks[part].get(plain(name).replace("_", "")) for name in free}
        best = min((rank for rank in ranks.values() if rank is not None), default=-1)
        return [name for name, rank in ranks.items() if rank == best]

    def choose(self, names: Collection[str]) -> dict[str, str]:
        """The field for each part that has just one."""
        found = {part: self.candidates(part, names) for part in FLAGS}
        return {part: some[-1] for part, some in found.items() if len(set(map(plain, some))) == 1}

    def is_guess(self, part: str, name: str) -> bool:
        return plain(name) not in (self._named[part], part)

    def no_body(self, place: object, names: Collection[str]) -> DedupError:
        tied = self.candidates("content", names)
        problem = f"could have its body in {' or '.join(tied)}" if tied else f"has no field {self._named['content']}"
        return DedupError(f"{place} {problem}. Its fields are: {listed(names)}. Name the body with --content-column.")


@lru_cache(1024)
def plain(name: str) -> str:
    return re.sub(r"[\s-]", "_", name.replace("\ufeff", "").strip().lower())


def listed(names: Iterable[str]) -> str:
    shown = [name.strip()[:40] for name in names if name.strip()]
    return ", ".join(shown[:30]) + ", …" * (len(shown) > 30) or "none"
