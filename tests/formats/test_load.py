import bz2
import gzip
import json
import lzma
from datetime import datetime

import pytest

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
        ("a.jsonl", '{"body": "text"}', "--content-column"),
        ("a.csv", "id,content\n1,one, two\n", "line 2 has more fields"),
        ("a.csv", 'id,content\n1,"one\n2,two\n', "stray or missing quote"),
        ("a.csv", "content,published_at\none,01/02/2024\n", "unreadable or ambiguous"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-12], "Cannot read"),
        ("a.xlsx", "PK", "Cannot tell the format"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_a_bad_file_loads_nothing(crawl, file, name, content, message):
    assert message in crawl.refusal("load", file("good.txt", "text"), file(name, content))
    assert stored(crawl) == []
