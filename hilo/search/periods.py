"""The stretches of time that a query names, such as "in May 2023" or "last week"."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from hilo.text import dates
from hilo.text.dates import DAY, FULL_DATE, MONTH

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"(\d{{1,3}}|one|few|{'|'.join(_NUMBERS)})"
_UNIT = "(day|week|month|year)s?"
_YEAR = r"((?:19|20)\d\d)"
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}
_YEARS_BACK = 10
_A_YEAR, _A_TIME_WORD = r"\d{4}", "day|last|past|this|ago|night"

Span = tuple[date, date]
Readers = tuple[tuple[str, Callable[..., list[Span]]], ...]


class Period(NamedTuple):
    written: str
    spans: tuple[Span, ...]  # several if the year is left open


def periods(text: str, today: date) -> tuple[list[Period], str]:
    """The periods that a text names, and the text without them."""
    found: list[Period] = []
    lower = text.lower()
    for pattern, read in (it for sign, readers in _READERS if re.search(sign, lower) for it in readers):
        for match in re.finditer(pattern, text, re.IGNORECASE):
            try:
                spans = read(today, *(part.lower() for part in match.groups()))
            except (ValueError, OverflowError):
                continue  # no such day
            if spans:
                found.append(Period(match[0], tuple(spans)))
                text = text.replace(match[0], " ", 1)
    return found, text


def _day(_: date, written: str) -> list[Span]:
    return [(day, day)] if (day := dates.parse(written)) else []


def _month(year: int, month: int) -> Span:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _years(today: date) -> range:
    return range(today.year - _YEARS_BACK, today.year + 2)


def _day_of_any_year(today: date, written: str) -> list[Span]:
    return [span for year in _years(today) for span in _day(today, f"{written} {year}")]


def _back(today: date, count: int, unit: str) -> list[Span]:
    """The calendar day, week, month or year that lies `count` before this one."""
    if unit == "year":
        return [(date(today.year - count, 1, 1), date(today.year - count, 12, 31))]
    if unit == "month":
        return [_month(today.year, today.month - count)]
    first = today - timedelta(count if unit == "day" else today.weekday() + 7 * count)
    return [(first, first + timedelta(_DAYS_IN[unit] - 1))]


def _number(written: str) -> int:
    return int(written) if written.isdigit() else _NUMBERS.index({"one": "a", "few": "three"}.get(written, written)) + 1


def _since(today: date, count: int, unit: str) -> list[Span]:
    return [(today - timedelta(count * _DAYS_IN[unit]), today)]


def _last_month_named(today: date, name: str) -> list[Span]:
    month = dates.month_number(name)
    return [_month(today.year - (month >= today.month), month)]


# The more specific spellings come first. A bare "May" or "2048" is no date without a word such as "in".
_WITH_A_YEAR: Readers = (
    (f"({FULL_DATE})", _day),
    (rf"\b({MONTH}),? (?:of )?{_YEAR}\b", lambda _, name, year: [_month(int(year), dates.month_number(name))]),
    (rf"(?<![\w.-]){_YEAR}[-年](0[1-9]|1[0-2]|\d(?=月))月?(?![\d.-])", lambda _, y, m: [_month(int(y), int(m))]),
)
_WITH_A_MONTH: Readers = (
    (rf"\b({DAY}(?: of)? {MONTH}|{MONTH} {DAY}\b)", _day_of_any_year),
    (rf"\blast ({MONTH})", _last_month_named),
    (
        rf"\b(?:in|during|of|early|late|mid)[ -]({MONTH})",
        lambda today, name: [_month(year, dates.month_number(name)) for year in _years(today)],
    ),
)
_A_WHOLE_YEAR: Readers = (
    (
        rf"\b(?:in|during|of|early|late|summer|winter|spring|autumn|fall) {_YEAR}\b",
        lambda _, y: _back(date(int(y), 1, 1), 0, "year"),
    ),
)
_FROM_TODAY: Readers = (
    (r"\b(?:today|tonight|this (?:morning|afternoon|evening))\b", lambda today: _back(today, 0, "day")),
    (r"\b(?:yesterday|last night)\b", lambda today: _back(today, 1, "day")),
    (rf"\b(?:last|past) {_COUNT} {_UNIT}\b", lambda today, count, unit: _since(today, _number(count), unit)),
    (rf"\b{_COUNT} {_UNIT} ago\b", lambda today, count, unit: _back(today, _number(count), unit)),
    (r"\b(?:past|the last) (week|month|year)\b(?! of| before)", lambda today, unit: _since(today, 1, unit)),
    (
        r"\b(last|this) (week|month|year)\b(?! of| before)",
        lambda today, which, unit: _back(today, which == "last", unit),
    ),
    (
        rf"\blast ({'|'.join(_WEEKDAYS)})\b",
        lambda today, name: _back(today, (today.weekday() - _WEEKDAYS.index(name)) % 7 or 7, "day"),
    ),
)
# Each group is tried only on a text with its sign, since compiling them all takes longer than a search.
_READERS = ((_A_YEAR, _WITH_A_YEAR), (MONTH, _WITH_A_MONTH), (_A_YEAR, _A_WHOLE_YEAR), (_A_TIME_WORD, _FROM_TODAY))
