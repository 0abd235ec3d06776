"""The record of projects, their names and their sightings. This module alone writes those tables."""

from dataclasses import astuple, fields, replace
from sqlite3 import Row

from hilo import clock
from hilo.errors import HiloError
from hilo.home.database import Database, transaction
from hilo.memory.changes import Cell
from hilo.memory.history import cells
from hilo.memory.projects import matching, names
from hilo.memory.projects.catalog import Project, Projects, get
from hilo.memory.projects.matching import HasLeft
from hilo.memory.projects.sighting import Known, Sighting

_PARTS = ", ".join(it.name for it in fields(Sighting))
_SELECT = f"SELECT project, seen_at, {_PARTS} FROM project_sightings"


def find(db: Database, sighting: Sighting) -> Known | None:
    """The record of just this sighting. It is one look-up, and all that a known folder costs."""
    row = db.execute(f"{_SELECT} WHERE identity = ?", (sighting.identity,)).fetchone()
    return _known(row) if row else None


def sightings(db: Database) -> list[Known]:
    """Every sighting, oldest first."""
    return list(map(_known, db.execute(f"{_SELECT} ORDER BY id")))


def recognise(db: Database, sighting: Sighting, has_left: HasLeft) -> Project:
    """The project that `record` would give, with nothing written. One that would be new has the id 0."""
    projects, storable = Projects.load(db), _storable(db, sighting)
    found = projects.get(matching.match(storable, sightings(db), projects, has_left))
    return found or Project(0, names.free(storable, projects.by_name))


def record(db: Database, sighting: Sighting, has_left: HasLeft, into: int | None = None) -> int:
    """Add a sighting to the project `into`, else to the one that it belongs to or a new one, and return the id."""
    storable = _storable(db, sighting)
    with transaction(db):
        if known := find(db, sighting):
            return known.project
        projects = Projects.load(db)
        its_id = into or matching.match(storable, sightings(db), projects, has_left)
        its_id = its_id or _add(db, names.free(storable, projects.by_name))
        # A sighting that had only the path to go by must now lead to the repository that is there.
        db.execute(
            "DELETE FROM project_sightings WHERE folder = ? AND ? AND mark NOT LIKE 'git%' AND remote = ''"
            " AND project <> ?",
            (storable.folder, storable.is_repository, its_id),
        )
        if storable.birth:
            # A remote that this repository has given up, such as a template's, no longer leads to its project.
            db.execute(
                "UPDATE project_sightings SET remote = :remote, project = :project, identity = id"
                " WHERE mark = :mark AND remote <> :remote AND :remote <> ''",
                {"remote": storable.remote, "project": its_id, "mark": storable.mark},
            )
        db.execute(
            f"INSERT INTO project_sightings (identity, project, seen_at, {_PARTS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (sighting.identity, its_id, clock.stamp(), *astuple(storable)),
        )
        return its_id


def note_first_commit(db: Database, sighting: Sighting) -> None:
    """Add the first commit to a sighting that was recorded without one."""
    with transaction(db):
        update = "UPDATE project_sightings SET first_commit = ? WHERE identity = ?"
        db.execute(update, (sighting.first_commit, sighting.identity))


def set_excluded(db: Database, project: Project, excluded: bool) -> None:
    ids = Projects.load(db).ids_of(project)
    db.executemany("UPDATE projects SET excluded = ? WHERE id = ?", ((excluded, it) for it in ids))


def renaming(project: Project, name: str) -> list[Cell]:
    return [Cell("projects", project.id, "name", project.name, name)]


def keep_names(db: Database, project: Project, *its_names: str) -> None:
    """Have these names lead to the project whenever they are no project's present name."""
    rows = ((name.casefold(), project.id) for name in its_names)
    db.executemany("INSERT OR REPLACE INTO project_names VALUES (?, ?)", rows)


def merging(project: Project, into: Project) -> list[Cell]:
    return [Cell("projects", project.id, "merged_into", 0, into.id)]


def _add(db: Database, name: str) -> int:
    added = db.execute("INSERT INTO projects (name, seen_at) VALUES (?, ?) RETURNING id", (name, clock.stamp()))
    return int(added.fetchall()[0][0])


def _known(row: Row) -> Known:
    return Known(row[0], Sighting(*row[2:]), row[1])


def _storable(db: Database, sighting: Sighting) -> Sighting:
    """The sighting without credentials and purged text."""
    from hilo.memory.credentials import redact
    from hilo.memory.purged import Purged

    purged = Purged.load(db)
    folder, in_home, remote = (purged.scrub(redact(it)) for it in (sighting.folder, sighting.in_home, sighting.remote))
    return replace(sighting, folder=folder, in_home=in_home, remote=remote)


def _earlier(db: Database, cell: Cell) -> int | str:
    """The value that an undo puts back. Later renames and merges must be undone first."""
    project, now = get(db, int(cell.row)), cells.present_value(db, cell)
    if cell.column == "name":
        fits = all(it == project or it.name.casefold() != str(cell.before).casefold() for it in Projects.load(db))
    else:
        fits = not cell.before or get(db, int(cell.before)) != project
    if now != cell.after or not fits:
        raise HiloError("That project has been renamed or merged since.", "Undo that first; see `hilo log`.")
    return cell.before


CELLS = cells.Rules(
    read="SELECT name, coalesce(merged_into, 0) AS merged_into FROM projects WHERE id = ?",
    write={
        "name": "UPDATE projects SET name = ? WHERE id = ?",
        "merged_into": "UPDATE projects SET merged_into = nullif(?, 0) WHERE id = ?",
    },
    earlier=_earlier,
)
