"""Reading the time of a message."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

_UNIX_TIME = re.compile(r"(\d{9,10})(\.\d+)?|(\d{12,13})(\.\d+)?")


def moment(written: object, zone: ZoneInfo) -> datetime | None:
    """ISO 8601 (in `zone` if it names none), or Unix seconds or milliseconds, in UTC. None for anything else."""
    text = str(written).strip().upper()
    if ":" not in text and (unix := _UNIX_TIME.fullmatch(text)):
        return datetime.fromtimestamp(float(text) / (1 if unix[1] else 1000), UTC)
    try:
        parsed = datetime.fromisoformat(text.replace("UTC", "Z").replace(" Z", "Z"))
    except ValueError:
        return None
    # Hosts write year 1 or 9999 for "no time", and neither survives a change of zone.
    if not 1 < parsed.year < 9999:
        return None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)
