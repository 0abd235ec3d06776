"""The folder of a chat. Cursor records only a slug of it, in which every run of other signs is one dash."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hilo.capture.readers.lines import numbered_records
from hilo.capture.readers.records import Record, as_record, blocks, inner, string
from hilo.memory.projects.folders import is_inside

_TRANSCRIPTS = "agent-transcripts"
_SIGNS = re.compile(r"[^A-Za-z0-9]+")
_PATH_ARGUMENTS = ("path", "file_path", "working_directory", "target_directory")


def slug(folder: str) -> str:
    return _SIGNS.sub("-", folder).strip("-")


def possible_folders(transcript: Path) -> list[str]:
    """One folder if it is known, none for a chat outside any, and several if nothing tells them apart."""
    project = next((it.parent for it in transcript.parents if it.name == _TRANSCRIPTS), None)
    if project is None:
        return []
    name = project.name
    if recorded := next((it for it in _recorded(project, transcript.stem) if slug(it) == name), None):
        return [recorded]
    leading = list(_leading_to(name, "/"))
    on_disk = [it for it in leading if slug(it) == name]
    # A name without a Latin letter adds nothing to a slug, so a repository's own subfolders may fit too.
    repositories = [it for it in on_disk if _is_repository(it)]
    on_disk = [it for it in on_disk if not any(it != outer and is_inside(it, outer) for outer in repositories)]
    if len(on_disk) == 1:
        return on_disk
    worked_in = [str(it) for path in _paths_in(transcript) for it in (path, *path.parents) if slug(str(it)) == name]
    if shown := [it for it in worked_in if it in on_disk or not on_disk]:
        return [max(shown, key=len) if on_disk else min(shown, key=len)]
    if on_disk or not leading:
        return on_disk
    # The folder is gone. What is left of its path still says where it was, and the rest has to do as its name.
    # A gone `shop-api` is more likely than a gone `shop/api`, and must not pass for a part of the project `shop`.
    projects = [it for it in leading if _is_repository(it) and not is_inside(str(Path.home().resolve()), it)]
    outside = [it for it in leading if not any(is_inside(it, project) for project in projects)]
    parent = max(outside, key=lambda it: len(slug(it)), default="")
    return [f"{parent}/{name[len(slug(parent)) :].lstrip('-')}"] if slug(parent) else []


def _is_repository(folder: str) -> bool:
    return os.path.lexists(f"{folder}/.git")


def _recorded(project: Path, chat: str) -> Iterator[str]:
    """The CLI writes the folder down, and the editor does not."""
    roots = {project.parent.parent, Path.home() / ".cursor"}
    chats = [folder / chat / "meta.json" for root in roots for folder in root.glob("chats/*")]
    for file in (*chats, project / ".workspace-trusted"):
        with suppress(OSError, UnicodeDecodeError):
            record = as_record(file.read_text("utf-8-sig"))
            yield string(record, "cwd") or string(record, "workspacePath") or ""


def _leading_to(name: str, parent: str) -> Iterator[str]:
    """The folders on disk with whose slugs the name begins."""
    with suppress(OSError):
        for entry in sorted(os.scandir(parent), key=lambda it: it.name):
            # A link that adds nothing to the slug could lead in a circle.
            follows_links = bool(slug(entry.name))
            if f"-{name}-".startswith(f"-{slug(entry.path)}-") and entry.is_dir(follow_symlinks=follows_links):
                yield entry.path
                yield from _leading_to(name, entry.path)


def _paths_in(transcript: Path) -> Iterator[Path]:
    for _, record in numbered_records(str(transcript), 1):
        for call in blocks(inner(record, "message").get("content"), "tool_use"):
            arguments: Record = inner(call, "input")
            named = (string(arguments, key) or "" for key in _PATH_ARGUMENTS)
            yield from (Path(it) for it in named if it.startswith("/"))
