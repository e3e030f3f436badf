"""Cron schedules, read in the owner's time zone."""

from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import islice, pairwise

from cronsim import CronSim, CronSimError

from understudy.errors import UserError
from understudy.texts import Language, say

SHORTEST_GAP = timedelta(minutes=10)
_ANY_DAY = datetime(2024, 1, 1, tzinfo=UTC)


@lru_cache(maxsize=256)  # A Routine's schedule is checked each time it is read.
def check(expression: str) -> None:
    """Refuse anything but five fields that ever fire, and at most every ten minutes."""
    fields = expression.split()
    try:
        fires = len(fields) == 5 and next(CronSim(expression, _ANY_DAY), None)
    except CronSimError:
        fires = None
    if not fires:
        raise UserError("schedules.bad_cron")
    # The gaps come from the first two fields alone, and two days of them show every gap.
    daily = islice(CronSim(f"{fields[0]} {fields[1]} * * *", _ANY_DAY), 2 * 24 * 6 + 1)
    if any(later - earlier < SHORTEST_GAP for earlier, later in pairwise(daily)):
        raise UserError("schedules.too_often")


def next_firing(expression: str, zone: tzinfo, after: datetime) -> datetime:
    # In the repeated hour of a clock change, CronSim may first give the pass that is already over.
    firings = (firing.astimezone(UTC) for firing in CronSim(expression, after.astimezone(zone)))
    return next(firing for firing in firings if firing > after)


def describe(expression: str, language: Language) -> str:
    """Common schedules in words; the rest as they stand."""
    minute, hour, *days = expression.split()
    everyday = days == ["*", "*", "*"]
    # Any other step starts afresh each hour: */25 is not every 25 minutes.
    if everyday and hour == "*" and minute in ("*/10", "*/12", "*/15", "*/20", "*/30"):
        return say(language, "schedules.every_minutes", count=int(minute[2:]))
    if everyday and hour == "*" and minute.isdecimal():
        return say(language, "schedules.hourly", minute=int(minute))
    weekdays = _weekdays(days[2], language) if days[:2] == ["*", "*"] else None
    if weekdays and minute.isdecimal() and all(part.isdecimal() for part in hour.split(",")):
        times = ", ".join(f"{int(part):02}:{int(minute):02}" for part in hour.split(","))
        return say(language, "schedules.days_at", days=weekdays, times=times)
    return say(language, "schedules.by_cron", cron=expression)


def _weekdays(field: str, language: Language) -> str | None:
    if field == "*":
        return say(language, "schedules.daily")
    if field.lower() in ("1-5", "mon-fri"):
        return say(language, "schedules.on_weekdays")
    if all(part.isdecimal() for part in field.split(",")):
        names = say(language, "dates.weekdays").split()
        return say(language, "schedules.on_days", days=", ".join(names[(int(n) - 1) % 7] for n in field.split(",")))
    return None
