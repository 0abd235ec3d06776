"""Every check, over one tree as its files are now. Nothing is written."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from hilo import clock
from hilo.consolidate import live_handovers
from hilo.home.database import Database
from hilo.memory import memos
from hilo.memory.paths import is_contents_page
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.mentions import mentioned
from hilo.memory.tree import Tree, UnreadableNoteError
from hilo.memory.view import View
from hilo.review import markup, stale
from hilo.review.authors import Authors
from hilo.review.checkouts import Checkouts
from hilo.review.contradictions import contradictions
from hilo.review.duplicates import duplicates
from hilo.review.findings import KINDS, Finding
from hilo.review.gone import gone_from
from hilo.review.statements import Statement, statements_in
from hilo.search.corpus import is_history
from hilo.text.link_syntax import Link, links_in

_PERIOD_SECONDS = 600


@dataclass(frozen=True)
class Survey:
    findings: list[Finding]
    # Why some notes were not looked at.
    warnings: list[str]
    statements: Mapping[Project | None, list[Statement]]


@dataclass(frozen=True)
class _Note:
    text: str
    links: list[Link]
    statements: list[Statement]
    conflicts: list[Finding]
    problem: str | None = None


def survey(db: Database, view: View) -> Survey:
    tree, projects = view.tree, Projects.load(db)
    of_notes = memos.kept(tree, "survey", lambda: _of_notes(db, tree, projects), (projects, period()))
    handovers = live_handovers.current(db, view, anyones=True) if tree.scope == "agent" else []
    found = [*of_notes.findings, *stale.stale_handovers(stale.left_open(db, view.agent.name, handovers), projects)]
    distinct = {it.id: it for it in found if not (it.project and it.project.excluded)}
    return replace(of_notes, findings=sorted(distinct.values(), key=lambda it: list(KINDS).index(it.kind)))


def period() -> int:
    """A number that changes every few minutes. Findings also depend on the date, and on the projects' repositories."""
    return int(clock.now().timestamp()) // _PERIOD_SECONDS


def _of_notes(db: Database, tree: Tree, projects: Projects) -> Survey:
    """After one finding is settled, only its note is read again, and only its project's statements are compared."""
    read = memos.of_each_note(tree, "reviewed", partial(_read, tree, projects), projects)
    by_project: defaultdict[Project | None, list[Statement]] = defaultdict(list)
    for statement in (it for note in read.values() for it in note.statements):
        by_project[statement.project].append(statement)
    texts = {path: it.text for path, it in read.items() if not it.problem}
    found = [
        *(it for note in read.values() for it in note.conflicts),
        *markup.broken_links(tree, texts, {path: it.links for path, it in read.items()}, projects),
    ]
    for project, statements in by_project.items():
        compare = partial(_in_statements, db, Authors(db, tree), project, statements, projects)
        found += memos.lasting(tree, f"findings of {project and project.id}", compare, (statements, projects, period()))
    warnings = [*memos.listing(tree).problems, *(it.problem for it in read.values() if it.problem)]
    return Survey(found, warnings, dict(by_project))


def _read(tree: Tree, projects: Projects, path: str) -> _Note:
    try:
        text = tree.read(path) or ""
    except UnreadableNoteError as error:
        return _Note("", [], [], [], str(error))
    # A daily note or an archive records how things stood, and may well differ from today.
    statements = [] if is_contents_page(path) or is_history(path, projects) else [*statements_in(path, text, projects)]
    return _Note(text, links_in(text), statements, [*markup.conflict_markers(path, text, projects)])


def _in_statements(
    db: Database, authors: Authors, project: Project | None, statements: list[Statement], projects: Projects
) -> list[Finding]:
    found = [
        *contradictions(statements),
        *duplicates(statements, authors.is_owners),
        *stale.stale_lines(statements, authors.written_on),
    ]
    if project and not project.excluded:
        gone = gone_from(Checkouts.of(db, projects, project), statements)
        # A line that names another project may mean that one's file.
        found += (it for it in gone if set(mentioned(it.lines[0].text, projects)) <= {project})
    return found
