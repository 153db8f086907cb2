import pytest

from pipeline.text.clean import clean
from pipeline.text.markup import plain_text
from pipeline.text.tokens import tokenize


def visible(text):
    return " ".join(clean([plain_text(text)[0]]).strings()[0].split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("北<b>京</b>", "北京"),
        ("<p>甲</p><p>乙<br/>丙</p>", "甲 乙 丙"),
        ('<script>if (a < b) say("</p>")</script><STYLE>p {}</STYLE>正文<!-- <p>注</p> -->', "正文"),
        ('<img alt="a > b" src="x.png">图', "图"),
        ("&lt;q&gt; &amp; &#20013;&#x6587;&nbsp;&nbsp字 R&D", "<q> & 中文 字 r&d"),
        ("1 < 2 and <ACME> rose", "1 < 2 and <acme> rose"),
        ("p<alpha with n=300. Deaths fell.", "p<alpha with n=300. deaths fell."),
        ("a<b and n=3, so c>d", "a<b and n=3, so c>d"),
        ('<video controls src="a"><my-card data-id=1><o:p lang = "x">甲</o:p></my-card>', "甲"),
        ("ＡＢＣ１２３ Café", "abc123 cafe"),
        ("臺灣經濟發展", "台湾经济发展"),
        ("甲\0乙\u200b丙\ud800", "甲乙丙"),
        ('正文<img src="data:image/png;base64,AAAA', "正文"),
        ("<div>" * 50_000 + "深", "深"),
        ("", ""),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_what_a_reader_sees(text, expected):
    assert visible(text) == expected


def test_texts_of_a_page_stay_apart():
    assert clean(["か", "", "\u3099乙"]).strings() == ["か", "", "\u3099乙"]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("二十三人", "23人", True),
        ("1,200 tons", "1200 TONS", True),
        ("six", "6", True),
        ("1.5", "15", False),
        ("May", "June", False),
    ],
)
def test_figures_are_compared_by_value(a, b, same):
    tokens = tokenize(clean([a, b]))
    assert (tokens.row(0).tolist() == tokens.row(1).tolist()) is same


def test_texts_that_grow_when_folded():
    texts = ["ﬃ" * 40_000, "a", "ﬃ" * 200_000]
    assert clean(texts).strings() == ["ffi" * 40_000, "a", "ffi" * 200_000]
