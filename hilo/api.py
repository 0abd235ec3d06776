"""Hilo inside a Python host. docs/python.md has an example."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Self

from hilo.actions.agents.choice import choose_agent, choose_view, owned
from hilo.actions.conversations.given_messages import Message, add_messages
from hilo.actions.notes.read import Excerpt, read
from hilo.actions.notes.remember import Remembered, remember
from hilo.actions.notes.search import WarmSearchers, search
from hilo.actions.notes.search_answer import SearchAnswer
from hilo.actions.sessions.recall import warm_searcher
from hilo.actions.sessions.start import in_project, start_of
from hilo.capture import audience, places
from hilo.conversations.results import ConversationHit
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.memories import Kind
from hilo.memory.scopes import Scope, WritableScope
from hilo.memory.view import View
from hilo.recall import context
from hilo.recall.prompt import recall
from hilo.search.results import Hit, SearchResult

__all__ = [
    "ConversationHit",
    "Excerpt",
    "Hit",
    "Memory",
    "Message",
    "Remembered",
    "SearchAnswer",
    "SearchResult",
    "open",
]

UserResolver = Callable[[], str | None]


class Memory:
    """One agent's memory. Threads may share it. Every failure is a `HiloError` with a cause and a next step."""

    def __init__(self, home: Home, agent: str, workspace: str | None, user: UserResolver | None) -> None:
        self._home, self._name, self._workspace, self._user = home, agent, workspace, user
        self._warm = WarmSearchers()

    def search(
        self,
        query: str,
        *,
        scope: str = "all",
        limit: int | None = None,
        project: str | Path | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> SearchAnswer:
        """Search the agent's, the workspace's and the user's notes and any notes folders, and the conversations.

        `hit.tree` and `hit.project` say where a hit belongs. Without `project`, every project is searched.
        """
        first, last = (it.isoformat() if isinstance(it, date) else it for it in (since, until))
        return search(self._view(), query, scope, limit, self._warm, project=_spelled(project), since=first, until=last)

    def read(self, path: str, *, tree: Scope | None = None, revision: int | None = None) -> Excerpt:
        """Read a note, lines such as `people.md:3-8`, a memory by its id, or what was said around `message:12`."""
        return read(self._view(), path, tree=tree, revision=revision)

    def remember(
        self,
        text: str,
        *,
        kind: Kind = "fact",
        tree: WritableScope = "agent",
        source: str = "",
        force: bool = False,
        project: str | Path | None = None,
        general: bool = False,
    ) -> Remembered:
        """Save one small memory. If a note says it already, `outcome` is `duplicate` and the result names that note."""
        view = self._view().within(tree)
        return remember(
            view,
            text,
            kind,
            source=source or "host",
            force=force,
            author="agent",
            warm=self._warm,
            project=_spelled(project),
            general=general,
        )

    def context(
        self, conversation: str | None = None, *, max_chars: int | None = None, project: str | Path | None = None
    ) -> str:
        """The text that a session starts with. With `conversation`, it has that one's handover."""
        view = in_project(self._view(conversation), _spelled(project))
        text = context.context(start_of(view, "jsonl", conversation), total=max_chars).text
        context.record_start(view, text)
        return text

    def recall(self, prompt: str, conversation: str | None = None, *, project: str | Path | None = None) -> str:
        """Facts to put before this prompt, or "". A conversation also gets the standing agreements that it lacks."""
        view = in_project(self._view(conversation), _spelled(project))
        with database.connect(self._home) as db:
            recalled = recall(db, view, prompt, lambda it: warm_searcher(it, self._warm))
            recalled.record(db)
        return recalled.text

    def add_messages(self, conversation: str, messages: Iterable[Message]) -> int:
        """Store what was said, redacted, for the next consolidation. Returns how many were new."""
        user = self._resolved_user()
        view = audience.seen_from(Agent.load(self._home, self._name), self._workspace, user)
        return add_messages(view, conversation, messages, self._workspace, user)

    def close(self) -> None:
        self._warm.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _view(self, conversation: str | None = None) -> View:
        agent, folder = Agent.load(self._home, self._name), self._workspace or ""
        view = audience.seen_from(agent, None, self._resolved_user(), folder=folder, session=conversation or "")
        # A host that names its users serves several people, so each gets only their own conversations.
        view = view.among_others() if self._user else view
        is_limited = self._user is not None and "python" not in agent.settings.conversation_hosts
        return replace(view, hears="own") if is_limited else view

    def _resolved_user(self) -> str | None:
        return (self._user() or audience.NOBODY) if self._user else None


def open(
    home: str | Path | None = None,
    *,
    agent: str | None = None,
    workspace: str | Path | None = None,
    user: UserResolver | None = None,
) -> Memory:
    """Open an agent's memory in an existing home. Both default as they do on the command line.

    `workspace` is a workspace's name or a project's folder. `user` is called once in every call, in the caller's
    thread, and names the person who is being served; None means that nobody is known.
    """
    opened = Home.open(home)
    place = _spelled(workspace)
    chosen = owned(choose_agent(opened, agent))
    if place and not places.locate(place).spellings:
        choose_view(chosen, place, audience.NOBODY)  # a folder may have no workspace, but a name must be one
    return Memory(opened, chosen.name, place, user)


def _spelled(name_or_folder: str | Path | None) -> str | None:
    return str(name_or_folder.absolute()) if isinstance(name_or_folder, Path) else name_or_folder
