import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.markup import plain_text
from tests.stories import BRIDGE, FERRY, LIBRARY


def shown(text):
    return plain_text(text)[0]


def short(value):
    return ascii(value[:24])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("北<b>京</b>", "北京"),
        ("<p>甲</p><p>乙<br/>丙</p>", "甲\n乙\n丙"),
        ("<table><tr><td>12</td><td>34</td></tr></table>", "12\n34"),
        ("<td>12</td><td>34</td>", "12\n34"),
        ('<script>if (a < b) say("</p>")</script><STYLE>p {}</STYLE>正文<!-- <p>注</p> -->', "正文"),
        ('<img alt="a > b" src="x.png">图', "图"),
        ('正文<img src="data:image/png;base64,AAAA', "正文"),
        ('<video controls src="a"><my-card data-id=1><o:p lang = "x">甲</o:p></my-card>', "甲"),
        ("<![CDATA[Rain &#151; and wind]]>", "Rain — and wind"),
        ("&lt;q&gt; &amp; &#20013;&#x6587;&nbsp字 R&D ?a=1&copy=2", "<q> & 中文\xa0字 R&D ?a=1&copy=2"),
        ("<p><ruby>桥<rp>(</rp><rt>qiáo</rt><rp>)</rp></ruby>通了</p>", "桥通了"),
        (
            '<p>大桥<span style="display: none">乱码</span>通车<i style="font-size:0px">x</i><b hidden>y</b></p>',
            "大桥通车",
        ),
        ('<div style="display:none"><p>大桥今天通车了。</p></div><p>加载中</p>', "大桥今天通车了。\n加载中"),
        ('<p>大桥今天通车了。</p><p style="DISPLAY:NONE">买鞋</p>', "大桥今天通车了。"),
        ("<section hidden><div>大桥今天通车了。</div></section><p>加载中</p>", "大桥今天通车了。\n加载中"),
        ("&lt;p class=&quot;a&quot;&gt;甲&amp;nbsp;乙&lt;/p&gt;", "甲\xa0乙"),
        ("&amp;lt;p&amp;gt;甲&amp;lt;/p&amp;gt;", "甲"),
        (r"\u5927\u6865\n通车\ud83d\ude00", "大桥\n通车😀"),
        (r"<p class=\"a\">甲<\/p>\r\n<p>乙<\/p>", "甲\n乙"),
        (r"It opened.\nthen it shut.", "It opened.\nthen it shut."),
        ("# 通车\n**大桥**[今天](https://a.example/x_(1))通车![图](b.png)", "通车\n大桥今天通车"),
    ],
    ids=short,
)
def test_what_a_reader_sees(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1 < 2 and <ACME> rose",
        "Shares of <P> and <BR> rose, as did <Acme Tools Ltd>.",
        "p<alpha with n=300. Deaths fell.",
        "a<b and n=3, so c>d",
        "留言框里若能写入 <script> 标签，网站就有危险。",
        "A page runs whatever stands between <script> and </script>, so take care.",
        r"Files go in C:\news\today",
        "甲公司[600000](简称甲)上涨",
    ],
    ids=short,
)
def test_plain_text_is_left_alone(text):
    assert shown(text) == text


@given(
    st.lists(
        st.sampled_from(["<p>", "</p>", "<br>", "<br />", "<b>", "</b>", "</span>", "甲", "a b", " ", "\n", "&amp;"])
    )
)
def test_bare_tags_are_read_as_the_parser_reads_them(parts):
    markup = "<p></p>" + "".join(parts)
    assert shown(markup) == shown(markup + "<!-- -->")


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


MENU = "<ul>" + "".join(f'<li><a href="/{number}">第{number}个频道</a></li>' for number in range(40)) + "</ul>"
LAYOUTS = {
    "boxes": '<div id="top">{menu}</div><div class="main"><div class="left">{story}</div><div>{menu}</div></div>',
    "semantic": "<header><nav>{menu}</nav></header><main><article><h1>标题</h1>{story}</article></main>"
    "<footer><p>本站内容，未经许可，不得转载。</p></footer>",
    "tables": "<table><tr><td>{menu}</td></tr><tr><td><font size=3>{story}</font></td></tr></table>",
    "no boxes": "{menu}{story}{menu}",
    "unclosed": "<div><div>{menu}</div><div><div>{story}",
    "more comments than story": '<div>{menu}</div><div>{story}</div><div id="comments">{other}{other}{other}</div>',
    "a wrapper named for the sidebar": '<div class="has-sidebar"><div>{story}</div><aside>{menu}</aside></div>',
    "related stories within": '<div>{menu}</div><div>{story}<div class="related"><p>另一条消息。</p></div></div>',
    "scripts": '<script>var a = "<div>{other}{other}</div>"</script><!-- {other} -->{menu}<div>{story}</div>',
}


@pytest.mark.parametrize("story", [BRIDGE, FERRY], ids=["chinese", "english"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_page_gives_its_article_and_its_title(layout, story):
    body = LAYOUTS[layout].format(menu=MENU, story=paragraphs(story), other=paragraphs(LIBRARY))
    page = f"<!DOCTYPE html><html><head><title>甲 &amp;\n乙</title></head><body>{body}</body></html>"
    assert plain_text(page) == ("\n".join(story), "甲 & 乙")


def test_a_fragment_with_many_links_keeps_its_text():
    lines = [f'第{number}号公告已经发布，详见<a href="/{number}">附件{number}</a>' for number in range(40)]
    assert shown(paragraphs(lines)).count("已经发布") == 40


HOSTILE = [
    '<x a="b" c="', "<div>", "<b><p>", "<table><td>", "<a href=x></a>", "</div>", "<div></span>", "<!--", "<script>",
    '<div style="display:none">甲', '<div class="share">甲。', '<div class="comment">甲。</div>', ' a="b"',
    "&amp;", "&#", "[a](", "![", "**", "\\n", "<title ", "<a ", " ", "<p><b></p>", '<p hidden>甲</p>',
]  # fmt: skip


@pytest.mark.parametrize("opening", ["", "<html><p a"])
@pytest.mark.parametrize("unit", HOSTILE, ids=short)
def test_time_is_linear_in_hostile_markup(unit, opening):
    def seconds(count):
        start = time.thread_time()
        plain_text(f"{opening}{unit * count}<p>深</p>")
        return time.thread_time() - start

    seconds(1)
    assert seconds(50_000) < 25 * seconds(5_000) + 0.3
