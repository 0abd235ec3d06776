"""The overlays of all the trees that one batch reaches."""

from collections.abc import Iterator, Sequence

from hilo.consolidate.overlay import Overlay
from hilo.errors import HiloError
from hilo.memory import scopes
from hilo.memory.scopes import Scope
from hilo.memory.tree import Tree

_UNAVAILABLE = {
    "workspace": ("This batch belongs to no workspace.", "Use the agent's tree."),
    "user": ("This batch has no known user.", "Leave out what is personal to them; put it in no other tree."),
}


class Staging:
    def __init__(self, overlays: Sequence[Overlay], *, has_users: bool = False) -> None:
        """With `has_users` the agent keeps people apart, so that its own tree is wider than one person's."""
        self.overlays: dict[Scope, Overlay] = {overlay.tree.scope: overlay for overlay in overlays}
        self.own = self.overlays["agent"]
        self.has_users = has_users
        # What was meant for a user's tree that this batch does not have.
        self.withheld: list[str] = []

    def __iter__(self) -> Iterator[Overlay]:
        return iter(self.overlays.values())

    @property
    def shared_trees(self) -> list[Tree]:
        return [overlay.tree for overlay in self if overlay is not self.own]

    @property
    def user_is_unknown(self) -> bool:
        return self.has_users and "user" not in self.overlays

    def locate(self, place: str, tree: str | None = None) -> tuple[Overlay, str]:
        scope, path = scopes.unlabelled(place, tree)
        if scope not in self.overlays:
            raise HiloError(*_UNAVAILABLE[scope])
        return self.overlays[scope], self.overlays[scope].safe(path)

    def added_lines(self) -> list[str]:
        return [line for overlay in self for path in overlay.changed_paths() for line in overlay.added_lines(path)]
