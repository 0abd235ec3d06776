"""Numbers and times as they are said to people."""

from datetime import datetime, tzinfo

from hilo import clock


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def first_few(names: list[str], most: int) -> str:
    """Such as `a, b, …`."""
    return ", ".join(names[:most]) + (", …" if len(names) > most else "")


def place(path: str, start_line: int, end_line: int) -> str:
    return f"{path}:{start_line}" + (f"-{end_line}" if end_line != start_line else "")


def age(moment: datetime | str) -> str:
    """How long ago, such as `3 hours`."""
    seconds = max(0, int((clock.now() - _moment(moment)).total_seconds()))
    for unit, length, least in (("day", 86_400, 2), ("hour", 3_600, 1), ("minute", 60, 1)):
        if seconds >= length * least:
            return count(seconds // length, unit)
    return count(seconds, "second")


def short_age(moment: datetime | str) -> str:
    number, unit = age(moment).split()
    return number + unit[0]


def ago(moment: datetime | str | None) -> str:
    return f"{age(moment)} ago" if moment else "never"


def local_time(moment: datetime | str, zone: tzinfo) -> str:
    """`06:00` within a day from now, else with its date."""
    moment = _moment(moment)
    soon = 0 <= (moment - clock.now()).total_seconds() < 86_400
    return moment.astimezone(zone).strftime("%H:%M" if soon else "%Y-%m-%d %H:%M")


def zoned_time(moment: datetime | str, zone: tzinfo) -> str:
    """`local_time` with its zone, such as `06:00 CET`. A zone that has no abbreviation is `UTC-03`."""
    name = _moment(moment).astimezone(zone).tzname() or ""
    return f"{local_time(moment, zone)} {'UTC' * name.startswith(('+', '-'))}{name}"


def outcome_name(outcome: str) -> str:
    return outcome.replace("_", " ").capitalize()


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return "<$0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"


def _moment(moment: datetime | str) -> datetime:
    return datetime.fromisoformat(moment) if isinstance(moment, str) else moment
