"""Context that was put into a message by a program, not by the person who sent it."""

import re
from functools import lru_cache

HILO_TAG = "hilo-memory"
# Other memory tools put their recall into prompts too.
MEMORY_TAGS = (HILO_TAG, "claude-mem-context", "supermemory-context", "relevant-memories", "hindsight_memories")
_OBSERVERS_FOLDER = re.compile(r"[\\/]observer-sessions(?:[\\/]|\Z)")


def tagged(*tags: str) -> re.Pattern[str]:
    """Matches a whole `<tag>…</tag>` block of any of these names."""
    # A second opening tag ends the attempt, which keeps the search linear and a mere mention of a tag intact.
    return re.compile("|".join(f"<{tag}(?: [^<>]*)?>[^<]*+(?:<(?!/?{tag}[ >])[^<]*+)*+</{tag}>" for tag in tags))


def inside(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


@lru_cache(64)
def is_observers(folder: str | None) -> bool:
    """Whether sessions in the folder are another memory tool's, which replay what the owner said elsewhere."""
    return bool(folder and _OBSERVERS_FOLDER.search(folder))


_MEMORY = tagged(HILO_TAG)


def without_memory(text: str) -> str:
    """The text without Hilo's own recall, which must not be captured as something newly said."""
    return _MEMORY.sub("", text).strip()
