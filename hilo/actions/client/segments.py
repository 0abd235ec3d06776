"""Getting a client's messages to the main node, each once.

A client captures into its own log, so nothing is lost if the host deletes a transcript during an outage. Its place in
that log moves only when the main node has confirmed a segment. The main node knows each message by its identity, so a
segment whose confirmation was lost can simply come again.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from hilo.capture import audience, cursors, messages, rewound
from hilo.capture.lock import capture_lock
from hilo.capture.messages import Role, Unsent
from hilo.capture.rewound import Rewound
from hilo.clock import in_utc
from hilo.errors import HiloError
from hilo.home import database, failures, locks
from hilo.home.database import Database, transaction
from hilo.home.main_node import API, MainNode
from hilo.memory.agent import Agent
from hilo.memory.projects import folders, registry

MAX_MESSAGES = 500
_SEGMENT_CHARS = 1_000_000
_SEND_SECONDS = 60

_Name = Annotated[str, Field(min_length=1, max_length=1_000)]
_User = Annotated[str, Field(max_length=1_000)]


class SentFolder(BaseModel):
    """What the client found in a message's folder, by which the main node knows the project."""

    mark: str = ""
    remote: str = ""
    first_commit: str = ""


class SentMessage(BaseModel):
    harness: _Name
    identity: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = None
    id: _Name
    conversation: _Name
    role: Role
    text: Annotated[str, Field(min_length=1)]
    at: Annotated[AwareDatetime, AfterValidator(in_utc)]
    workspace: _Name | None = None
    user: _User | None = None
    # The workspace and user that the session's hooks were told at that time.
    stated: tuple[_User | None, _User | None] | None = None
    found: SentFolder = SentFolder()
    # A second reading found it beside talk that was sent long ago, so no run need read it.
    is_covered: bool = False


class SentRewind(BaseModel):
    harness: _Name
    identity: Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
    at: Annotated[AwareDatetime, AfterValidator(in_utc)]


class Segment(BaseModel):
    number: int = Field(ge=1, lt=2**53)
    messages: list[SentMessage] = Field(max_length=MAX_MESSAGES)
    rewound: list[SentRewind] = Field([], max_length=MAX_MESSAGES)


class Confirmation(BaseModel):
    number: int
    # The number of the last segment that the main node had before this one.
    previous: int
    stored: int
    warnings: list[str]


def send(agent: Agent) -> list[str]:
    """Send every waiting message to the main node, and return warnings."""
    home, warnings = agent.home, list[str]()
    with _one_sender(agent), failures.kept(home, failures.sending(agent.name)), database.connect(home) as db:
        takes_steps = cache(lambda: MainNode.of(home).ask(f"{API}/me").get("takes_steps") is True)
        while any(due := _due(db, agent.name, takes_steps)):
            waiting, taken_back = due
            last = confirmed(db).get(agent.name, 0)
            found = {(it.project, it.sighting.folder): it.sighting.telling for it in registry.sightings(db)}
            body = {
                "number": last + 1,
                "messages": [_as_sent(db, agent.name, it, found) for it in waiting],
                "rewound": [it._asdict() for it in taken_back],
            }
            answer = MainNode.of(home).ask(f"{API}/agents/{agent.name}/segments", body, _SEND_SECONDS)
            if answer.get("number") != last + 1:
                raise HiloError("The main node did not confirm the segment.", "Run the same Hilo on both.")
            warnings += answer["warnings"]
            if answer["previous"] < last:
                # These messages still wait, and go again under the main node's numbering.
                warnings.append(_start_over(db, agent, answer["previous"]))
            else:
                _confirm(db, agent, last + 1, waiting)
                rewound.settle(db, agent.name, taken_back)
    return warnings


def _due(db: Database, agent: str, takes_steps: Callable[[], bool]) -> tuple[list[Unsent], list[Rewound]]:
    """The next segment. An older main node gets only talk, and the rest waits here until it is upgraded."""
    waiting = messages.unsent(db, agent, MAX_MESSAGES, _SEGMENT_CHARS)
    taken_back = list(rewound.unsettled(db, agent).values())[:MAX_MESSAGES]
    if (taken_back or any(it.entry.role == "tool" or it.is_covered for it in waiting)) and not takes_steps():
        return messages.unsent(db, agent, MAX_MESSAGES, _SEGMENT_CHARS, talk_only=True), []
    return waiting, taken_back


def confirmed(db: Database) -> dict[str, int]:
    """The number of each agent's last confirmed segment."""
    return dict(db.execute("SELECT agent, segment FROM sent_segments").fetchall())


def start_over(agent: Agent, main_has: int) -> str:
    """Capture everything again, once a sync has shown that the main node lost segments. Returns a warning."""
    with _one_sender(agent), database.connect(agent.home) as db:
        return _start_over(db, agent, main_has)


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM sent_segments WHERE agent = ?", (agent,))


def _one_sender(agent: Agent) -> AbstractContextManager[None]:
    return locks.hold(agent.home.lock_file(f"send-{agent.name}"), f"sending for {agent.name}", 2 * _SEND_SECONDS)


def _as_sent(
    db: Database, agent: str, message: Unsent, found: dict[tuple[int, str], dict[str, str]]
) -> dict[str, object]:
    whose = (agent, message.entry.conversation)
    stated = audience.stated(db, *whose, message.entry.at) if audience.is_stated(db, *whose) else None
    # A project's id means nothing on another computer.
    entry = message.entry._asdict() | {"is_covered": message.is_covered}
    where = (entry.pop("project"), folders.repository_of_worktree(message.entry.workspace or ""))
    return {"harness": message.harness, **entry, "stated": stated, "found": found.get(where, {})}


def _confirm(db: Database, agent: Agent, number: int, sent: list[Unsent]) -> None:
    """Only a digest of each message stays here, which keeps a reread from sending the message again."""
    with transaction(db):
        messages.mark_sent(db, [(it.seq, it.entry.text) for it in sent])
        db.execute("INSERT OR REPLACE INTO sent_segments VALUES (?, ?)", (agent.name, number))


def _start_over(db: Database, agent: Agent, main_has: int) -> str:
    with capture_lock(agent), transaction(db):
        messages.forget_sent(db, agent.name)
        cursors.reset_agent(db, agent.name)
        db.execute("INSERT OR REPLACE INTO sent_segments VALUES (?, ?)", (agent.name, main_has))
    return "The main node has lost segments, as after a restore. The transcripts will be sent again."
