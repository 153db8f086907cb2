import bz2
import gzip
import json
import lzma
from datetime import datetime

import pytest

from pipeline.db.server.connection import Connection
from pipeline.db.source import loader
from pipeline.formats.files import Record
from pipeline.model import DedupError
from pipeline.settings import SourceSettings
from tests.crawl import story

ROWS = [(1, "大桥, 通车", '第一行\n"第二行" \\ 😀', datetime(2024, 5, 18, 9, 30)), (2, "Ferry", "It's quiet.", None)]
CSV = (
    'id,title,content,published_at\n1,"大桥, 通车","第一行\n""第二行"" \\ 😀",2024-05-18 09:30\n2,Ferry,It\'s quiet.,\n'
)
JSONL = "".join(
    json.dumps(dict(zip(("id", "title", "content", "published_at"), row, strict=True)), default=str) + "\n"
    for row in ROWS
)


def stored(bare):
    return bare.sql("SELECT id, title, content, published_at FROM articles ORDER BY id")


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


FORMS = {
    "plain.jsonl": JSONL,
    "windows.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n"),
    "a.jsonl.gz": gzip.compress(JSONL.encode()),
    "a.jsonl.xz": lzma.compress(JSONL.encode()),
    "A.CSV.BZ2": bz2.compress(CSV.encode()),
    "array.json": "[\n" + JSONL.replace("\n", ",\n", 1) + "]",
    "plain.csv": CSV,
    "excel.csv": "\ufeffExported articles\n\n"
    + CSV.replace("id,title,content,published_at", "ID, Title ,Content,Published At")
    + ",,,\n",
    "semicolons.csv": CSV.replace(",", ";").replace("; ", ", "),
    "tabs.tsv": CSV.replace(",", "\t").replace("\t ", ", "),
}


@pytest.mark.parametrize("name", FORMS)
def test_forms_of_the_same_file(bare, file, name):
    bare.cli("load", file(name, FORMS[name]))
    assert stored(bare) == ROWS


def test_another_encoding_must_be_named(bare, file):
    path = file("gbk.csv", CSV.encode("gb18030"))
    assert "--encoding" in bare.refusal("load", path)
    bare.cli("load", path, "--encoding", "gbk")
    assert stored(bare) == ROWS


def test_loading_twice_neither_doubles_nor_overwrites(bare, file):
    files = file("ids.csv", CSV), file("none.csv", "content\nsame\nsame\n"), file("story.txt", "text")
    assert "articles: 5." in bare.cli("load", *files).out
    assert "already there: 5." in bare.cli("load", *files).out
    changed = file("changed.jsonl", '{"id": 9, "content": "new"}\n{"id": 2, "content": "other"}')
    assert "line 2: another article has the id 2" in bare.refusal("load", changed)
    assert [row[2] for row in stored(bare)] == [ROWS[0][2], ROWS[1][2], "same", "same", "text"]


def test_text_ids_and_other_field_names(bare, file):
    bare.cli("load", file("a.csv", "key,body\n007,one\nb,two\n"), "--id-column", "key", "--content-column", "body")
    assert bare.sql("SELECT `key`, body FROM articles") == [("007", "one"), ("b", "two")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", JSONL + '{"id": 3, "cont', "line 3 is not a JSON object"),
        ("a.jsonl", '{"story": "text", "by": "me"}', "story, by. Name the body with --content-column"),
        ("a.csv", "story;by\ntext;me\n", "story, by. Name the body with --content-column"),
        ("a.csv", "body,正文\none,two\n", "body or 正文"),
        ("a.csv", "id,content\nhttp://a.cn/1,one\n", "not a whole number"),
        ("a.csv", "id,content\n1,one, two\n", "line 2 has more fields"),
        ("a.csv", 'id,content\n1,"one\n2,two\n', "stray or missing quote"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-12], "Cannot read"),
        ("a.xlsx", "PK", "as a workbook"),
        ("a.pdf", "%PDF", "Cannot tell the format"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_bad_file_loads_nothing(crawl, file, name, content, message):
    assert message in crawl.refusal("load", file("good.txt", "text"), file(name, content))
    assert stored(crawl) == []


def test_an_export_loads_with_no_flags_and_says_what_it_did(bare, file):
    text = "标题,正文,发布时间,链接,网站,作者\n桥,通车,2024-05-18,http://a.cn/1,a.cn,李\n视频,,3小时前,,,王\n"
    assert bare.cli("load", file("a.csv", text), file("b.csv", "")).out.splitlines()[:5] == [
        "Articles loaded into articles: 2.",
        "Rows with no body: 1.",
        "Zero, unreadable or ambiguous dates, taken as unknown: 1.",
        "Fields recognised: 发布时间 as published_at, 标题 as title, 正文 as content, 网站 as site, 链接 as url.",
        "Fields not used: 作者. To use one, name it with --id-column.",
    ]
    assert bare.sql("SELECT title, content, published_at, url, site FROM articles") == [
        ("桥", "通车", datetime(2024, 5, 18), "http://a.cn/1", "a.cn"),
        ("视频", "", None, "", None),
    ]


def test_a_table_that_lacks_a_column_or_refuses_nulls(new_crawl, file):
    crawl = new_crawl(table="CREATE TABLE articles (id SERIAL, content TEXT NOT NULL) CHARSET utf8mb4")
    out = crawl.cli("load", file("a.jsonl", '{"title": "video only"}\n{"content": "one"}')).out
    assert "title left out, as the table has no such column (see --title-column): 1." in out
    assert crawl.sql("SELECT content FROM articles ORDER BY id") == [("",), ("one",)]


def test_rows_that_were_loaded_without_their_titles_are_not_doubled(crawl, file):
    crawl.add((1, "one"), (2, "two"))
    assert "already there: 2." in crawl.cli("load", file("a.csv", "id,headline,content\n1,A,one\n,B,two\n")).out


def test_ids_that_differ_by_a_space(bare, file):
    assert "a space" in bare.refusal("load", file("a.csv", "id,content\nhttp://a.cn/a,one\nhttp://a.cn/a ,two\n"))


@pytest.mark.parametrize(
    ("later", "earlier"), [("2024-05-18", "2024-05-18 09:00"), ("2024-05-18T01:00Z", "2024-05-18 08:00 GMT+8")]
)
def test_loaded_dates_pick_the_original(bare, file, later, earlier):
    path = file("a.csv", f"id,content,published_at\n1,{story(1)},{later}\n2,{story(1)},{earlier}\n")
    bare.cli("load", path)
    bare.run()
    assert bare.copies() == {1: 2}
    assert "already there: 2." in bare.cli("load", path).out


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("failure", ["long title", "id taken", "interrupt"])
def test_a_failed_load_into_myisam_leaves_only_the_crawlers_rows(new_crawl, has_ids, failure):
    crawl = new_crawl(
        table="CREATE TABLE articles (id SERIAL, title VARCHAR(5), content TEXT) ENGINE = MyISAM CHARSET utf8mb4"
    )
    crawl.sql("INSERT INTO articles VALUES (1, '', 'before')")

    def records():
        for key in range(10, 3010):
            yield Record(str(key) if has_ids else None, "", "x" * 1000, None, None, "")
        crawl.sql("INSERT INTO articles VALUES (9000, '', 'meanwhile')")
        if failure == "interrupt":
            raise KeyboardInterrupt
        yield Record("9000" if failure == "id taken" else None, "too long", "last", None, None, "")

    with pytest.raises((DedupError, KeyboardInterrupt)), Connection(crawl.database) as connection:
        loader.load(connection, SourceSettings(), records())
    assert crawl.sql("SELECT id, content FROM articles ORDER BY id") == [(1, "before"), (9000, "meanwhile")]
