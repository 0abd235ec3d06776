"""Working out what taking revisions back would change. `undo` and `unforget` share this."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import groupby

from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.memory import purged, revisions
from hilo.memory.changes import Cell, Change
from hilo.memory.forgotten import Forgotten
from hilo.memory.history import cells, ledger, origins, trails, versions
from hilo.memory.paths import is_contents_page
from hilo.memory.tree import CONTENTS_PAGE, Tree
from hilo.memory.view import View
from hilo.text import lines
from hilo.text.lines import plain
from hilo.text.patterns import regex
from hilo.text.revert import revert, take_back

_MASK = regex(r"\[redacted [^\]]+\]")


@dataclass(frozen=True)
class Reversal:
    """What an undo would change. The changes leave out whatever is in conflict."""

    changes: list[Change]
    cells: list[Cell]
    conflicts: list[str]
    warnings: list[str]


@contextmanager
def up_to_date(db: Database, view: View, revisions_too: Iterable[int] = ()) -> Iterator[dict[str, Tree]]:
    """Lock the view's tree, and any that these revisions changed, and record hand edits in them."""
    others = (tree for revision in revisions_too for tree, _ in versions.changed_notes(db, revision))
    with revisions.writing(view.home, db, {view.tree.id, *others}) as trees:
        purged.require_finished(db)
        for tree in trees.values():
            if not tree.root.is_dir():
                raise HiloError(f"{tree.root} is gone, so nothing can be changed there.", "Put the folder back.")
            ledger.notice_hand_edits(db, tree)
        yield trees


def require_same(shown: object, now: object) -> None:
    """Raise if a plan has changed since its preview. No lock is held while a person reads a preview."""
    if shown != now:
        raise HiloError("Memory changed while you were looking at the preview.", "Nothing was changed; try again.")


def reverse(
    db: Database, trees: Mapping[str, Tree], taken: Sequence[int], *, aside_from: int = 0, insist: bool = False
) -> Reversal:
    """Work out how to take back the revisions in `taken`, which are newest first.

    Forgotten words stay out, except those of the forgetting `aside_from`, which is being restored.
    """
    forgotten = Forgotten.load(db, *trees, aside_from=aside_from)
    steps = [change for revision in taken for change in versions.changes_of(db, revision)]
    if aside_from:
        steps = _where_they_are_now(db, steps, taken[0])
    whole = Reversal([], [cell for revision in taken for cell in _reversed_cells(db, revision, forgotten)], [], [])
    whole.cells.extend(Cell("revisions", revision, "undone", 0, 1) for revision in taken)
    for tree_id in sorted({step.tree for step in steps}):
        its_steps = [step for step in steps if step.tree == tree_id]
        changes, conflicts, warnings = _in_tree(
            trees[tree_id], its_steps, Forgotten.load(db, tree_id, aside_from=aside_from), insist
        )
        conflicts += _moved_away(db, taken, its_steps)
        where = "" if trees[tree_id].scope == "agent" else f"In {tree_id}: "
        whole.changes.extend(changes)
        whole.conflicts.extend(where + it for it in dict.fromkeys(conflicts))
        whole.warnings.extend(where + it for it in dict.fromkeys(warnings))
    return whole


def _where_they_are_now(db: Database, steps: list[Change], since: int) -> list[Change]:
    """Point each change at its note's present path, so that forgotten lines return to a note that has moved."""
    paths = trails.trails(db, [(it.tree, it.path, since) for it in steps])
    return [it if it.after is None else replace(it, path=paths[it.tree, it.path, since][-1]) for it in steps]


def _in_tree(
    tree: Tree, steps: list[Change], forgotten: Forgotten, insist: bool
) -> tuple[list[Change], list[str], list[str]]:
    """Reverse the steps in one tree. Returns the changes, conflicts and warnings."""
    present = {change.path: ledger.kept_text(tree, change.path) for change in steps}
    notes, conflicts, warnings = dict(present), [], []
    # Contents pages come last, so that they keep their links to notes that later edits keep alive.
    for step in sorted(steps, key=lambda change: is_contents_page(change.path)):
        before, after = (it and forgotten.cut(it, step.path, present[step.path]) for it in (step.before, step.after))
        if set(lines.split(step.before or "")) - set(lines.split(before or "")) - set(lines.split(step.after or "")):
            warnings.append(f"Forgotten text stays out of {step.path}. `hilo forget --list` shows why.")
        alive = [it.path for it in steps if it.before is None and notes[it.path] and not is_contents_page(it.path)]
        links = [f"{path})" for path in alive] if is_contents_page(step.path) else []
        reverted = take_back(before, after, notes[step.path], keep=links, insist=insist)
        notes[step.path] = reverted.text
        conflicts += [f"{step.path} {clash}." for clash in reverted.clashes]
    changes = [
        Change(tree.id, path, present[path], notes[path]) for path in sorted(notes) if notes[path] != present[path]
    ]
    risks = {change.path: problem for change in changes if (problem := credential_at_risk(tree, change))}
    conflicts += risks.values()
    changes = [change for change in changes if change.path not in risks]
    warnings += [warning for change in changes for warning in _inexact(change)]
    return changes, conflicts, warnings


def credential_lines(tree: Tree, change: Change) -> Counter[str]:
    """The lines of the note, as history masks them, that hold a real credential."""
    exact = tree.read_exact(change.path) or ""
    return Counter(lines.masked_lines(tree.masked(exact), exact))


def credential_at_risk(tree: Tree, change: Change, *, may_go: bool = False) -> str | None:
    """Why a change would lose a credential, or None. `may_go` allows removing one on purpose.

    History has only a mask for a credential, so it can neither restore one nor tell two of them apart.
    """
    before, after = (Counter(plain(text or "").split("\n")) for text in (change.before, change.after))
    risk = any(after[it] != before[it] and (after[it] or not may_go) for it in credential_lines(tree, change))
    # A value that `hilo scan --clear` has since freed is masked in older revisions only.
    masks = (".+".join(map(re.escape, _MASK.split(it))) for it in after - before if _MASK.search(it) and not may_go)
    if risk or any(re.fullmatch(mask, it) for mask in masks for it in before - after if not _MASK.search(it)):
        return f"{change.path} would lose a credential, of which history has only a mask. Edit that line by hand."
    return None


def require_credentials_kept(tree: Tree, change: Change, *, may_go: bool = False) -> None:
    if risk := credential_at_risk(tree, change, may_go=may_go):
        raise HiloError(risk, "Nothing was changed.")


def drop_empty_folders(tree: Tree, changes: Iterable[Change]) -> None:
    for change in (it for it in changes if it.tree == tree.id):
        folder = (tree.memory / change.path).parent
        with suppress(OSError):  # it holds something
            while change.after is None and folder != tree.memory:
                folder.rmdir()
                folder = folder.parent


def _moved_away(db: Database, taken: Sequence[int], steps: list[Change]) -> Iterator[str]:
    """A conflict for each added line that has since moved to another note, where the undo would miss it."""
    written = {(step.path, origins.wording(line)) for step in steps for line in lines.without_ends(step.after or "")}
    for step in steps:
        for line in origins.difference(step)[1]:
            for path in origins.notes_holding(db, step.tree, line, taken):
                if (path, origins.wording(line)) not in written:
                    yield f"The line {line.strip()[:80]!r} has moved from {step.path} to {path} since."


def _inexact(change: Change) -> Iterator[str]:
    """Warnings about what a change cannot restore exactly."""
    if any(_MASK.search(line) for line in origins.difference(change)[1]):
        yield f"{change.path} gets a line back with a [redacted …] mask: history never holds the value itself."
    if change.path == CONTENTS_PAGE and change.before is None and "](memory/" in (change.after or ""):
        yield f"{CONTENTS_PAGE} comes back inside memory/. Move it up beside that folder to mend its links."


def _reversed_cells(db: Database, revision: int, forgotten: Forgotten) -> Iterator[Cell]:
    for _, group in groupby(cells.of_revision(db, revision), key=lambda cell: (cell.table, cell.row)):
        row = [(cell, cells.present_value(db, cell)) for cell in group]
        for cell, now in row:
            if now is None:
                continue
            if cell.column == "text":  # merged with later edits, as a note is
                yield replace(
                    cell, before=now, after=forgotten.cut(revert(str(cell.before), str(cell.after), str(now)))
                )
            elif earlier := cells.rules_of(cell.table).earlier:
                yield replace(cell, before=now, after=earlier(db, cell))
            elif all(it.after == value for it, value in row):  # else a later run has taken that message
                yield replace(cell, before=now, after=cell.before)
