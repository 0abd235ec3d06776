"""Every check, over one tree as its files are now. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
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

_PERIOD_SECONDS = 600


@dataclass(frozen=True)
class Survey:
    findings: list[Finding]
    # Why some notes were not looked at.
    warnings: list[str]
    statements: Mapping[Project | None, list[Statement]]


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
    read = memos.of_each_note(tree, "texts", partial(_text_or_problem, tree))
    notes = {path: text for path, text in read.items() if isinstance(text, str)}
    warnings = [*memos.listing(tree).problems, *(str(it) for it in read.values() if not isinstance(it, str))]
    statements = _by_project(notes, projects)
    found = [
        *(it for path, text in notes.items() for it in markup.conflict_markers(path, text, projects)),
        *markup.broken_links(tree, notes, list(read), projects),
        *_in_statements(db, Authors(db, tree), statements, projects),
    ]
    return Survey(found, warnings, statements)


def _text_or_problem(tree: Tree, path: str) -> str | UnreadableNoteError:
    try:
        return tree.read(path) or ""
    except UnreadableNoteError as error:
        return error


def _by_project(notes: Mapping[str, str], projects: Projects) -> dict[Project | None, list[Statement]]:
    by_project: defaultdict[Project | None, list[Statement]] = defaultdict(list)
    for path, text in notes.items():
        # A daily note or an archive records how things stood, and may well differ from today.
        if not (is_contents_page(path) or is_history(path, projects)):
            for statement in statements_in(path, text, projects):
                by_project[statement.project].append(statement)
    return dict(by_project)


def _in_statements(
    db: Database, authors: Authors, by_project: Mapping[Project | None, list[Statement]], projects: Projects
) -> Iterator[Finding]:
    for project, statements in by_project.items():
        yield from contradictions(statements)
        yield from duplicates(statements, authors.is_owners)
        yield from stale.stale_lines(statements, authors.written_on)
        if project and not project.excluded:
            gone = gone_from(Checkouts.of(db, projects, project), statements)
            # A line that names another project may mean that one's file.
            yield from (it for it in gone if set(mentioned(it.lines[0].text, projects)) <= {project})
