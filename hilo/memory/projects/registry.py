"""Recognising the project of a folder. This module alone writes the project tables."""

from itertools import count
from pathlib import Path

from hilo import clock
from hilo.home.database import Database, transaction
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import GENERAL


def project_at(db: Database, root: str) -> Project | None:
    """The project of a repository's root or a plain folder, which is recorded when it is first seen."""
    if not root.startswith("/") or Path.home().resolve().is_relative_to(root):
        return None
    its_id = _known(db, root) or _add(db, root)
    return Projects.load(db).get(its_id)


def _known(db: Database, root: str) -> int | None:
    row = db.execute("SELECT project FROM project_folders WHERE folder = ?", (root,)).fetchone()
    return row[0] if row else None


def _add(db: Database, root: str) -> int:
    with transaction(db):
        if known := _known(db, root):
            return known
        taken, plain = {GENERAL, *Projects.load(db).by_name}, Path(root).name
        name = next(it for n in count(1) if (it := plain if n == 1 else f"{plain}-{n}").casefold() not in taken)
        added = db.execute("INSERT INTO projects (name, seen_at) VALUES (?, ?) RETURNING id", (name, clock.stamp()))
        (its_id,) = added.fetchone()
        db.execute("INSERT INTO project_names VALUES (?, ?)", (name.casefold(), its_id))
        db.execute("INSERT INTO project_folders VALUES (?, ?)", (root, its_id))
        return int(its_id)
