"""How a hit is cited, to people and to agents alike."""

import re

from hilo.search.results import Hit

_TAG_OPENING = re.compile(r"<(?=/?[A-Za-z])")


def as_data(remembered: str) -> str:
    """Text that cannot open or close a tag in an agent's prompt. `a < b` and `&&` stay as they are."""
    return _TAG_OPENING.sub("&lt;", remembered)


def place(path: str, start_line: int, end_line: int) -> str:
    return f"{path}:{start_line}" + (f"-{end_line}" if end_line != start_line else "")


def citation(hit: Hit) -> str:
    """The place, the heading, and the date unless they or the text show it."""
    where = place(hit.path, hit.start_line, hit.end_line)
    date = hit.date if hit.date and hit.date not in f"{where} {hit.heading} {hit.text}" else None
    return " · ".join(filter(None, (where, hit.heading, date)))
