"""One exported conversation: a tree of messages, in which every edit and retry has left a branch."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from hilo.capture.messages import Role
from hilo.capture.reader import Utterance


class Node(NamedTuple):
    """A place in the tree. It has no text unless the person saw it as their own words or as the reply."""

    parent: str | None
    role: Role = "user"
    text: str = ""
    at: datetime | None = None
    # It may be speech, in a shape that the reader does not know.
    is_unknown: bool = False


@dataclass(frozen=True)
class Chat:
    id: str
    title: str | None
    started_at: datetime
    nodes: dict[str, Node]
    # The end of the branch that was on the screen, where the export says.
    tip: str | None = None

    def utterances(self) -> Iterator[Utterance]:
        """The kept branch, and the others as withdrawn.

        An earlier export may have ended in another branch and withdrawn this one, so what follows a fork is restored.
        """
        children = defaultdict[str | None, list[str]](list)
        for name, node in self.nodes.items():
            children[node.parent].append(name)
        kept, forks = self._kept_branch(children), list[tuple[str, datetime | None]]()
        tip = next(reversed(kept), None)
        at: datetime | None = None
        for name in kept:
            if self.nodes[name].text:
                at = self._time(name, at)
                yield (said := self._said(name, at))
                if forks:
                    yield replace(said, is_restored=True)
            forks += [(it, at) for it in children[name] if name != tip and it not in kept]
        while forks:
            name, at = forks.pop()
            if self.nodes[name].text:
                at = self._time(name, at)
                yield replace(self._said(name, at), is_withdrawn=True)
            forks += [(it, at) for it in children[name]]

    def _kept_branch(self, children: dict[str | None, list[str]]) -> dict[str, None]:
        """Its nodes in order. Without a tip, the branch is the one that ends in the newest message."""
        tip, branch = self.tip, dict[str, None]()
        if tip not in self.nodes:
            leaves = [it for it in reversed(self.nodes) if it not in children] or list(self.nodes)
            tip = max(leaves, key=lambda it: self.nodes[it].at or self.started_at, default=None)
        while tip in self.nodes and tip not in branch:  # damaged links can lead in a circle
            branch[tip] = None
            tip = self.nodes[tip].parent
        return dict.fromkeys(reversed(branch))

    def _time(self, name: str, before: datetime | None) -> datetime:
        """Messages are shown in the order of their times, and a reply's may be missing or lie before its prompt's."""
        own = self.nodes[name].at
        return max(own, before) if own and before else own or before or self.started_at

    def _said(self, name: str, at: datetime) -> Utterance:
        node = self.nodes[name]
        return Utterance(name, self.id, node.role, node.text, at)
