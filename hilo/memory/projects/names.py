"""Projects' names. Each is safe as a folder's name, in a link and in a prompt."""

import re
import unicodedata
from collections.abc import Container
from itertools import chain, count

from hilo.memory.projects import folders
from hilo.memory.projects.labels import GENERAL
from hilo.memory.projects.sighting import Sighting

# Four bytes a character still leave room in a file name.
MAX_CHARS = 60


def safe(text: str) -> str:
    """Letters, digits and `._-`, with a dash for each run of anything else."""
    kept = (it if it in "._" or unicodedata.category(it)[0] in "LMN" else "-" for it in _composed(text))
    name = re.sub(r"-+", "-", "".join(kept)).strip(".-")[:MAX_CHARS].rstrip(".-")
    # `projects/NAME.md` is a general note, and a folder of that name would be in its way.
    return re.sub(r"(?i)\.(md|markdown)$", r"-\1", name)


def is_safe(name: str) -> bool:
    return bool(name) and safe(name) == name and name.casefold() != GENERAL


def plain(sighting: Sighting) -> str:
    """The name that a project gets when no other has it."""
    return safe(sighting.remote.rpartition("/")[2]) or safe(sighting.folder_name.removesuffix(".git")) or "project"


def free(sighting: Sighting, taken: Container[str]) -> str:
    """The plain name, or after a clash that name behind the remote's owner or a parent folder."""
    name, inner = plain(sighting), folders.split_home(sighting.folder)[1] or sighting.folder
    qualifiers = [*sighting.remote.split("/")[-2:-1], *reversed(inner.split("/")[:-1])]
    qualified = (safe(f"{it[:20]}-{name}") for it in qualifiers if safe(it) != name)
    numbered = (f"{name[: MAX_CHARS - 8]}-{number}" for number in count(2))
    return next(it for it in chain([name], qualified, numbered) if is_safe(it) and it.casefold() not in taken)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text[: 4 * MAX_CHARS])
