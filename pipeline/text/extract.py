"""From an article as it was crawled to the article in it. Whatever fingerprints or judges takes this form."""

from pipeline.model import MOST_TITLE, Article


def extract(article: Article) -> Article:
    return article if len(article.title) <= MOST_TITLE else article._replace(title=article.title[:MOST_TITLE])
