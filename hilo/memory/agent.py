"""An agent: a name, its settings and its trees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hilo.home.layout import Home
from hilo.home.settings import AgentSettings, NodeSettings, agent_settings, node_settings
from hilo.home.shares import load_shares
from hilo.memory import scopes
from hilo.memory.scopes import Scope
from hilo.memory.tree import Tree

UNKNOWN_USER = "users/"


@dataclass(frozen=True)
class Agent:
    home: Home
    name: str
    settings: AgentSettings
    node: NodeSettings
    # The tree that it acts on: its own, unless `within` chose another.
    tree: Tree
    # The workspace's and the user's, where the host's configuration names them.
    shared: tuple[Tree, ...] = ()
    # It keeps people apart, and this one has no tree that it may use.
    user_is_unknown: bool = False

    @classmethod
    def load(cls, home: Home, name: str) -> "Agent":
        """The agent as its saved settings stand now. It sees no shared tree."""
        node = node_settings(home)
        tree = Tree(home.agent_folder(name), frozenset(node.cleared_findings))
        return cls(home, name, agent_settings(home, name), node, tree)

    @property
    def own_tree(self) -> Tree:
        return self.tree_at(self.home.agents_folder / self.name)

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

    def within(self, scope: str) -> "Agent":
        """The same agent, acting on that tree alone."""
        if not (tree := self.trees.get(scopes.checked(scope))):
            raise scopes.UnavailableError(scopes.checked(scope))
        return replace(self, tree=tree, shared=())

    def seeing(self, tree_ids: Sequence[str]) -> "Agent":
        """With those of these trees that it may use now, acting on the first."""
        allowed = {tree.id: tree for tree in (self.own_tree, *self.enrolments())}
        if tree_ids[0] not in allowed:
            raise scopes.UnavailableError(scopes.of_tree(tree_ids[0]))
        shared = tuple(allowed[it] for it in tree_ids[1:] if it in allowed)
        is_unknown = any(scopes.of_tree(it) == "user" and it not in allowed for it in tree_ids)
        return replace(self, tree=allowed[tree_ids[0]], shared=shared, user_is_unknown=is_unknown)

    def enrolments(self) -> list[Tree]:
        """Every shared tree that it may use, in whichever project and with whichever user."""
        return [self.tree_at(share.root) for share in load_shares(self.home).of_agent(self.name)]

    def tree_at(self, root: Path) -> Tree:
        return replace(self.tree, root=root)
