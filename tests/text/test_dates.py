import pickle
from datetime import datetime

import pytest

from pipeline.model import DedupError
from pipeline.text.dates import is_timed, parse_date, seconds_in


@pytest.mark.parametrize(
    "text",
    [
        "2020-04-01 16:45:00",
        "2020-4-1 16:45",
        "2020/04/01 4:45 PM",
        "2020年04月01日 16:45",
        "2020年4月1日16时45分",
        "发布时间：２０２０年４月１日 下午4:45",
        "2020-04-02T00:45:00+08:00",
        "Wed, 01 Apr 2020 16:45:00 GMT",
        "Thu, 02 Apr 2020 00:45:00 +0800",
        "April 1, 2020 4:45 PM",
        "1-APR-2020 16:45",
        "1585759500",
        "1585759500000",
        "202004011645",
        "2020-04-02 00:45 GMT+8",
        "2020-04-02 00:45 (UTC+08:00)",
        "2020/04/02 00:45:00.000+08:00",
        "2020-04-02 00:45:00 +0800 CST",
        "2020/4/1 22:15 +0530",
        "2020/4/1 13:15 -03:30",
        "2020年4月2日 00:45:00 +08",
        "Thu Apr 02 00:45:00 +0800 2020",
        "Wed Apr  1 16:45:00 CST 2020",
        "Thu Apr 02 2020 00:45:00 GMT+0800 (中国标准时间)",
        "Updated April 1st, 2020 at 12:45 p.m. EDT | 3 min read",
        "16:45 2020-04-01",
        "2020-04-01 16:45 来源：新华网 浏览 123",
        "01-Apr-20 16:45",
    ],
)
def test_forms_of_one_moment(text):
    assert parse_date(text) == datetime(2020, 4, 1, 16, 45)


@pytest.mark.parametrize(
    "text", ["2020年02月21日", "20200221", "2020.2.21", "21 Feb 2020", "2020-02-21 00:00:00", "21/02/2020", "2/21/20"]
)
def test_forms_of_one_day(text):
    day = pickle.loads(pickle.dumps(parse_date(text)))
    assert parse_date("2020-02-21 23:59:59") < day < parse_date("2020-02-22 00:00:01")
    assert not is_timed(day)
    assert str(day) == "2020-02-21 00:00:00"


@pytest.mark.parametrize("text", ["2024-05-18 08:00 GMT+8", "2024-05-18T00:00Z", "1715990400"])
def test_midnight_in_a_zone_is_a_time(text):
    assert parse_date(text) == datetime(2024, 5, 18)


@pytest.mark.parametrize(
    ("clock", "expected"),
    [
        ("中午1:30", "18 13:30"),
        ("中午11:30", "18 11:30"),
        ("中午12:30", "18 12:30"),
        ("上午9:00", "18 09:00"),
        ("凌晨12:10", "18 00:10"),
        ("傍晚6点半", "18 18:30"),
        ("晚上8点", "18 20:00"),
        ("晚上12:10", "19 00:10"),
        ("下午15:00", "18 15:00"),
        ("12:10 AM", "18 00:10"),
        ("9pm", "18 21:00"),
    ],
)
def test_parts_of_the_day(clock, expected):
    assert parse_date(f"2024年5月18日 {clock}").strftime("%d %H:%M") == expected


@pytest.mark.parametrize("text", ["18/05/2024 09:30:00", "5/18/2024 9:30 AM", "18.05.2024 09:30", "18-05-2024 09:30"])
def test_a_day_over_twelve_settles_the_order(text):
    assert parse_date(text) == datetime(2024, 5, 18, 9, 30)


def test_an_order_may_be_given():
    assert [parse_date("01/02/2024 09:30", order).month for order in ("dmy", "mdy")] == [2, 1]


def test_lengths_of_time():
    assert seconds_in("10m", "--max-age") == 600
    with pytest.raises(DedupError, match="--max-age 'soon'"):
        seconds_in("soon", "--max-age")


@pytest.mark.parametrize(
    "text",
    [
        "0000-00-00 00:00:00",
        "0",
        "1970-01-01 08:00:00",
        "3小时前",
        "01/02/2020",
        "2020-13-45",
        "²²²²²²²²",
        "1970-01-01",
        "1969-12-31 19:00",
        "May 2020",
        "18/05/24",
        "09:30",
        "",
    ],
)
def test_unknown(text):
    assert parse_date(text) is None
