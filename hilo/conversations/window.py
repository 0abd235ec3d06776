"""The stretch of time that `since` and `until` enclose."""

from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple, Self

from hilo import clock
from hilo.capture.since import parse_since
from hilo.errors import UsageError
from hilo.search.periods import periods

_MAX_CHARS = 100


class Window(NamedTuple):
    """Both ends are in the agent's timezone, and None is no limit. `until` is the first moment that is left out."""

    since: datetime | None = None
    until: datetime | None = None

    @classmethod
    def parse(cls, since: str | None, until: str | None, zone: tzinfo) -> Self:
        """A day, a week or a month counts whole at either end."""
        start = _bounds("since", since, zone)[0] if since else None
        end = _bounds("until", until, zone)[1] if until else None
        if start and end and start >= end:
            raise UsageError(f"No time lies between since {since!r} and until {until!r}.", "Swap the two.")
        return cls(start, end)

    @property
    def first_day(self) -> date | None:
        return self.since.date() if self.since else None

    @property
    def last_day(self) -> date | None:
        if not self.until:
            return None
        return date.fromordinal(max(1, self.until.toordinal() - (self.until.time() == time())))


def _bounds(name: str, written: str, zone: tzinfo) -> tuple[datetime | None, datetime | None]:
    """Where the written time starts and ends."""
    try:
        if days := _days(written[:_MAX_CHARS], clock.now().astimezone(zone).date()):
            return datetime.combine(days[0], time(), zone), datetime.combine(days[1] + timedelta(1), time(), zone)
        moment = parse_since(written[:_MAX_CHARS], zone)
        return (moment.astimezone(zone), moment.astimezone(zone)) if moment else (None, None)
    except (UsageError, OverflowError):
        raise UsageError(
            f"Cannot read {written[:40]!r} as a time for {name}.",
            "Use a date such as 2026-03-09, an age such as 14d, or words such as yesterday or last week.",
        ) from None


def _days(written: str, today: date) -> tuple[date, date] | None:
    """The first and last day of the one period that is written. If its year is left open, the latest that has begun."""
    # A query's dates are known by a word before them, as in "in May" and "last Tuesday".
    for lead in ("", "in ", "last "):
        found, rest = periods(lead + written, today)
        if len(found) == 1 and not rest.strip():
            return max((span for span in found[0].spans if span[0] <= today), default=found[0].spans[0])
    return None
