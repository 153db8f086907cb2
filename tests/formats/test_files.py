import json
from collections import Counter
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from pipeline.formats.files import read_records

MOMENT = datetime(2024, 5, 18, 9, 30)


@pytest.fixture
def notes():
    return Counter()


@pytest.fixture
def read(tmp_path, notes):
    def records(name, content, encoding="", **names):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(tmp_path / name, names, encoding, notes))

    return records


@pytest.mark.parametrize(
    ("rows", "bodies"),
    [
        (
            '1\t"We will win, he said\n2\tsecond\n3\tit is 27"\n4\tx',
            ['"We will win, he said', "second", 'it is 27"', "x"],
        ),
        ('1\t"We will win," he said\r\n2\t"Never closed\r\n', ['"We will win," he said', '"Never closed']),
        ('1\t"one\n\ttwo ""2"""\n2\t"a\tb"\n', ['one\n\ttwo "2"', "a\tb"]),
    ],
)
def test_a_tsv_may_be_quoted_or_not(read, rows, bodies):
    assert [record.content for record in read("a.tsv", f"id\tcontent\n{rows}")] == bodies


@pytest.mark.parametrize(
    ("encoding", "data", "text"),
    [("big5", "宏碁€".encode("cp950"), "宏碁€"), ("gbk", b"\x805 \xd4\xaa\x80", "€5 元€"), ("gbk", b"\x805\n", "€5\n")],
)
def test_encodings_as_windows_writes_them(read, encoding, data, text):
    assert read("a.txt", data, encoding)[0].content == text


@pytest.mark.parametrize(
    "item",
    [
        {"headline": "t", "body": "one\ntwo", "pubtime": "2024-05-18 09:30"},
        {"Title": "t", "text": "one\ntwo", "publishTime": 1716024600, "time": "yesterday"},
        {"title": ["t"], "content": ["one", " ", "two"], "date": ["2024-05-18", "09:30"]},
        {"title": {"rendered": "t"}, "内容": "one\ntwo", "date": {"$date": "2024-05-18T09:30:00Z"}, "site": {}},
        {"total": 1, "data": {"items": [{"title": "t", "content": "one\ntwo", "date": "45430.3958333333"}]}},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_shapes_of_one_item(read, item, indent):
    (record,) = read("a.json", json.dumps(item, indent=indent))
    assert (record.title, record.content, record.published_at) == ("t", "one\ntwo", MOMENT)


def test_a_tie_is_left_to_the_user(read, notes):
    text = "content,date,time\none,2024-05-18 09:30,2020-01-01\n"
    assert read("a.csv", text)[0].published_at is None
    assert "not used: date, time" in str(notes) and "--date-column" in str(notes)
    assert read("a.csv", text, published_at="date")[0].published_at == MOMENT


@pytest.mark.parametrize(
    ("others", "month"),
    [(["18/05/2024"], 2), (["5/18/2024"], 1), (["2024-05-18"], None), (["18/05/2024", "5/18/2024"], None)],
)
def test_the_rest_of_the_file_settles_the_order_of_a_date(read, notes, others, month):
    first, *_ = read("a.csv", "content,date\n" + "".join(f"text,{day}\n" for day in ["01/02/2024", *others]))
    assert (first.published_at and first.published_at.month) == month
    assert notes.total() == (month is None)


def test_a_workbook(tmp_path, notes):
    book = Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet("News")
    for row in (
        ["Exported"],
        [],
        ["ID", "标题", "正文", "日期"],
        [1, 2024, "one\ntwo", MOMENT],
        [2, "", "x", date(2024, 5, 1)],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    records = read_records(tmp_path / "a.xlsx", notes=notes)
    assert [(*record[:3], str(record.published_at)) for record in records] == [
        ("1", "2024", "one\ntwo", "2024-05-18 09:30:00"),
        ("2", "", "x", "2024-05-01 00:00:00"),
    ]
    assert notes["Sheets passed over, as no header names a body"] == 1


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_an_empty_file_is_called_so(read, notes, name):
    assert read(name, "") == []
    assert f"{name} is empty" in str(notes)
