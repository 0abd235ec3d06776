"""Writing to trees. A revision is recorded, then applied to the files, then marked applied.

The order is what survives a crash: whoever comes next finds the record and finishes it, or, if a person has
edited one of its notes meanwhile, takes it back.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.database import Database, transaction
from hilo.home.files import sync, write_atomically
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.memory.changes import Change, Draft
from hilo.memory.history import catalog, ledger, versions
from hilo.memory.history.ledger import kept_text
from hilo.memory.paths import UnsafePathError
from hilo.memory.purged import Purged
from hilo.memory.tree import Tree, UnreadableNoteError
from hilo.text import lines


class ConflictError(HiloError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was edited by hand in the meantime, and that edit is kept.", "Try again.")


def publish(home: Home, db: Database, draft: Draft, on_record: Callable[[int], None] = lambda _: None) -> int:
    """Apply the whole draft, merged with any hand edits, or none of it. `on_record` joins the record's transaction."""
    tree_ids = {change.tree for change in draft.changes}
    with writing(home, db, tree_ids) as trees:
        for tree in trees.values():
            ledger.notice_hand_edits(db, tree)
        return commit(db, trees, draft, on_record)


def commit(
    db: Database, trees: dict[str, Tree], draft: Draft, on_record: Callable[[int], None] = lambda _: None
) -> int:
    """`publish` for a caller that is already `writing` and has noticed the hand edits."""
    if purged := Purged.load(db):
        draft = purged.kept_out_of(draft)
    merged = [_on_current_text(trees[change.tree], change) for change in draft.changes]
    with transaction(db):
        revision = ledger.record(db, replace(draft, changes=merged))
        on_record(revision)
        if not merged:
            # Recovery finds a revision by its notes, so one without any must never be left half done.
            ledger.mark_applied(db, revision)
            return revision
    _finish(db, trees, revision)
    return revision


def note_hand_edits(home: Home, db: Database, tree: Tree) -> list[str]:
    """Lock a tree and record its hand edits. Returns a message for each note that could not be read."""
    with writing(home, db, [tree.id]):
        return ledger.notice_hand_edits(db, tree)


def current_notes(home: Home, db: Database, tree: Tree) -> dict[str, str]:
    """Every note as history keeps it, hand edits included."""
    with writing(home, db, [tree.id]):
        ledger.notice_hand_edits(db, tree)
        return ledger.known_notes(db, tree)


def recover(home: Home, db: Database, tree_ids: Collection[str]) -> None:
    """Finish or take back any revision that a crash cut off in these trees. Readers call this first."""
    for revision in catalog.unfinished(db, tree_ids):
        with _locked(home, {tree for tree, _ in versions.changed_notes(db, revision)}) as trees:
            # The revision's writer may have been alive, and have finished while we waited for the lock.
            if revision in catalog.unfinished(db, trees):
                try:
                    _finish(db, trees, revision)
                except ConflictError:
                    continue  # now marked reverted, which queues its batch again


@contextmanager
def writing(home: Home, db: Database, tree_ids: Collection[str]) -> Iterator[dict[str, Tree]]:
    """Hold these trees' locks, with no revision left unfinished in them."""
    while True:
        recover(home, db, tree_ids)
        with _locked(home, tree_ids) as trees:
            if not catalog.unfinished(db, tree_ids):
                yield trees
                return


@contextmanager
def _locked(home: Home, tree_ids: Collection[str]) -> Iterator[dict[str, Tree]]:
    cleared = frozenset(node_settings(home).cleared_findings)
    with ExitStack() as stack:
        for tree_id in sorted(tree_ids):
            stack.enter_context(locks.hold(home.lock_file(f"tree-{tree_id}"), f"writing to {tree_id}"))
        yield {tree_id: Tree(home.root / tree_id, cleared) for tree_id in tree_ids}


def _on_current_text(tree: Tree, change: Change) -> Change:
    """The change, merged with any hand edit made since it was drafted."""
    current = _current(tree, change.path)
    if current in (change.before, change.after):
        return replace(change, before=current)
    if change.before is None or change.after is None or current is None:
        raise ConflictError(change.path)
    if (merged := lines.merge(change.before, change.after, current)) is None:
        raise ConflictError(change.path)
    return replace(change, before=current, after=merged)


def _finish(db: Database, trees: dict[str, Tree], revision: int) -> None:
    """Write a recorded revision to the files. If any note fails, restore the others and mark it reverted."""
    changes = versions.changes_of(db, revision)
    found: dict[Change, str | None] = {}
    try:
        for change in changes:
            found[change] = _move(trees[change.tree], change.path, change.before, change.after)
    except (ConflictError, OSError):
        for change in changes:
            try:
                _move(trees[change.tree], change.path, change.after, change.before, found.get(change))
            except ConflictError:
                continue  # the person's bytes stay
        ledger.mark_reverted(db, revision)
        raise
    ledger.mark_applied(db, revision)


def _move(tree: Tree, path: str, old: str | None, new: str | None, exact_new: str | None = None) -> str | None:
    """Take one note from `old` to `new`, unless it is there already. Returns the exact text that it replaced."""
    current = _current(tree, path)
    if current == new:
        return None
    file, exact = tree.file(path), tree.read_exact(path)

    def still_old() -> None:
        if current != old or _current(tree, path) != old or tree.read_exact(path) != exact:
            raise ConflictError(path)

    still_old()
    if new is None:
        file.unlink()
        sync(file.parent)
    else:
        write_atomically(file, (exact_new or lines.unmasked(new, old or "", exact or "")).encode(), still_old)
    return exact


def _current(tree: Tree, path: str) -> str | None:
    try:
        return kept_text(tree, path)
    except (UnreadableNoteError, UnsafePathError):
        raise ConflictError(path) from None
