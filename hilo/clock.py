"""The one place that reads the time, so that tests can script it. Call `clock.now()`; do not import `now`."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime | None = None) -> str:
    """The stored form of a moment: UTC with a fixed width, so that text order is time order."""
    return (moment or now()).astimezone(UTC).isoformat(timespec="milliseconds")
