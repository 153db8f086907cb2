"""From an article as it was crawled to the article in it. Whatever fingerprints or judges takes this form."""

import re

from pipeline.model import MOST_TITLE, Article
from pipeline.text.datelines import report_in
from pipeline.text.markup import plain_text
from pipeline.text.titles import headline, is_specific

_HOST = re.compile(r"\s*+(?:\w++:)?//(?:[^/?#@]*+@)?(\[[^]/]*+]|[^/?#:\s]++)")
_MARKUP_SIGN = re.compile(r"[<&\\]")
_WORDING = re.compile(r"[^\W_]|\ufffd")


def extract(article: Article) -> Article:
    """The main text as plain text, the headline, and the site. An article with only a headline has it as its text."""
    content, title, published_at, url, site = article
    content, page_title = plain_text(content)
    title = title[:MOST_TITLE]
    if _MARKUP_SIGN.search(title):
        title = plain_text(title)[0]
    title = title.strip() or page_title[:MOST_TITLE]
    is_of_page = bool(page_title) and title.split() == page_title.split()
    title = headline(title, of_page=is_of_page)
    content, title = report_in(content, title, is_dated=published_at is not None)
    if not _WORDING.search(content):
        if is_specific(title) and not is_of_page:  # Pages that a script fills in may all have the site's title.
            content = title
        elif not content and article.content.strip():
            content = "…"  # Bare markup must not come out as an empty body, which has another status.
    if url and not site and (host := _HOST.match(url)):
        site = host[1].lower()
    return Article(content, title, published_at, url, site)
