"""How a message is cited: `message:123`, by the number that the node gave it and never gives again."""

import re

from hilo.text.patterns import regex

_CITATION = regex(r"\s*message:(\d{1,18})(?:\s|$)", re.IGNORECASE | re.ASCII)


def cite(seq: int) -> str:
    return f"message:{seq}"


def parse(text: str) -> int | None:
    """The `seq` of the cited message, or None if the text is no citation. The rest of its line may follow."""
    found = _CITATION.match(text)
    return int(found[1]) if found else None
