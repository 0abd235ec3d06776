"""Dates as people write them in notes, headings and file names."""

import re
from datetime import date
from functools import lru_cache

from hilo.text.patterns import regex

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
DAY = r"\d\d?(?:st|nd|rd|th)?"
# 03/09/2026 is missing because it means different days to different people.
FULL_DATE = (
    r"(?<![\w.])(?:\d{4}[-/._年]\d\d?[-/._月]\d\d?日?|(?:19|20)\d{6}|\d\d?\.\d\d?\.\d{4}"
    rf"|{DAY}(?: of)?[ -]{MONTH},?[ -]?\d{{4}}|{MONTH} {DAY}(?:, ?| )\d{{4}})(?!\d)"
)
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? )?"
_ANYWHERE = regex(FULL_DATE, re.IGNORECASE)
_LEADING = regex(rf"[\[(*_]*{_WEEKDAY}({FULL_DATE})(?:[T ]\d\d:\d\d[\d:Z]*)?[\])*_]*[:,–—\- ]*[*_]* ?", re.IGNORECASE)


@lru_cache(maxsize=4_096)
def parse(written: str) -> date | None:
    """The day that a match of FULL_DATE names, if there is such a day."""
    numbers = re.findall(r"\d+", written)
    if month := re.search(MONTH, written.lower()):
        numbers = [numbers[1], str(month_number(month[0])), numbers[0]]
    elif len(numbers) == 1:
        numbers = [written[:4], written[4:6], written[6:]]
    elif len(numbers[2]) == 4:
        numbers.reverse()
    try:
        return date(*map(int, numbers))
    except ValueError:
        return None


def month_number(name: str) -> int:
    return MONTHS.index(name[:3].lower()) + 1


def first_date(text: str) -> date | None:
    found = _ANYWHERE.search(text)
    return parse(found[0]) if found else None


def leading_date(text: str) -> date | None:
    found = _LEADING.match(text)
    return parse(found[1]) if found else None


def split_leading_date(text: str) -> tuple[date | None, str]:
    found = _LEADING.match(text)
    day = parse(found[1]) if found else None
    return (day, text[found.end() :]) if found and day else (None, text)
