"""What one agent holds of each project: its notes, its instructions and its open work."""

from dataclasses import dataclass

from hilo.actions.notes import shelves
from hilo.consolidate import live_handovers
from hilo.consolidate.handovers import Handover
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import memos, paths
from hilo.memory.agent import Agent
from hilo.memory.projects import labels
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.tree import PROFILE, Tree

_STANDING = ("instructions.md", PROFILE.lower())


@dataclass(frozen=True)
class Holdings:
    project: Project | None  # None for what is general
    last_at: str | None  # of its newest message
    notes: dict[Tree, list[str]]  # in each of the agent's trees that has some

    @property
    def name(self) -> str:
        return self.project.name if self.project else labels.GENERAL

    @property
    def note_count(self) -> int:
        return sum(map(len, self.notes.values()))


def all_holdings(agent: Agent) -> list[Holdings]:
    """The projects that the agent has notes or conversations of, the most recently used first."""
    with database.connect(agent.home) as db:
        projects, trees = Projects.load(db), [agent.tree, *agent.enrolments()]
        found = [_holdings(db, agent, trees, projects, it) for it in projects]
    return sorted((it for it in found if it.last_at or it.notes), key=lambda it: it.last_at or "", reverse=True)


def holdings(agent: Agent, project: Project | None) -> Holdings:
    with database.connect(agent.home) as db:
        return _holdings(db, agent, [agent.tree, *agent.enrolments()], Projects.load(db), project)


def open_work(agent: Agent, project: Project | None, most: int) -> list[Handover]:
    """The newest handovers with open work, whoever was speaking."""
    with database.connect(agent.home) as db:
        return live_handovers.open_of_project(db, agent.name, _ids(Projects.load(db), project), most)


def instructions_path(tree: Tree, project: Project | None) -> str | None:
    """The note with the project's standing instructions, or the profile for what is general. None if there is none."""

    def by_spelling() -> dict[str, str]:
        return {paths.folded(it): it for it in memos.listing(tree).notes if it.lower().endswith(_STANDING)}

    wanted = labels.instructions_of(project) if project else tree.root_note_path(PROFILE)
    return memos.kept(tree, "instructions", by_spelling).get(paths.folded(wanted))


def _holdings(db: Database, agent: Agent, trees: list[Tree], projects: Projects, project: Project | None) -> Holdings:
    within = "project = ?" if project else "project IS NULL AND ? IS NULL"
    newest = f"SELECT max(at) FROM messages WHERE agent = ? AND {within}"
    times = (db.execute(newest, (agent.name, it)).fetchone()[0] for it in _ids(projects, project))
    notes = {tree: found for tree in trees if (found := shelves.of_project(tree, projects, project))}
    return Holdings(project, max(filter(None, times), default=None), notes)


def _ids(projects: Projects, project: Project | None) -> list[int | None]:
    return [*projects.ids_of(project)] if project else [None]
