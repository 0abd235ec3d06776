"""Listing what in the notes needs a look, and settling or dismissing it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from hilo.capture import projects
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory import memories, memos, reversal, revisions
from hilo.memory.agent import Agent
from hilo.memory.changes import OWNER, Change, Draft
from hilo.memory.history import ledger
from hilo.memory.history.diffs import described
from hilo.memory.projects.labels import GENERAL
from hilo.memory.tree import change_mark
from hilo.memory.view import View
from hilo.review import marks
from hilo.review.findings import Finding, Remedy
from hilo.review.survey import period, survey
from hilo.text import lines


@dataclass(frozen=True)
class Review:
    findings: list[Finding]
    dismissed: list[Finding]
    warnings: list[str]


@dataclass(frozen=True)
class Settled:
    id: str
    path: str
    revision: int
    diff: str | None


def review(view: View, project: str | None = None) -> Review:
    """`project` is a name, a folder or `general`. Without one, every project is looked at."""
    basis = (view.agent.name, project, change_mark(view.home.database_file.stat()), period())
    return memos.kept(view.tree, "review", lambda: _review(view, project), basis)


def _review(view: View, project: str | None) -> Review:
    wanted = projects.chosen(view, project) if project and project.lower() != GENERAL else None
    with database.connect(view.home) as db:
        found, dismissed = survey(db, view), marks.marked(db, view.agent.name, marks.DISMISSED)
    chosen = [it for it in found.findings if not project or it.project == wanted]
    return Review(
        [it for it in chosen if it.id not in dismissed], [it for it in chosen if it.id in dismissed], found.warnings
    )


def counts(home: Home, names: Sequence[str]) -> dict[str, int]:
    """How many findings each agent has. One whose notes are elsewhere or cannot be read is left out."""
    found = {}
    for name in set(names).intersection(home.agent_names()):
        with suppress(HiloError):  # the status names the cause
            if not (agent := Agent.load(home, name)).settings.on_main_node:
                found[name] = len(review(View(agent)).findings)
    return found


def settle(view: View, finding_id: str, how: str) -> Settled:
    """Make one of a finding's edits as a revision. The id finds the lines wherever in their notes they stand by now."""
    tree = view.tree
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        (finding,) = _named(db, view, [finding_id])
        if not (remedy := next((it for it in finding.remedies if it.name == how.lower()), None)):
            ways = " or ".join(it.name for it in finding.remedies) or "`hilo handover close`"
            raise UsageError(f"{how[:40]!r} does not settle {finding.id}.", f"Use {ways}.")
        path = remedy.old.path
        before = ledger.kept_text(tree, path)
        edited = _edited(lines.plain(before or ""), remedy)
        change = Change(tree.id, path, before, None if edited is None else lines.in_style_of(before, edited))
        reversal.require_credentials_kept(tree, change)
        draft = Draft(OWNER, f"Settled review finding {finding.id} in {path}.", [change], owner=view.agent.tree.id)
        return Settled(finding.id, path, revisions.commit(db, trees, draft), described(change).diff)


def dismiss(view: View, finding_ids: Sequence[str], *, undo: bool = False) -> list[str]:
    """Keep findings out of the list, the report and the weekly run, for as long as their lines stay the same."""
    with database.connect(view.home) as db:
        ids = [it.id for it in _named(db, view, finding_ids)]
        (marks.remove if undo else marks.add)(db, view.agent.name, marks.DISMISSED, ids)
    return ids


def _named(db: Database, view: View, finding_ids: Sequence[str]) -> list[Finding]:
    found = {it.id: it for it in survey(db, view).findings}
    wanted = dict.fromkeys(it.strip().lower() for it in finding_ids)
    if unknown := [it for it in wanted if it not in found]:
        cause = f"There is no finding {unknown[0][:40]!r}; it may be settled, or its lines may have changed."
        raise HiloError(cause, "Nothing was changed; see `hilo review`.")
    return [found[it] for it in wanted]


def _edited(note: str, remedy: Remedy) -> str | None:
    """The note after the remedy, or None for an explicit memory that has nothing left to say."""
    every, span = note.split("\n"), slice(remedy.old.start_line - 1, remedy.old.end_line)
    if "\n".join(every[span]).rstrip() != remedy.old.text.rstrip():
        raise revisions.ConflictError(remedy.old.path)
    every[span] = [remedy.new] if remedy.new else []
    edited = "\n".join(every)
    return edited if not (memory := memories.parse(edited)) or memory.text.strip() else None
