"""An agent: a name, its settings and its tree."""

from dataclasses import dataclass

from hilo.home.layout import Home
from hilo.home.settings import AgentSettings, NodeSettings, agent_settings, node_settings
from hilo.memory.tree import Tree


@dataclass(frozen=True)
class Agent:
    home: Home
    name: str
    settings: AgentSettings
    node: NodeSettings
    tree: Tree

    @classmethod
    def load(cls, home: Home, name: str) -> "Agent":
        """The agent as its saved settings stand now."""
        node = node_settings(home)
        tree = Tree(home.agent_folder(name), frozenset(node.cleared_findings))
        return cls(home, name, agent_settings(home, name), node, tree)
