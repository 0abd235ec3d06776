"""Helpers for the rules, which find fixed strings at C speed and run a bounded pattern only there."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class Span(NamedTuple):
    kind: str
    start: int
    end: int


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compile on first use: most texts need few of the patterns, and a command's start-up time counts."""
    return re.compile(source)


def lowered(text: str) -> str:
    """Lower case at the same offsets: İ is the one letter that would become two."""
    return text.replace("İ", "i").lower()


def occurrences(text: str, needle: str) -> Iterator[int]:
    at = text.find(needle)
    while at >= 0:
        yield at
        at = text.find(needle, at + len(needle))


def line_before(text: str, at: int, reach: int) -> str:
    """Up to `reach` characters of the line before an offset."""
    return text[max(0, at - reach) : at].rpartition("\n")[2].lstrip("\ufeff")


def line_after(text: str, at: int, reach: int) -> str:
    """Up to `reach` characters of the line from an offset."""
    return text[at : at + reach].partition("\n")[0].removesuffix("\r")


def run_end(text: str, at: int, characters: str) -> int:
    """Where the run of a character class that starts at an offset ends."""
    run = pattern(characters + "+").match(text, at)
    return run.end() if run else at
