"""When a daemon's passes fall due."""

from datetime import UTC, datetime

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.interval import IntervalTrigger
from cronsim import CronSim, CronSimError
from dateutil.tz import tzlocal

from pipeline.model import DedupError
from pipeline.settings import Settings
from pipeline.text.dates import seconds_in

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
        # The C library's idea of local time, as cron has: a TZ such as CST-8 is in no zone database.
        return next(CronSim(self._expression, (previous_fire_time or now).astimezone(tzlocal()))).astimezone(UTC)


def trigger_for(settings: Settings) -> BaseTrigger:
    if settings.cron:
        return Crontab(settings.cron)
    return IntervalTrigger(seconds=seconds_in(settings.every, "--every"), timezone=UTC)
