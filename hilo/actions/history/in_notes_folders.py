"""Where words that are to be forgotten stand in the notes folders, which only their owner can edit."""

from collections.abc import Iterable
from contextlib import suppress

from hilo.errors import HiloError
from hilo.memory import phrases
from hilo.memory.view import View
from hilo.text.display import first_few
from hilo.text.lines import plain
from hilo.text.sieve import Sieve

_NAMED = 10


def holding(view: View, wordings: Iterable[str]) -> str:
    """The files and lines with any of these words, or "" if there are none."""
    said, places = list(map(phrases.statement, wordings)), []
    matcher, sieve = phrases.Matcher(said), Sieve(said)
    for folder in view.notes_folders:
        with suppress(HiloError):  # every search says which are unavailable
            for path in sorted(folder.list().notes):
                with suppress(HiloError):
                    text = plain(folder.read_exact(path) or "")
                    text = folder.without_purged(text) if sieve.may_hold(text) else ""
                    lines = dict.fromkeys(text.count("\n", 0, start) + 1 for start, _ in matcher.spans(text))
                    places += [f"{folder.file(path)}:{line}" for line in lines]
                if len(places) > _NAMED:
                    break
    return first_few(places, _NAMED)
