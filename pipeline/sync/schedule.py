"""When a daemon's passes fall due."""

import re
from datetime import datetime

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.interval import IntervalTrigger
from cronsim import CronSim, CronSimError
from tzlocal import get_localzone

from pipeline.model import DedupError
from pipeline.settings import Settings

UNIT_SECONDS = {"": 1, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class Crontab(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own trigger counts weekdays from Monday, and wants both day fields where cron wants either."""

    def __init__(self, expression: str) -> None:
        self._expression = NICKNAMES.get(expression.strip(), expression)
        try:
            if len(self._expression.split()) != 5:
                raise CronSimError("It needs five fields")
            self.get_next_fire_time(None, datetime.now().astimezone())
        except (CronSimError, StopIteration) as error:
            problem = str(error) or "It never falls due"
            raise DedupError(f"--cron {expression!r} will not do. {problem}. An example is '*/5 * * * *'.") from None

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return next(CronSim(self._expression, (previous_fire_time or now).astimezone(get_localzone())))


def trigger_for(settings: Settings) -> BaseTrigger:
    if settings.cron:
        return Crontab(settings.cron)
    parts = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([a-z]*)", settings.every.strip().lower())
    seconds = float(parts[1]) * UNIT_SECONDS.get(parts[2], 0) if parts else 0
    if not 0.01 <= seconds <= 366 * UNIT_SECONDS["d"]:
        raise DedupError(f"--every {settings.every!r} will not do. Give a length of time such as 30s, 5m, 2h or 1d.")
    return IntervalTrigger(seconds=seconds)
