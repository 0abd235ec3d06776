"""Context that was put into a message by a program, not by the person who sent it."""

import re

HILO_TAG = "hilo-memory"


def tagged(*tags: str) -> re.Pattern[str]:
    """Matches a whole `<tag>…</tag>` block of any of these names."""
    # A second opening tag ends the attempt, which keeps the search linear and a mere mention of a tag intact.
    return re.compile("|".join(f"<{tag}(?: [^<>]*)?>[^<]*+(?:<(?!/?{tag}[ >])[^<]*+)*+</{tag}>" for tag in tags))


_MEMORY = tagged(HILO_TAG)


def without_memory(text: str) -> str:
    """The text without Hilo's own recall, which must not be captured as something newly said."""
    return _MEMORY.sub("", text).strip()
