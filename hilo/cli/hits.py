"""Printing what a search found."""

from dataclasses import replace

from hilo.actions.notes.search_answer import SearchAnswer
from hilo.cli.output import print_json, say
from hilo.conversations.one_text import HISTORY


def print_answer(found: SearchAnswer, limit: int | None = None, as_json: bool = False) -> None:
    if as_json:
        print_json(found.as_json())
        return
    if found.notice:
        say(found.notice, "yellow", err=True)
    if not (text := replace(found, notice=None).text(limit)):
        say("Nothing found.")
    for number, line in enumerate(text.split("\n") if text else ()):
        if line.startswith(" "):
            say(line)
        else:
            say(f"\n{line}" if number else line, "bold" if line == HISTORY else "cyan")
