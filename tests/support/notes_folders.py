"""Folders of the owner's own notes."""

import json
from pathlib import Path

from tests.support.cli import hilo

BREAD = "---\ntags: [baking]\n---\n# Bread\n\nThe sourdough proves for fourteen hours.\n"
VAULT = {"Recipes/Rye bread.md": BREAD, "Diary.md": "Marisol lent me her kayak.\n", ".obsidian/app.json": "{}"}


def folder_with(files, path="Vault"):
    """A folder under the home folder, with these files added to it."""
    (folder := Path.home() / path).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def added(files, *options, path="Vault"):
    hilo("source", "add", "notes", folder := folder_with(files, path), *options)
    return folder


def obsidian_excludes(*filters):
    return {".obsidian/app.json": json.dumps({"userIgnoreFilters": filters})}


def found(query, *options):
    """The paths of a search's hits in notes folders."""
    return [it["path"] for it in hilo("search", query, "--json", *options).json["hits"] if it["tree"] == "folder"]


def state_of(folder):
    """Everything that a write would change, even one that was taken back: a folder's times show what came and went."""
    places = {it: it.lstat() for it in (folder, *folder.rglob("*"))}
    return {it: (its.st_ino, its.st_mode, its.st_size, its.st_mtime_ns, its.st_ctime_ns) for it, its in places.items()}
