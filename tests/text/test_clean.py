import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline.text.clean import clean
from pipeline.text.tokens import tokenize


def tokens(text):
    return tokenize(clean([text])).values.tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ＡＢＣ１２３ Café Straße", "abc123 cafe strasse"),
        ("臺灣經濟發展", "台湾经济发展"),
        ("為什麼，为什么", "为什么,为什么"),
        ("甲\0乙\u200b丙\ud800", "甲乙丙"),
        ("㍿㌖", "株式会社キロメートル"),
        ("⼈⺠⻋", "人民车"),
        ("مَدْرَسـة ۱۲", "مدرسة 12"),
        ("", ""),
    ],
    ids=ascii,
)
def test_folding(text, expected):
    assert clean([text]).strings() == [expected]


def test_both_scripts_give_the_same_words():
    assert pipeline.words("為什麼") == pipeline.words("为什么") == ["为什么"]


@settings(deadline=None)
@given(st.lists(st.text("한글각がパかéñǖйЁệ甲a ")))
def test_composed_and_decomposed_text_fold_alike(texts):
    decomposed = [unicodedata.normalize("NFD", text) for text in texts]
    assert clean(decomposed).strings() == clean(texts).strings()


@settings(deadline=None)
@given(st.lists(st.text()))
def test_a_text_for_display_has_the_same_places(texts):
    assert clean(texts, fold=False).offsets.tolist() == clean(texts).offsets.tolist()


def test_texts_of_a_page_stay_apart():
    assert clean(["か", "", "\u3099乙"]).strings() == ["か", "", "\u3099乙"]


def test_texts_that_grow_when_folded():
    texts = ["ﬃ" * 40_000, "a", "ﬃ" * 200_000]
    assert clean(texts).strings() == ["ffi" * 40_000, "a", "ffi" * 200_000]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("二十三人", "23人", True),
        ("1,200 tons", "1200 TONS", True),
        ("21.00元", "21元", True),
        ("2.0.1", "2.1", False),
        ("six", "6", True),
        ("1.5", "15", False),
        ("May", "June", False),
        ("环比-5.2%", "环比5.2%", False),
        ("fell to -3", "fell to 3", False),
        ("气温−3度", "气温－3度", True),
        ("涨+3%", "涨3%", True),
        ("2024-05-18", "2024/05/18", True),
        ("1日-3日", "1日~3日", True),
        ("6亿元-8亿元", "6亿元~8亿元", True),
        ("3%-5%", "3%~5%", True),
        ("G-20", "G20", True),
        ("pоrt", "port", True),  # With a Cyrillic o.
        ("王\ue001", "王\ue002", False),
        ("王\U000323b0", "王\U000323b1", False),
    ],
)
def test_tokens_are_compared_by_value(a, b, same):
    assert (tokens(a) == tokens(b)) is same
