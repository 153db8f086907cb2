import io
import json
import logging
from contextlib import redirect_stdout

import pytest

from pipeline.formats.output import JsonFormatter, print_record, print_rows
from pipeline.text.dates import parse_date

TEXT = "Café 大桥 😀\n\u2028\x1b"


def printed(encoding, function, *arguments):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding, "backslashreplace")) as out:
        function(*arguments)
    out.flush()
    return out.buffer.getvalue().decode()


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "latin1", "gbk"])
def test_json_is_valid_in_any_locale(encoding):
    table, objects = (["a"], [[TEXT], [2]]), [{"a": TEXT}, {"a": 2}]
    assert json.loads(printed(encoding, print_rows, *table, "json")) == objects
    assert list(map(json.loads, printed(encoding, print_rows, *table, "jsonl").splitlines())) == objects
    assert json.loads(printed(encoding, print_record, objects[0], "jsonl")) == objects[0]


@pytest.mark.parametrize("form", ["table", "csv", "json", "jsonl"])
def test_a_day_with_no_time_prints_as_midnight(form):
    assert "2024-05-18 00:00:00" in printed("utf-8", print_rows, ["day"], [[parse_date("2024-05-18")]], form)


def test_a_json_log_line_hides_passwords():
    fields = {"msg": "%s at mysql://u:hunter2@db", "args": (TEXT,), "levelname": "WARNING", "created": 86400}
    (line,) = JsonFormatter().format(logging.makeLogRecord(fields)).splitlines()
    assert json.loads(line) == {
        "time": "1970-01-02T00:00:00.000+00:00",
        "level": "warning",
        "message": f"{TEXT} at mysql://u:***@db",
    }
