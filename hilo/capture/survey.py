"""Counting what sources hold, without storing any of it."""

from collections.abc import Iterator

from hilo.capture.intake import chunks
from hilo.capture.log import Log
from hilo.capture.messages import Estimate
from hilo.capture.reader import Utterance
from hilo.capture.readers import reader_for
from hilo.capture.selection import Selection
from hilo.capture.sources import Source
from hilo.capture.storable import MAX_MESSAGE_CHARS
from hilo.home.database import Database
from hilo.memory.agent import Agent


class Count:
    def __init__(self) -> None:
        self._messages = self._chars = 0
        self._conversations: set[str] = set()

    def add(self, said: Utterance) -> None:
        self._messages += 1
        self._chars += min(len(said.text), MAX_MESSAGE_CHARS)
        self._conversations.add(said.conversation)

    def estimate(self) -> Estimate:
        return Estimate(self._messages, self._chars, len(self._conversations))


class Survey:
    """Goes through sources from their start, meeting each message once however many copies they hold."""

    def __init__(self, db: Database, agent: Agent) -> None:
        self._db, self._agent = db, agent
        self._seen: set[int] = set()
        self.files = 0
        self.elsewhere = 0
        self.problems: list[str] = []

    def unstored(self, source: Source) -> Iterator[Utterance]:
        """The talk of any age that concerns the source and is not in the log. The rest counts as `elsewhere`."""
        reader = reader_for(source.harness, self._agent.settings.zone)
        selection = Selection(self._db, self._agent, source)
        log = Log(self._db, self._agent, source.harness, reader.ids_are_unique)
        found = reader.discover(source.path)
        self.files += len(found.fingerprints)
        self.problems += found.problems
        for transcript in sorted(found.fingerprints):
            problem = None
            for chunk in chunks(reader, transcript, None):
                problem = chunk.problem
                for said in chunk.utterances:
                    if said.is_withdrawn or said.role == "tool":
                        continue
                    concerns = selection.concerns(said)
                    details = () if reader.ids_are_unique else (said.role, said.at, said.text, said.folder, said.user)
                    if (key := hash((source.harness, concerns, said.id, *details))) in self._seen:
                        continue
                    self._seen.add(key)
                    if not concerns:
                        self.elsewhere += 1
                    elif not log.has(said):
                        yield said
            self.problems += filter(None, [problem])
