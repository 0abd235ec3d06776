"""Copying an existing memory folder into a new agent, with its bytes and names unchanged."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from hilo.errors import HiloError
from hilo.home.files import make_folder
from hilo.memory.paths import is_markdown
from hilo.text.display import count, first_few

MAX_FILES = 100_000
# Beside a memory/ folder, these are an agent's own pages and instructions, not notes on a subject.
_ROOT_FILES = {
    *("MEMORY.md", "PROFILE.md", "CLAUDE.md", "AGENTS.md", "SOUL.md"),
    *("IDENTITY.md", "TOOLS.md", "HEARTBEAT.md", "BOOT.md", "BOOTSTRAP.md"),
}
_NOT_MEMORY = {"node_modules", "__pycache__"}


def copy_in(source: Path, agent_folder: Path, as_notes: bool = False) -> tuple[int, list[str]]:
    """Returns the count of copied files, and a warning about any left. `as_notes` puts every file under memory/."""
    source = source.expanduser().resolve()
    if not source.is_dir():
        raise HiloError(f"{source} is not a folder.", "Give --adopt the folder that holds the notes.")
    if agent_folder.is_relative_to(source):
        raise HiloError(f"{source} holds Hilo's own home.", "Give --adopt just the folder of notes.")
    left: list[Path] = []
    files = []
    for file in _files(source, source, left):
        files.append(file)
        if len(files) > MAX_FILES:
            raise HiloError(f"{source} holds more than {MAX_FILES:,} files.", "Give --adopt just the folder of notes.")
    if not any(is_markdown(file.name) for file in files):
        raise HiloError(f"{source} holds no markdown files.", "Give --adopt the folder that holds the notes.")

    places = {file: "memory" / file for file in files} if as_notes else _places(files)
    left += (file for file in files if file not in places)
    for file, place in places.items():
        make_folder((agent_folder / place).parent)
        shutil.copy2(source / file, agent_folder / place)
        (agent_folder / place).chmod(0o600)
    named = first_few(list(map(str, sorted(left))), 5)
    reason = "hidden, a link, or no part of the memory"
    return len(places), [f"{count(len(left), 'item')} not copied ({reason}): {named}"] if left else []


def _places(files: list[Path]) -> dict[Path, Path]:
    """Where each file goes within the agent's folder."""
    in_memory = {file: file for file in files if file.parts[0] == "memory" and len(file.parts) > 1}
    outside = [file for file in files if file not in in_memory]
    is_workspace = any(str(file) in _ROOT_FILES for file in outside) and (
        in_memory or any(str(file) in ("SOUL.md", "AGENTS.md") for file in outside)
    )
    if not is_workspace:
        only_memory = in_memory and not any(is_markdown(file.name) for file in outside)
        return in_memory if only_memory else {file: "memory" / file for file in files}
    places = in_memory
    for file in outside:
        if str(file) in _ROOT_FILES or (file.parts[0] == "identity" and is_markdown(file.name)):
            places[file] = file
        elif is_markdown(file.name):
            places[file] = "memory/workspace" / file if "memory" / file in in_memory else "memory" / file
    if len(set(places.values())) < len(places):
        raise HiloError("Two of its notes would get the same path.", "Adopt its memory/ folder instead.")
    return places


def _files(source: Path, folder: Path, left: list[Path]) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path = Path(entry.path)
        if entry.name.startswith(".") or entry.name in _NOT_MEMORY or entry.is_symlink():
            left.append(path.relative_to(source))
        elif entry.is_dir():
            yield from _files(source, path, left)
        elif entry.is_file():
            yield path.relative_to(source)
