"""Which of a transcript's messages a source takes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import attrgetter

from hilo.capture import places, routes
from hilo.capture.labelling import Labeller
from hilo.capture.reader import Utterance
from hilo.capture.sources import Source
from hilo.capture.storable import storable
from hilo.home.database import Database
from hilo.memory.agent import Agent

_WHERE = attrgetter("conversation", "folder", "current_folder", "remote")


class Selection:
    """One source's rules. It remembers the folders it has looked up, so make one for each capture."""

    def __init__(self, db: Database, agent: Agent, source: Source) -> None:
        self._agent, self._source, self._labeller = agent.name, source, Labeller(db, agent.home)
        self._chats = routes.chat_sessions(db)
        connected = routes.connected(db, ended_too=True)
        self._rivals = connected if any(it.agent != agent.name for it in connected) else []
        self._place = cache(lambda folder: places.locate(storable(folder)))
        self._allows = cache(self._allows_folders)
        self._takes_steps = agent.settings.capture_steps

    def placed(self, utterances: Iterable[Utterance]) -> Iterator[tuple[Utterance, str | None, int | None]]:
        """The messages that the source takes, each in its conversation and with its workspace and project.

        A run of messages from the same folders is judged by its first, unless some rule goes by the time.
        """
        since, takes_steps = self._source.since, self._takes_steps
        recent = (it for it in utterances if (takes_steps or it.role != "tool") and (not since or it.at >= since))
        for _, run in groupby(recent, _WHERE):
            place, may_change = None, True
            for said in run:
                if may_change:
                    place = (self._workspace(said), self._labeller.project(said)) if self.concerns(said) else None
                    may_change = not place or bool(self._source.gaps or self._rivals) or self._labeller.may_change(said)
                if place:
                    chat = self._chats.get(said.conversation)  # the sessions of one `hilo chat` are one conversation
                    yield replace(said, conversation=chat.conversation) if chat else said, *place

    def concerns(self, said: Utterance) -> bool:
        """Whether the message is one for this source, whatever its age."""
        gaps = self._source.gaps
        if (gaps and any(start <= said.at <= end for start, end in gaps)) or self._labeller.is_excluded(said):
            return False
        if chat := self._chats.get(said.conversation):
            return chat.agent == self._agent and not self._excludes(said.folder, said.current_folder)
        place = self._place(said.folder) if self._rivals and said.folder else None
        if self._rivals and routes.gives_way(self._rivals, self._agent, self._source.harness, place, said.at):
            return False
        return self._allows(said.folder, said.current_folder)

    def _workspace(self, said: Utterance) -> str | None:
        return self._place(said.folder).workspace if said.folder else None

    def _allows_folders(self, folder: str | None, current_folder: str | None) -> bool:
        project = self._source.project
        inside = not project or (folder is not None and self._place(folder).is_within(project))
        return inside and not self._excludes(folder, current_folder)

    def _excludes(self, folder: str | None, current_folder: str | None) -> bool:
        places = [self._place(visited) for visited in (folder, current_folder) if visited]
        return any(place.is_within(excluded) for place in places for excluded in self._source.exclude)
