from datetime import datetime

import pytest

from pipeline.text.dates import parse_date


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
    ],
)
def test_forms_of_one_moment(text):
    assert parse_date(text) == datetime(2020, 4, 1, 16, 45)


@pytest.mark.parametrize("text", ["2020年02月21日", "20200221", "2020.2.21", "21 Feb 2020"])
def test_forms_of_one_day(text):
    assert parse_date(text) == datetime(2020, 2, 21)


@pytest.mark.parametrize(
    "text", ["0000-00-00 00:00:00", "0", "1970-01-01 08:00:00", "3小时前", "01/02/2020", "2020-13-45", "²²²²²²²²"]
)
def test_unknown(text):
    assert parse_date(text) is None
