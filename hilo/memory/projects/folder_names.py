"""The short names under which notes refer to a project's folder, where they do not name the project itself."""

import re
from pathlib import Path, PurePosixPath

from hilo.text.patterns import regex

AUTO_MEMORY = "auto-memory"
SAID_IN = "Said in"

_USUAL_HOME = regex(r"/(?:home|Users)/[^/]+(?=/)|/root(?=/)")


def dashed(folder: str) -> str:
    """A folder as Claude Code spells it in the names of its own."""
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def names_of(folder: str) -> set[str]:
    """The heading that earlier releases of `extractive` gave a folder, and where its auto-memory is adopted to."""
    last_two = " ".join("/".join(PurePosixPath(folder).parts[-2:]).lstrip("/")[-100:].split())
    # The notes may have been adopted under another home folder than today's.
    usual_home = _USUAL_HOME.match(folder)
    homes = ("", f"{Path.home()}/", usual_home[0] if usual_home else "")
    adopted = (f"{AUTO_MEMORY}/{dashed(folder.removeprefix(home)).strip('-')}" for home in homes)
    return {f"{SAID_IN} {last_two}", *adopted}
