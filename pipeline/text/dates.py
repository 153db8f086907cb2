"""Publication dates, however a crawler wrote them."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)
DAY = 86_400_000_000

_YEAR_FIRST = re.compile(
    r"(\d{4})\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)(?!\d)日?"
    r"(?:\D*?(\d\d?)\s*[:时点]\s*(\d\d?)(?:\s*[:分]\s*(\d\d?))?)?"
)
_AFTERNOON, _MORNING = re.compile(r"(?i)下午|晚上|\bpm\b|\dpm"), re.compile(r"(?i)凌晨|\bam\b|\dam")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_NAMED_MONTH = re.compile(
    rf"(?i)(?:\b(\d\d?)[ -])?\b({_MONTHS.replace(' ', '|')})[a-z]*\.?[ -](?:(\d\d?),? )?(\d{{4}})"
)
_ZONE = re.compile(r":\d\d ?([-+])(\d\d):?(\d\d)$")


def parse_date(text: str) -> datetime | None:
    """A naive datetime, in UTC if the text names a zone. None for a zero, unreadable or ambiguous date."""
    try:
        moment = _parse(text.strip())
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    # Crawlers write a missing date as the epoch, in whichever zone they run, or as the least date there is.
    return None if abs(moment - EPOCH).days < 1 or moment.year <= 1900 else moment


def microseconds(moment: datetime | None) -> int | None:
    if moment is None:
        return None
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) // MICROSECOND


def _parse(text: str) -> datetime:
    digits = text.partition(".")[0]
    if digits.isdigit() and len(digits) > 4:
        if len(digits) in (8, 14) or (len(digits) == 12 and digits[:2] in ("19", "20")):
            return datetime.strptime(digits.ljust(14, "0"), "%Y%m%d%H%M%S")
        if len(digits) not in (9, 10, 12, 13):
            raise ValueError(text)
        return EPOCH + timedelta(seconds=float(text) / (1000 if len(digits) > 10 else 1))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        text = unicodedata.normalize("NFKC", text[:100])
    text = _NAMED_MONTH.sub(lambda at: f"{at[4]}-{_MONTHS.index(at[2].lower()) // 4 + 1}-{at[1] or at[3]}", text)
    if not (match := _YEAR_FIRST.search(text)):
        raise ValueError(text)
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    hour = hour % 12 + 12 if _AFTERNOON.search(text) else hour % 12 if _MORNING.search(text) else hour
    zone = _ZONE.search(text)
    offset = timedelta(hours=int(zone[1] + zone[2]), minutes=int(zone[1] + zone[3])) if zone else timedelta()
    return datetime(year, month, day, hour, minute, second) - offset
