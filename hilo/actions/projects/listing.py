"""The home's projects, with what each holds and which of them may be one."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from hilo.capture import repositories
from hilo.consolidate import late_labels
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory.projects import exclusions, folders, matching, registry
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import labels_by_line
from hilo.memory.projects.sighting import Sighting
from hilo.memory.tree import Tree


@dataclass(frozen=True)
class Listed:
    name: str
    # Those that still exist come first, and worktrees last.
    folders: list[str]
    remotes: list[str]
    conversations: int
    notes: int
    last_used_at: str | None
    excluded: bool


@dataclass(frozen=True)
class Suggestion:
    """A merge that the owner should consider."""

    project: str
    into: str
    reason: str
    command: str


@dataclass(frozen=True)
class Listing:
    projects: list[Listed]
    suggested_merges: list[Suggestion]
    excluded_folders: list[str]


def list_projects(home: Home, *, empty_too: bool = False) -> Listing:
    """Every agent's projects, the most recently used first. One counts once Hilo holds something of it."""
    with database.connect(home) as db:
        late_labels.catch_up(home, db)
        projects, known, off = Projects.load(db), registry.sightings(db), exclusions.excluded_folders(db)
        (conversations, last_used), notes = _use(db, projects), _notes(home, projects)
    has_left, seen = cache(repositories.has_left), defaultdict[Project, list[Sighting]](list)
    for it in reversed(known):
        seen[projects.by_id[it.project]].append(it.sighting)
    used = {it for it in projects if empty_too or it in last_used or notes[it] or it.excluded}
    # An empty repository that may be one of those is listed too, so that the two can be merged.
    candidates = [it for it in known if projects.by_id[it.project] in used or it.sighting.is_repository]
    doubts = [it for it in matching.doubts(candidates, projects, has_left) if it.newer in used or it.older in used]
    shown, listed = used.union(*((it.newer, it.older) for it in doubts)), {}
    for project in projects:
        sightings = sorted(seen[project], key=lambda it: (has_left(it), folders.is_a_worktree(it.folder)))
        if project in shown:
            listed[project] = Listed(
                name=project.name,
                folders=list(dict.fromkeys(it.folder for it in sightings)),
                remotes=list(dict.fromkeys(it.remote for it in sightings if it.remote)),
                conversations=conversations[project],
                notes=notes[project],
                last_used_at=last_used.get(project),
                excluded=project.excluded,
            )
    return Listing(
        sorted(listed.values(), key=lambda it: it.last_used_at or "", reverse=True),
        [Suggestion(new.name, old.name, why, f"hilo project merge {new.name} {old.name}") for new, old, why in doubts],
        list(map(str, off)),
    )


def _use(db: Database, projects: Projects) -> tuple[Counter[Project], dict[Project, str]]:
    """How many conversations each project has, and when its last message or handover was written."""
    conversations, last_used = Counter[Project](), dict[Project, str]()
    rows = db.execute(
        "SELECT project, count(DISTINCT conversation), max(at) FROM messages GROUP BY project"
        " UNION ALL SELECT project, 0, max(through) FROM handovers WHERE state = 'live' GROUP BY project"
    )
    for its_id, number, at in rows:
        if project := projects.get(its_id):
            conversations[project] += number
            last_used[project] = max(at, last_used.get(project, ""))
    return conversations, last_used


def _notes(home: Home, projects: Projects) -> Counter[Project | None]:
    found = Counter[Project | None]()
    for tree in (Tree(home.root / it) for it in home.tree_ids()):
        for path in tree.list().notes:
            with suppress(HiloError):  # `hilo status` names a note that cannot be read
                found.update({it.project(projects) for it in labels_by_line(path, tree.read_exact(path) or "").labels})
    return found
