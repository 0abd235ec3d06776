"""The files of settings that a host lays over each other, in which an allow list or a switch may hide Hilo.

Such an obstacle is the owner's or an administrator's policy, so Hilo says what to change and does not change it.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hilo.errors import HiloError
from hilo.hosts.settings.entries import at
from hilo.hosts.settings.formats import Format
from hilo.hosts.settings.host_files import parsed, text_of

# Administrators' settings lie below this folder.
SYSTEM_ROOT = Path("/")
# A list that lets this tool through is taken to let Hilo's tools through.
MAIN_TOOL = "workspace_memory_search"

NO_TOOLS = "sessions do not get Hilo's tools"
SOME_TOOLS = "sessions may lack some of Hilo's tools"
NO_HOOKS = "sessions get no context or recall"


@dataclass(frozen=True)
class Layer:
    file: Path
    settings: Any

    def get(self, *keys: str) -> Any:
        return at(self.settings, keys)

    def listed(self, *keys: str) -> list[Any]:
        found = self.get(*keys)
        return found if isinstance(found, list) else [found] if isinstance(found, str) else []

    def names(self, *keys: str) -> list[str]:
        """The keys of the mapping there."""
        return list(found) if isinstance(found := self.get(*keys), dict) else []

    def obstacle(self, cause: str, effect: str, remedy: str) -> str:
        return f"In {self.file}, {cause}, so {effect}. {remedy}."


def read_layers(files: Iterable[Path], format: Format) -> Iterator[Layer]:
    """The files that exist and parse. A broken one is the host's to complain about, and must not stop `connect`."""
    for file in filter(os.path.isfile, dict.fromkeys(files)):
        try:
            yield Layer(file, parsed(file, format, text_of(file)))
        except (HiloError, OSError):
            continue


def in_force(layers: list[Layer], *keys: str) -> Layer | None:
    """The last layer that sets those keys."""
    return next((layer for layer in reversed(layers) if layer.get(*keys) is not None), None)


def project_files(project: Path | None, *names: str) -> list[Path]:
    """A connection for every folder has too many projects to look at, so the current folder stands for them."""
    with suppress(FileNotFoundError):
        return [(project or Path.cwd()) / name for name in names]
    return []


def system_path(path: str) -> Path:
    return SYSTEM_ROOT / path
