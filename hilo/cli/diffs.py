"""Showing changes: the difference between two texts, and when it was made."""

from datetime import datetime, tzinfo
from typing import Annotated

import typer

from hilo.cli.output import say

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]
_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_diff(name: str, before: str | None, after: str | None, *, err: bool = False) -> None:
    """`before` or `after` is None where the file does not exist."""
    from hilo.text.lines import unified_diff

    print_unified(unified_diff(name, before, after), err=err)


def day_and_time(stamp: str, zone: tzinfo) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone(zone):%Y-%m-%d %H:%M}"


def print_unified(diff: str | None, *, err: bool = False) -> None:
    for number, line in enumerate(diff.split("\n") if diff else ()):
        say(line, "bold" if number < 2 else _STYLES.get(line[0], ""), err=err)
