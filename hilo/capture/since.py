"""How far back a source reaches."""

from datetime import UTC, datetime, timedelta, tzinfo

from hilo import clock
from hilo.errors import UsageError
from hilo.text.patterns import regex

_AGE = regex(r"(\d{1,5}) ?(h|hours?|d|days?|w|weeks?)( ago)?")
_HOURS = {"h": 1, "d": 24, "w": 24 * 7}


def parse_since(text: str, zone: tzinfo = UTC) -> datetime | None:
    """The moment that `14d`, `36h`, `2w`, `now` or a date (in `zone`) means; None for `all`."""
    spelled = text.strip().lower()
    if spelled == "all":
        return None
    if spelled == "now":
        return clock.now()
    try:
        if age := _AGE.fullmatch(spelled):
            return clock.now() - timedelta(hours=int(age[1]) * _HOURS[age[2][0]])
        parsed = datetime.fromisoformat(spelled.upper().replace("/", "-"))
        return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UsageError(
            f"Cannot read {text!r} as a starting time.", "Use an age such as 14d, a date such as 2026-03-09, or all."
        ) from None
