"""How text is put into an agent's prompt."""

import re

from hilo.text.patterns import regex

_TAG_OPENING = regex(r"<(?=/?[A-Za-z])")
_OUR_TAG = regex(r"<(?=/?hilo-memory)", re.IGNORECASE)


def as_data(remembered: str) -> str:
    """The text, escaped so that it cannot open or close a tag. `a < b` and `&&` stay as they are."""
    return _TAG_OPENING.sub("&lt;", remembered)


def verbatim(written_by_owner: str) -> str:
    """The owner's own text keeps its tags, but for the one that would end our frame."""
    return _OUR_TAG.sub("&lt;", written_by_owner)


def framed(text: str) -> str:
    """The text inside our tag, by which capture tells it from the person's words where a host stores both as one."""
    return f"<hilo-memory>\n{text}\n</hilo-memory>" if text else ""


def length(text: str) -> int:
    """The length in UTF-16 code units, as hosts count: an emoji is two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clipped(text: str, room: int) -> str:
    return text.encode("utf-16-le", "surrogatepass")[: 2 * max(room, 0)].decode("utf-16-le", "ignore")


def one_line(text: str, room: int) -> str:
    line = " ".join(text.split())
    return line if length(line) <= room else f"{clipped(line, room - 1).rstrip()}…"


FRAME_LENGTH = len(framed("x")) - 1
