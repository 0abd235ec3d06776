"""Where a host would look for its files if it were started from this terminal."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_PROFILE = "default"
PROFILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Location:
    """Where a host keeps its files. A field that is None means the host's usual place."""

    # The folder for settings, plugins and skills.
    moved_to: Path | None = None
    settings_file: Path | None = None
    # The folder of the transcripts, where the host keeps them apart. The source records it.
    state: Path | None = field(default=None, compare=False)


def moved_by_xdg(name: str) -> Path | None:
    """The host's folder of settings, if XDG_CONFIG_HOME puts it elsewhere than in ~/.config."""
    root = path_in("XDG_CONFIG_HOME", Path.home())
    return root / name if root and root != Path.home() / ".config" else None


def path_in(variable: str, home: Path) -> Path | None:
    """The path in an environment variable, with `home` for `~`."""
    if not (spelled := os.environ.get(variable, "").strip()):
        return None
    path = Path(spelled)
    return home.joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path.expanduser().absolute()
