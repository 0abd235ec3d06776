"""An agent: a name and its settings."""

from dataclasses import dataclass, replace
from pathlib import Path

from hilo.home.layout import Home
from hilo.home.settings import AgentSettings, NodeSettings, agent_settings, node_settings
from hilo.home.shares import load_shares
from hilo.memory.tree import Tree


@dataclass(frozen=True)
class Agent:
    home: Home
    name: str
    settings: AgentSettings
    node: NodeSettings
    # The agent's own notes. What a request may see beside them is in its `View`.
    tree: Tree

    @classmethod
    def load(cls, home: Home, name: str) -> "Agent":
        """Read the agent's settings as they are saved now."""
        node = node_settings(home)
        tree = Tree(home.agent_folder(name), frozenset(node.cleared_findings))
        return cls(home, name, agent_settings(home, name), node, tree)

    def enrolments(self) -> list[Tree]:
        """Every shared tree that the agent may use, in whichever folder and with whichever user."""
        return [self.tree_at(share.root) for share in load_shares(self.home).of_agent(self.name)]

    def tree_at(self, root: Path) -> Tree:
        return replace(self.tree, root=root)
