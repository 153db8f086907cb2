"""Publication dates, however a crawler wrote them, and lengths of time."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache

from pipeline.model import DedupError

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
DAY = 86_400_000_000
UNIT_SECONDS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
# CST, IST and BST each name several zones, so a time in one of them is taken as written.
ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "CET": 1, "CEST": 2}
ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

_MIDNIGHT, _END_OF_DAY = time.min, time.max
_SURELY_REAL = EPOCH + timedelta(days=1)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NAMED_MONTH = re.compile(
    rf"(?i)\b\d\d?(?:st|nd|rd|th)?[ -]+{_MONTH}(?:[ ,-]+\d{{4}}|-\d\d)\b"
    rf"|\b{_MONTH}[ -]+\d\d?(?:st|nd|rd|th)?[ ,-]+\d{{4}}"
)
_YEAR_FIRST = re.compile(r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)")
_YEAR_UNSURE = re.compile(r"(?<![\d./-])(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d./])")
_CLOCK = re.compile(
    r"(?i)(?<!\d)(?P<hour>\d\d?)\s*"
    r"(?:[:时時点點]\s*(?P<minute>\d\d?)(?:\s*[:分]\s*(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?)?[分秒]?"
    r"|[时時点點](?P<half>半)?|(?=[ap]\.?m\b))"
    r"\s*(?:(?P<meridiem>[ap])\.?m\b\.?)?"
    rf"[\s(]*(?:(?P<zone>{'|'.join(ZONE_HOURS)}|CST)(?![a-z]))?"
    r"(?:\s*(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:]))?"
)
_PART_OF_DAY = re.compile("(凌晨|午夜|半夜)|(中午)|(下午|傍晚)|(晚上|晚间|晚間|夜间|夜間|深夜)")


class _Untimed(datetime):
    """A day's last microsecond, so that it sorts after every timed moment of the day. It prints as midnight."""

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        return datetime.isoformat(as_written(self), sep, timespec)


def parse_date(text: str, order: str = "") -> datetime | None:
    """A naive datetime, in UTC if the text names a zone. None for a zero, unreadable or ambiguous date.

    Midnight with no zone is how crawlers write "no time of day": see `is_timed`. `order` is one of `field_orders`.
    """
    try:
        moment = _parse(text.strip(), order)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
        elif moment.time() == _MIDNIGHT:
            moment = _untimed(moment)
    except (ValueError, OverflowError):
        return None
    # Crawlers write a missing date as the epoch, in whichever zone they run, or as the least date there is.
    return moment if moment >= _SURELY_REAL or (moment.year > 1900 and (EPOCH - moment).days >= 1) else None


def is_timed(moment: datetime) -> bool:
    return moment.time() != _END_OF_DAY


def as_written(moment: datetime) -> datetime:
    """The moment, or the start of its day if it has no time."""
    return moment if is_timed(moment) else datetime.combine(moment, _MIDNIGHT)


def microseconds(moment: datetime | None) -> int | None:
    if moment is None:
        return None
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) // MICROSECOND


def field_orders(text: str) -> dict[str, date]:
    """The days that a date such as 01/02/2024 may mean, under the orders "dmy", "mdy" and "ymd"."""
    days = {}
    if found := _YEAR_UNSURE.search(text):
        year = "%Y" if len(found[4]) == 4 else "%y"
        for order, form in ("dmy", f"%d %m {year}"), ("mdy", f"%m %d {year}"), ("ymd", "%y %m %d"):
            with suppress(ValueError):
                days[order] = datetime.strptime(" ".join(found.group(1, 3, 4)), form).date()
    return days


def seconds_in(text: str, flag: str) -> float:
    """A length of time such as 30s or 10m, given to `flag`."""
    parts = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([a-z]*)", text.strip().lower())
    seconds = float(parts[1]) * UNIT_SECONDS.get(parts[2], 0) if parts else 0
    if not 0.01 <= seconds <= 366 * UNIT_SECONDS["d"]:
        raise DedupError(f"{flag} {text!r} will not do. Give a length of time such as 30s, 5m, 2h or 1d.")
    return seconds


@lru_cache(4096)
def _untimed(midnight: datetime) -> datetime:
    return _Untimed.combine(midnight, _END_OF_DAY)


def _parse(text: str, order: str) -> datetime:
    if text[4:5] != "-" and (digits := text.partition(".")[0]).isdigit() and len(digits) > 4:
        if len(digits) in (8, 14) or (len(digits) == 12 and digits[:2] in ("19", "20")):
            return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
        if len(digits) not in (9, 10, 12, 13):
            raise ValueError(text)
        return EPOCH.replace(tzinfo=UTC) + timedelta(seconds=float(text) / (1000 if len(digits) > 10 else 1))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = unicodedata.normalize("NFKC", text[:100]).replace("−", "-")
    # Dates come amid bylines and counters, where a library's fuzzy search takes stray numbers for their parts.
    if day := _YEAR_FIRST.search(text):
        clock = _CLOCK.search(text, day.end()) or _CLOCK.search(text, 0, day.start())
        return _at(date(*map(int, day.groups())), clock)
    clock = _CLOCK.search(text)
    return _at(_day(text.replace(clock[0], " ") if clock else text, order), clock)


def _day(text: str, order: str) -> date:
    if named := _NAMED_MONTH.search(text):
        from dateutil.parser import parse

        return parse(named[0], dayfirst=True).date()
    days = field_orders(text)
    (day,) = {days[order]} if order in days else set(days.values())  # A ValueError unless there is just one.
    return day


def _at(day: date, clock: re.Match[str] | None) -> datetime:
    if not clock:
        return datetime.combine(day, _MIDNIGHT)
    minute, second = 30 if clock["half"] else int(clock["minute"] or 0), int(clock["second"] or 0)
    moment = time(0, minute, second, int((clock["fraction"] or "")[:6].ljust(6, "0")), _zone(clock))
    return datetime.combine(day, moment) + timedelta(hours=_hour(clock))


def _hour(clock: re.Match[str]) -> int:
    hour, meridiem = int(clock["hour"]), (clock["meridiem"] or "").lower()
    part = _PART_OF_DAY.search(clock.string)
    small_hours, noon, afternoon, night = part.groups() if part else [None] * 4
    if hour > 24:
        raise ValueError(clock[0])
    if hour > 12:
        return hour
    if meridiem == "a" or small_hours:
        return hour + 12 if small_hours and 9 < hour < 12 else hour % 12
    if night:
        return hour if hour < 5 else hour + 12  # 晚上12点 ends the day.
    return hour % 12 + 12 if meridiem == "p" or afternoon or (noon and hour < 10) else hour


def _zone(clock: re.Match[str]) -> timezone | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(offset if clock["sign"] == "+" else -offset)
    hours = ZONE_HOURS.get((clock["zone"] or "").upper())
    return None if hours is None else timezone(timedelta(hours=hours))
