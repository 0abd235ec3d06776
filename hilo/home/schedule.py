"""What a `schedule` setting means: a time of day, or a cron line."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

_TIME_OF_DAY = re.compile(r"(\d{1,2})(?:[:.](\d\d)(?::00)?)? ?(am|pm)?", re.IGNORECASE)
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_WEEKDAY_RANGE = re.compile(r"(?:\*|([0-7])(?:-([0-7]))?)(?:/([1-7]))?")


def normalise(schedule: str) -> str:
    """`3:00` and `3am` become `03:00`; a cron line is checked and kept."""
    match = _TIME_OF_DAY.fullmatch(schedule)
    if not match or not (match[2] or match[3]):
        wall_clock_trigger(schedule)
        return " ".join(schedule.split())
    hour, minute = int(match[1]), int(match[2] or 0)
    if hour > (12 if match[3] else 23) or minute > 59:
        raise ValueError("that is no time of day")
    if match[3]:
        hour = hour % 12 + (12 if match[3].lower() == "pm" else 0)
    return f"{hour:02}:{minute:02}"


@lru_cache(maxsize=256)
def comes_due(schedule: str) -> bool:
    """Whether a normalised schedule ever fires. Every date falls on every weekday within 28 years."""
    if _TIME_OF_DAY.fullmatch(schedule):
        return True
    trigger = wall_clock_trigger(schedule, until=datetime(2029, 1, 1, tzinfo=UTC))
    return trigger.get_next_fire_time(None, datetime(2001, 1, 1, tzinfo=UTC)) is not None


def wall_clock_trigger(schedule: str, until: datetime | None = None) -> Any:
    """A trigger for local wall-clock times. They are treated as UTC, so that no hour is missing or repeated."""
    from apscheduler.triggers.combining import OrTrigger
    from apscheduler.triggers.cron import CronTrigger

    if match := re.fullmatch(r"(\d\d):(\d\d)", schedule):
        return CronTrigger(hour=int(match[1]), minute=int(match[2]), timezone=UTC)
    if len(fields := schedule.split()) != 5:
        raise ValueError("use a time of day such as 03:00, or a cron line of five fields")
    minute, hour, day, month, weekday = fields
    times = {"minute": minute, "hour": hour, "month": month, "timezone": UTC, "end_date": until}
    weekdays = _weekday_names(weekday)
    if day.startswith("*") or weekday.startswith("*"):
        return CronTrigger(day=day, day_of_week=weekdays, **times)
    # Cron fires when either of the two matches; APScheduler would ask for both.
    return OrTrigger([CronTrigger(day=day, **times), CronTrigger(day_of_week=weekdays, **times)])


def _weekday_names(field: str) -> str:
    """Cron counts from Sunday and APScheduler from Monday, so hand over names."""
    field = re.sub("|".join(_WEEKDAYS), lambda name: str(_WEEKDAYS.index(name[0])), field.lower())
    names: list[str] = []
    for part in field.split(","):
        if not (match := _WEEKDAY_RANGE.fullmatch(part)):
            raise ValueError(f"{part!r} is no day of the week")
        first = int(match[1] or 0)
        last = int(match[2]) if match[2] else first if match[1] and not match[3] else 6
        days = range(first, last + (8 if last < first else 1), int(match[3] or 1))
        names += (_WEEKDAYS[day % 7] for day in days)
    return ",".join(dict.fromkeys(names))
