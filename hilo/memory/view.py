"""A view: the trees that one request may see, and the one that it acts on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.host_registry import ONE_PERSON_HOSTS
from hilo.memory import scopes
from hilo.memory.agent import Agent
from hilo.memory.paths import folded
from hilo.memory.projects.catalog import Project
from hilo.memory.scopes import Scope
from hilo.memory.tree import Tree

if TYPE_CHECKING:
    from hilo.memory.notes_folders.tree import NotesFolder

UNKNOWN_USER = "users/"

# Whose conversations a caller gets: nobody's; only its user's; its user's and its workspace's; those and the owner's.
Hearing = Literal["none", "own", "shared", "all"]


@dataclass(frozen=True)
class View:
    """`View(agent)` sees the agent's own notes alone. `capture.audience.seen_from` adds the shared trees."""

    agent: Agent
    # The workspace's and the user's trees, where the host's configuration names them.
    shared: tuple[Tree, ...] = ()
    # The agent keeps people apart, and this person has no tree that the agent may use.
    user_is_unknown: bool = False
    # Set by `within` and `seeing`, in place of the agent's own tree.
    chosen_tree: Tree | None = None
    # Where the request comes from and the host's id for its session, or "" where the caller did not say.
    folder: str = ""
    session: str = ""
    # The project of that folder. It says what is relevant, and grants nothing.
    project: Project | None = None
    # `conversations.audience.Audience` applies this. A request that is passed on to the daemon must take it along.
    hears: Hearing = "all"
    # The request came with a token, so its folder is another computer's.
    is_remote: bool = False
    # Searched and read beside `trees`. They are not among those, so that no run, context or writer can come upon one.
    notes_folders: "tuple[NotesFolder, ...]" = ()
    # Set by `searching`.
    only_notes_folders: bool = False

    @property
    def is_excluded(self) -> bool:
        """Whether the request comes from a project that is off the record, and is given no memory unasked."""
        return self.project is not None and self.project.excluded

    @property
    def is_owners(self) -> bool:
        """Whether the owner asks, on this computer. Nobody else is told the names of all projects."""
        return self.hears == "all" and not self.is_remote

    @property
    def home(self) -> Home:
        return self.agent.home

    @property
    def tree(self) -> Tree:
        """The tree that the request acts on."""
        return self.chosen_tree or self.agent.tree

    @property
    def trees(self) -> dict[Scope, Tree]:
        return {tree.scope: tree for tree in (self.tree, *self.shared)}

    @property
    def tree_ids(self) -> list[str]:
        return [tree.id for tree in (self.tree, *self.shared)]

    @property
    def person(self) -> str | None:
        """The id of the user's tree, or UNKNOWN_USER. None where the agent does not keep people apart."""
        return self.trees["user"].id if "user" in self.trees else UNKNOWN_USER if self.user_is_unknown else None

    @property
    def workspace_id(self) -> str | None:
        return self.trees["workspace"].id if "workspace" in self.trees else None

    def in_host(self, host: str | None) -> "View":
        """The same request, from that host. Where several people can speak, conversations are off until turned on."""
        if not host or host in ONE_PERSON_HOSTS:
            return self
        view = self.among_others()
        return view if host in self.agent.settings.conversation_hosts else replace(view, hears="none")

    def with_folders(self) -> "View":
        """The same request with the agent's notes folders: all for the owner on this computer, else the shared ones."""
        view = replace(self, notes_folders=self.agent.notes_folders())
        return view if self.is_owners else view.among_others()

    def among_others(self) -> "View":
        """The same request, where the owner may not be the one who asks."""
        return replace(self, notes_folders=tuple(it for it in self.notes_folders if it.settings.share))

    def folder_of(self, path: str) -> "NotesFolder | None":
        """The notes folder whose name the path starts with."""
        return next((it for it in self.notes_folders if it.name == folded(path.partition("/")[0])), None)

    def searching(self, scope: str | None) -> "View":
        """The same request, narrowed for a search to one scope if one is named."""
        if not scope or scopes.checked(scope) != "folder":
            return self.within(scope) if scope else self
        if not self.notes_folders:
            raise scopes.UnavailableError("folder")
        return replace(self, shared=(), only_notes_folders=True)

    def within(self, scope: str) -> "View":
        """The same request, seeing and acting on that scope's tree alone."""
        if scopes.checked(scope) == "folder":
            raise HiloError("A notes folder can only be searched and read.", "Use the agent, workspace or user tree.")
        if not (tree := self.trees.get(scopes.checked(scope))):
            raise scopes.UnavailableError(scopes.checked(scope))
        return replace(self, chosen_tree=tree, shared=(), notes_folders=())

    def seeing(self, tree_ids: Sequence[str]) -> "View":
        """The same request with those of the trees that the agent may use now, acting on the first."""
        allowed = {tree.id: tree for tree in (self.agent.tree, *self.agent.enrolments())}
        if tree_ids[0] not in allowed:
            raise scopes.UnavailableError(scopes.of_tree(tree_ids[0]))
        shared = tuple(allowed[it] for it in tree_ids[1:] if it in allowed)
        is_unknown = any(scopes.of_tree(it) == "user" and it not in allowed for it in tree_ids)
        return replace(self, chosen_tree=allowed[tree_ids[0]], shared=shared, user_is_unknown=is_unknown)
