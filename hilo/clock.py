"""The one place that reads the time, so that tests can script it. Call `clock.now()`; do not import `now`."""

from datetime import UTC, datetime, timedelta


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime | None = None) -> str:
    """The stored form of a moment: UTC with a fixed width, so that text order is time order."""
    return (moment or now()).astimezone(UTC).isoformat(timespec="milliseconds")


def horizon() -> str:
    """A stamp from this one on was written by a wrong clock. A day allows for a host in the wrong timezone."""
    return stamp(now() + timedelta(days=1))


def in_utc(moment: datetime) -> datetime:
    """For a time from another computer, which may be too extreme to convert."""
    if not 1970 <= moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC)
