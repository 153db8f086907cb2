import pytest

import pipeline
from pipeline import Article, metrics
from tests import stories
from tests.crawl import story
from tests.judge import kinds

VIEWS = {"as crawled": lambda article: article, "bare": lambda article: article.content}


def named(cases):
    return [pytest.param(*case[1:], id=case[0]) for case in cases]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("a", "b", "kind"), named(kinds.LINKED))
def test_linked(a, b, kind, view):
    forward, backward = (pipeline.compare(*map(VIEWS[view], pair)) for pair in ((a, b), (b, a)))
    if view == "bare" and kind == "truncated":  # Without a headline, an opening may be one item of a digest.
        kind = "excerpt" if a.content else "different"
    assert forward.kind == backward.kind == kind, forward
    assert forward.score == backward.score
    assert (forward.excerpt, backward.excerpt) == (("a", "b") if kind in ("excerpt", "truncated") else (None, None))


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("a", "b"), named(kinds.APART))
def test_apart(a, b, view):
    assert pipeline.compare(*map(VIEWS[view], (a, b))).kind == "different"


@pytest.mark.parametrize(("a", "b"), named(kinds.APART_BY_TITLE))
def test_apart_by_title(a, b):
    assert pipeline.compare(a, b).kind == "different"


@pytest.mark.parametrize("case", [*kinds.LINKED, *kinds.APART, *kinds.APART_BY_TITLE], ids=lambda case: case[0])
def test_a_pass_agrees_with_compare(crawl, case):
    crawl.add((1, *case[2]), (2, *case[1]))
    crawl.run()
    comparison = pipeline.compare(case[2], case[1])
    stored = crawl.sql("SELECT kind, score, coverage, hamming, cosine, jaccard, lcs, edit FROM dedup_links")
    names = "kind", "score", "coverage", "hamming", "cosine", "jaccard", "lcs", "edit"
    assert stored == [pytest.approx(tuple(getattr(comparison, name) for name in names))] * (
        comparison.kind != "different"
    )


def test_reasons_can_be_checked_by_eye():
    bulletins = pipeline.compare(stories.bulletin(4, 820, 31, 12), stories.bulletin(5, 790, 27, 15))
    assert "figures at matching places: 4 different, 1 the same" in bulletins.reasons
    footers = pipeline.compare(stories.LIBRARY[0] + stories.PLAIN_FOOTER, stories.ORCHARD[0] + stories.PLAIN_FOOTER)
    assert footers.why[0].code == "only_the_frame"
    assert pipeline.compare("", "<p></p>").reasons == [
        "These are different reports: one of them has no text to compare."
    ]


def test_the_threshold_moves_the_balance():
    a, b = kinds.bridge.content, kinds.with_typos(kinds.bridge.content, 0.08)
    score = pipeline.compare(a, b).score
    assert [pipeline.compare(a, b, threshold=least).kind for least in (score, (1 + score) / 2)] == ["near", "different"]


def test_measures_are_those_of_the_public_functions():
    a, b = "".join(stories.BRIDGE[:4]), "".join([*stories.BRIDGE[1:], stories.FLASH])
    vectors = metrics.union(pipeline.keywords(a), pipeline.keywords(b))
    letters = ["".join(filter(str.isalnum, text)) for text in (a, b)]
    measures = pipeline.compare(a, b).measures
    assert measures == pytest.approx(
        {
            "coverage": measures["coverage"],
            "hamming": metrics.hamming(pipeline.simhash(a), pipeline.simhash(b)),
            "euclidean": metrics.euclidean_similarity(*vectors),
            "manhattan": metrics.manhattan_distance(*vectors),
            "pearson": metrics.pearson(*vectors),
            "cosine": metrics.cosine(*vectors),
            "tanimoto": metrics.tanimoto(*vectors),
            "jaccard": metrics.jaccard(a, b),
            "lcs": metrics.lcs_ratio(*letters),
            "edit": metrics.edit_ratio(*letters),
            "levenshtein": metrics.levenshtein_ratio(*letters),
        }
    )


def test_passages_keep_the_published_spelling():
    comparison = pipeline.compare(f"<p>{stories.FLASH}共計12人。</p>", Article(f"{stories.FLASH}共计15人。"))
    assert comparison.passages[0] == [(stories.FLASH + "共計", True), ("12", False), ("人。", True)]


def test_dates_may_be_text():
    a, b = (Article(stories.FLASH, published_at=date) for date in ("2024-05-01", "2024年5月4日"))
    assert "they were published 3 days apart" in pipeline.compare(a, b).reasons


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(pipeline.DedupError, match="too large"):
        pipeline.compare(story(1, 1000) * 201, "x")
