import time
from datetime import UTC, datetime

import pytest

from pipeline.model import DedupError
from pipeline.settings import Settings
from pipeline.sync.schedule import trigger_for


def next_days(cron, count):
    trigger, moment, days = trigger_for(Settings(cron=cron)), datetime(2024, 5, 1, 12).astimezone(), []
    for _ in range(count):
        moment = trigger.get_next_fire_time(moment, moment)
        days.append(moment.astimezone().strftime("%a %d %H:%M"))
    return days


@pytest.mark.parametrize("cron", ["0 0 * * 0", "0 0 * * 7", "0 0 * * sun", "@weekly"])
def test_zero_and_seven_are_sunday(cron):
    assert next_days(cron, 2) == ["Sun 05 00:00", "Sun 12 00:00"]


def test_either_day_field_is_enough():
    assert next_days("30 9 8 * 1", 3) == ["Mon 06 09:30", "Wed 08 09:30", "Mon 13 09:30"]


@pytest.mark.parametrize(("every", "seconds"), [("30s", 30), ("45", 45), ("5 min", 300), ("1.5h", 5400), ("1d", 86400)])
def test_intervals(every, seconds):
    assert trigger_for(Settings(every=every)).interval.total_seconds() == seconds


@pytest.mark.parametrize(
    "bad",
    [
        {"every": "0s"},
        {"every": "soon"},
        {"every": "5x"},
        {"cron": "* * *"},
        {"cron": "61 * * * *"},
        {"cron": "0 0 30 2 *"},
    ],
)
def test_bad_schedules(bad):
    with pytest.raises(DedupError, match="will not do"):
        trigger_for(Settings(**bad))


@pytest.fixture
def zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda name: (patch.setenv("TZ", name), time.tzset())
    time.tzset()


@pytest.mark.parametrize(
    ("name", "hour"), [("CST-8", 1), ("UTC-8", 1), ("<+03>-3", 6), ("EST5EDT,M3.2.0,M11.1.0", 13), ("", 9)]
)
def test_schedules_keep_the_zone_that_tz_names(zone, name, hour):
    zone(name)
    now = datetime(2024, 3, 10, tzinfo=UTC)  # New York's clocks go forward that morning.
    assert trigger_for(Settings(cron="0 9 * * *")).get_next_fire_time(None, now) == now.replace(hour=hour)
    assert trigger_for(Settings(every="1h")).get_next_fire_time(now, now) == now.replace(hour=1)
