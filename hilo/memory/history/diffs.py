"""A change to a note as people are shown it: its kind, its size and its diff."""

from collections import Counter
from dataclasses import dataclass

from hilo.memory.changes import Change
from hilo.memory.scopes import Scope, labelled, of_tree
from hilo.text import lines


@dataclass(frozen=True)
class NoteChange:
    path: str
    change: str  # created, changed or deleted
    added: int
    removed: int
    diff: str | None = None
    tree: Scope = "agent"
    # The name of that agent, workspace or user.
    tree_name: str = ""

    @property
    def label(self) -> str:
        return labelled(self.tree, self.path)


def described(change: Change, with_diff: bool = True) -> NoteChange:
    before, after = (Counter(lines.without_ends(text or "")) for text in (change.before, change.after))
    shared = (before & after).total()
    kind = "created" if change.before is None else "deleted" if change.after is None else "changed"
    scope = of_tree(change.tree)
    text = lines.unified_diff(labelled(scope, change.path), change.before, change.after) if with_diff else None
    added, removed = after.total() - shared, before.total() - shared
    return NoteChange(change.path, kind, added, removed, text, scope, change.tree.rpartition("/")[2])
