"""One call of a hook: who asks, what the host said, and what every event's handler needs to know of that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hilo import clock
from hilo.actions.sessions.start import PING_WAIT, start_of
from hilo.capture import audience, places, routes
from hilo.home import database
from hilo.home.database import Database
from hilo.hosts.dialect import HookInput
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.recall.context import Start

if TYPE_CHECKING:
    from hilo.recall.prompt import SearcherFor

# Takes the text for the host, and a function to call once the session is known to have that text.
Deliver = Callable[[str, Callable[[], None]], None]


def no_record() -> None:
    """Stands in for the record of a text that need not be counted as shown."""


@dataclass(frozen=True)
class Helpers:
    """The work that the daemon and a lone hook process each do in their own way."""

    searcher: "SearcherFor"
    capture: Callable[[Agent], object]
    warm_up: Callable[[View], object] = lambda _: None
    # Long in the daemon, which must not take itself for hung while it is busy with a session's hooks.
    ping_wait: float = PING_WAIT
    # Only the daemon asks the decision model: loading an SDK takes longer than a hook may.
    asks_model: bool = False


@dataclass(frozen=True)
class Call:
    view: View
    harness: str
    said: HookInput
    helpers: Helpers
    # The workspace and the user that the hook's flags named, if any.
    stated: tuple[str | None, str | None]
    # The one part of the context that is asked for. None is all of them.
    part: str | None = None
    # The conversation's name, where `hilo chat` started the session.
    chat: str | None = None
    # The call comes from a client, which has already worked out that the session is this agent's.
    is_remote: bool = False

    @property
    def agent(self) -> Agent:
        return self.view.agent

    def is_served(self, db: Database) -> bool:
        """Whether the session is this agent's. Another agent's chat or narrower connection may have it."""
        if self.chat or self.is_remote:
            return True
        if chat := routes.chat_session(db, self.view.session):
            return chat.agent == self.agent.name
        place = places.locate(self.view.folder) if self.view.folder else None
        return not routes.gives_way(routes.connected(db), self.agent.name, self.harness, place, clock.now())

    def conversation(self, db: Database) -> str:
        """The name of the session's chat, or else the session's own id."""
        known = None if self.chat else routes.chat_session(db, self.view.session)
        return self.chat or (known.conversation if known else self.view.session)

    def start(self, conversation: str) -> Start:
        is_new, wait = self.said.source not in ("resume", "compact", "fork"), self.helpers.ping_wait
        return start_of(self.view, self.harness, conversation, is_new=is_new, ping_wait=wait, is_remote=self.is_remote)

    def record_audience(self, conversation: str) -> None:
        """Keep the workspace and user of this moment, so that its messages are filed where its searches went."""
        if conversation and (self.stated != (None, None) or self.view.person or self.view.shared):
            with database.connect(self.agent.home) as db:
                audience.state(db, self.agent.name, conversation, *self.stated)


def is_first_part(part: str | None) -> bool:
    """A start calls the hook once for each part. What must happen only once is done by the call for this part."""
    return part in (None, "handover")
