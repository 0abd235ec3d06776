"""An agent: a name and its settings."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hilo.home.layout import Home
from hilo.home.settings import AgentSettings, NodeSettings, agent_settings, node_settings
from hilo.home.shares import load_shares
from hilo.memory.tree import NOTES_FOLDERS, Tree

if TYPE_CHECKING:
    from hilo.memory.notes_folders.tree import NotesFolder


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

    def notes_folders(self) -> "tuple[NotesFolder, ...]":
        """The notes folders that are not paused. A `View` says which of them a request may see."""
        if not (self.tree.root / NOTES_FOLDERS).is_dir():
            return ()
        from hilo.memory.notes_folders.tree import load_all

        return tuple(it for it in load_all(self.tree)[0] if not it.settings.paused_at)

    def tree_at(self, root: Path) -> Tree:
        return replace(self.tree, root=root)
