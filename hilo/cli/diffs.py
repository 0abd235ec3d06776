"""Printing the difference between two texts."""

from difflib import unified_diff

from hilo.cli.output import say

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_diff(name: str, before: str | None, after: str | None, *, err: bool = False) -> None:
    """None is no file."""
    names = ["/dev/null" if text is None else name for text in (before, after)]
    say(f"--- {names[0]}\n+++ {names[1]}", "bold", err=err)
    for line in list(unified_diff(_lines(before), _lines(after), lineterm=""))[2:]:
        say(line, _STYLES.get(line[0], ""), err=err)


def _lines(text: str | None) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
