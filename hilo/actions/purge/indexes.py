"""Purging a tree's derived files. A full-text index keeps deleted words, so the snapshot is built anew."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from hilo.actions.notes.index import refresh_after_run
from hilo.conversations import index, store
from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.layout import Home
from hilo.index.snapshot import Snapshot, snapshot_file
from hilo.index.staging import Staging
from hilo.index.vectors import reuse, unembedded
from hilo.index.writer import update_notes
from hilo.memory.agent import Agent
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.notes_folders.tree import load_all
from hilo.memory.tree import NOTES_FOLDERS, Tree


def renew(home: Home, tree: Tree) -> None:
    """Rebuild a tree's index. Only the vectors of text that the notes still hold carry over; no embedder is called."""
    if not tree.runtime.is_dir():
        return
    folder_indexes = _renewed_folders(home, tree)
    with locks.hold(lock := tree.runtime / "index.lock", f"indexing {tree.id}", wait=600):
        previous = Snapshot.open(tree)  # stays readable after its file is deleted
        for entry in set(tree.runtime.iterdir()) - {lock, *folder_indexes, *_wiped_conversations(home, tree)}:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink(missing_ok=True)
        if previous is None:
            return
        with closing(previous), closing(Staging(tree, from_snapshot=False)) as staging:
            notes = tree.list().notes
            update_notes(staging.db, tree, set(notes), notes)
            with suppress(sqlite3.DatabaseError):  # a damaged snapshot only costs its vectors
                reuse(staging.db, previous.db, unembedded(staging.db))
            staging.publish(previous.about.model)


def _renewed_folders(home: Home, tree: Tree) -> list[Path]:
    """Where an agent's notes folders have their indexes, once those are clean. What cannot be rebuilt is deleted."""
    if tree.scope != "agent" or not (place := tree.runtime / NOTES_FOLDERS).is_dir():
        return []
    folders = load_all(tree)[0]
    for left_over in set(place.iterdir()) - {it.runtime for it in folders}:
        shutil.rmtree(left_over) if left_over.is_dir() else left_over.unlink()
    for folder in folders:
        with suppress(NotesUnavailableError):  # raised once the old files are gone
            renew(home, folder)
    return [place]


def _wiped_conversations(home: Home, tree: Tree) -> list[Path]:
    """The files of an agent's conversation index, once they are clean. Its vectors can take hours to make again."""
    try:
        agent = Agent.load(home, tree.root.name) if tree.scope == "agent" else None
    except HiloError:
        return []
    if not agent:
        return []
    index.wipe(agent)
    # A journal that is there now is another process's, and holds nothing from before the wipe.
    return [tree.runtime / f"{store.FILE_NAME}{ending}" for ending in ("", "-journal")]


def embed_again(home: Home, changed: list[str]) -> list[str]:
    """Give the changed passages their vectors. Returns warnings."""
    warnings = []
    for name in home.agent_names():
        try:
            agent = Agent.load(home, name)
        except HiloError:
            continue  # its settings have an alert of their own
        indexed = tuple(f"{it.id}/" for it in (agent.tree, *agent.enrolments()) if snapshot_file(it).exists())
        if any(place.startswith(indexed) for place in changed):
            warnings += refresh_after_run(agent)
    return warnings
