"""The words around each place that has a purged text's letters, for the owner to check. The text is never shown."""

import re
from collections import Counter

from hilo.memory.credentials import redact
from hilo.memory.purged import MARK, Purged, marked

LEFT_MARK = "[text]"
MOST_SHOWN = 500
OTHERS = "(in other surroundings)"
_READ_CHARS = 300
_SHOWN_CHARS = 24
_BEFORE = re.compile(r"(?:\S+ +){0,2}\S*$")
_AFTER = re.compile(r"\S*(?: +\S+){0,2}")
# What is left of a key around the purged part, which no rule for credentials knows any more.
_LONG_TOKEN = re.compile(r"[A-Za-z0-9+/=_-]{20,}")
_HERE = "\uf8ff"


class Surroundings:
    """Counts the places by what surrounds them: those that a purge takes, and those that it leaves."""

    def __init__(self, purged: Purged) -> None:
        self._purged, self._shown = purged, dict[tuple[str, str, bool], str]()
        self.taken, self.left = Counter[str](), Counter[str]()

    def count_in(self, text: str) -> bool:
        """Count the places in a text, and return whether a purge would take any."""
        matches = list(self._purged.matches(text))
        taken = {span for span, is_meant in matches if is_meant}
        seen_to = 0
        for start, stop in sorted({span for span, _ in matches}, key=lambda it: (it[0], it not in taken, -it[1])):
            if stop > seen_to:
                self._count(text, start, stop, (start, stop) in taken)
                seen_to = stop
        return bool(taken)

    def _count(self, text: str, start: int, stop: int, is_taken: bool) -> None:
        counts = self.taken if is_taken else self.left
        before, after = text[max(start - _READ_CHARS, 0) : start], text[stop : stop + _READ_CHARS]
        key = (*_nearest(before, after), is_taken)
        if key not in self._shown and len(counts) < MOST_SHOWN:
            around = f"{self._hidden(before)}{_HERE}{self._hidden(after)}"
            before, _, after = _LONG_TOKEN.sub("…", redact(around)).partition(_HERE)
            self._shown[key] = (MARK if is_taken else LEFT_MARK).join(_nearest(before, after)).strip()
        counts[self._shown.get(key, OTHERS)] += 1

    def _hidden(self, text: str) -> str:
        return marked(text, (span for span, _ in self._purged.matches(text)), lambda found: LEFT_MARK)


def _nearest(before: str, after: str) -> tuple[str, str]:
    """Two words on each side, within the line."""
    before, after = re.split(r"[\r\n]", before[-_SHOWN_CHARS:])[-1], re.split(r"[\r\n]", after[:_SHOWN_CHARS])[0]
    return _BEFORE.findall(before)[0], _AFTER.findall(after)[0].rstrip()
