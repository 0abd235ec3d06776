"""The overlays of all the trees that one batch reaches."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from hilo.consolidate.handovers import Handover
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.receipt import Receipt
from hilo.errors import HiloError
from hilo.memory import scopes
from hilo.memory.changes import Change
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.labels import labels_by_line
from hilo.memory.scopes import Scope
from hilo.memory.tree import Tree
from hilo.memory.view import UNKNOWN_USER

_UNAVAILABLE = {
    "folder": ("A notes folder cannot be read or changed in this turn.", "Use the agent's own notes."),
    "workspace": ("This batch belongs to no workspace.", "Use the agent's tree."),
    "user": ("This batch has no known user.", "Leave out what is personal to them; put it in no other tree."),
}


class Chore(Protocol):
    """Work on the notes that a batch has in place of messages."""

    # The first message's template in turn/prompts/, which is given the chore.
    template: str

    def objections(self, overlay: Overlay) -> Iterator[str]:
        """Why the staged edits go beyond the chore."""

    def closings(self, receipt: Receipt) -> list[Handover]:
        """The handovers that the receipt closes, of those that it may."""


class Staging:
    def __init__(
        self,
        overlays: Sequence[Overlay],
        person: str | None = None,
        *,
        serves_others: bool = False,
        projects: Projects | None = None,
        chore: Chore | None = None,
    ) -> None:
        """With `serves_others`, people other than the speaker see the agent's own tree."""
        self.overlays: dict[Scope, Overlay] = {overlay.tree.scope: overlay for overlay in overlays}
        self.own = self.overlays["agent"]
        self.person, self.serves_others = person, serves_others or person == UNKNOWN_USER
        self.projects = projects or Projects({}, {})
        self.chore = chore
        # The lines that the model tried to write to a user's tree when the batch has none.
        self.withheld: list[str] = []

    def __iter__(self) -> Iterator[Overlay]:
        return iter(self.overlays.values())

    @property
    def shared_trees(self) -> list[Tree]:
        return [overlay.tree for overlay in self if overlay is not self.own]

    @property
    def user_is_unknown(self) -> bool:
        return self.person == UNKNOWN_USER

    def locate(self, place: str, tree: str | None = None) -> tuple[Overlay, str]:
        scope, path = scopes.unlabelled(place, tree)
        if scope not in self.overlays:
            raise HiloError(*_UNAVAILABLE[scope])
        return self.overlays[scope], self.overlays[scope].safe(path)

    def project_of(self, overlay: Overlay, path: str, line: int = 1) -> Project | None:
        return labels_by_line(path, overlay.notes.get(path, "")).at(line).project(self.projects)

    def changes(self) -> list[Change]:
        return [change for overlay in self for change in overlay.changes()]

    def added_lines(self) -> list[str]:
        return [line for overlay in self for path in overlay.changed_paths() for line in overlay.added_lines(path)]
