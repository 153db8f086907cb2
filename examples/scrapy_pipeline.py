"""A Scrapy item pipeline that drops the articles which gather-dedup already has.

Copy it into your project, and list it in settings.py before the pipeline that inserts rows:

    ITEM_PIPELINES = {"myproject.scrapy_pipeline.DropDuplicates": 200, "myproject.pipelines.SaveToMySQL": 300}
    GATHER_DEDUP_URL = "http://127.0.0.1:8080"

It is tested on Scrapy 2.20, with its default asyncio reactor.
If the server has a token, put it in the setting or the variable GATHER_DEDUP_TOKEN.
"""

import asyncio
import json
import logging
import os
from http.client import HTTPException
from typing import Any, Self
from urllib.request import ProxyHandler, Request, build_opener

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

FIELDS = ("content", "title", "published_at", "url", "site")
TIMEOUT_SECONDS = 10

log = logging.getLogger(__name__)


class DropDuplicates:
    def __init__(self, url: str, token: str) -> None:
        self._url = f"{url.rstrip('/')}/api/check"
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        self._opener = build_opener(ProxyHandler({}))  # The crawl's proxy is for other people's sites.

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        token = crawler.settings.get("GATHER_DEDUP_TOKEN") or os.environ.get("GATHER_DEDUP_TOKEN", "")
        return cls(crawler.settings.get("GATHER_DEDUP_URL", "http://127.0.0.1:8080"), token)

    async def process_item(self, item: Any) -> Any:
        fields = ItemAdapter(item)
        article = {"content": ""} | {name: str(fields[name]) for name in FIELDS if fields.get(name)}
        try:
            matches = await asyncio.to_thread(self._check, article)
        except (OSError, HTTPException) as error:  # Better a duplicate, which a pass will find, than a lost article.
            log.warning("Kept an article that could not be checked: %s", error)
            return item
        for match in matches:
            if is_covered_by(match):
                raise DropItem(f"A duplicate of article {match['original_id']}")
        return item

    def _check(self, article: dict[str, str]) -> Any:
        request = Request(self._url, json.dumps(article).encode(), self._headers)
        with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            return json.load(response)["matches"]


def is_covered_by(match: dict[str, Any]) -> bool:
    """An excerpt is an article of its own, and a full text is worth having even if its summary is stored."""
    return match["kind"] in ("exact", "near") or (match["kind"], match["excerpt"]) == ("truncated", "given")
