"""Getting a client's messages to the main node, each once.

A client captures into its own log, so nothing is lost if the host deletes a transcript during an outage. Its place in
that log moves only when the main node has confirmed a segment. The main node knows each message by its identity, so a
segment whose confirmation was lost can simply come again.
"""

from sqlite3 import Row
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from hilo import clock
from hilo.actions import failures
from hilo.actions.capture import capture_lock
from hilo.actions.fleet.computers import Computer
from hilo.capture.cleaning import digest
from hilo.capture.log import ChangedWordsError, Log
from hilo.capture.messages import Role
from hilo.capture.reader import Utterance
from hilo.capture.readers import reader_for
from hilo.errors import HiloError
from hilo.home import database, locks
from hilo.home.database import Database, transaction
from hilo.home.main_node import API, MainNode
from hilo.memory.agent import Agent

MAX_MESSAGES = 500
_SEGMENT_CHARS = 1_000_000
_SEND_SECONDS = 60

_Name = Annotated[str, Field(min_length=1, max_length=1_000)]


class SentMessage(BaseModel):
    harness: _Name
    identity: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = None
    id: _Name
    conversation: _Name
    role: Role
    text: str
    at: Annotated[AwareDatetime, AfterValidator(lambda at: at.astimezone(clock.now().tzinfo))]
    workspace: _Name | None = None
    user: Annotated[str, Field(max_length=1_000)] | None = None


class Segment(BaseModel):
    number: int = Field(ge=1, lt=2**53)
    messages: list[SentMessage] = Field(max_length=MAX_MESSAGES)


class Confirmation(BaseModel):
    number: int
    # The last that the main node had before it.
    previous: int
    stored: int
    warnings: list[str]


def receive(agent: Agent, computer: Computer, segment: Segment) -> Confirmation:
    """On the main node. It redacts and purges again, by its own rules."""
    whose, stored, warnings = (computer.name, agent.name), 0, []
    with capture_lock(agent), database.connect(agent.home) as db:
        harnesses = {it.harness: reader_for(it.harness, agent.settings.zone) for it in segment.messages}
        logs = {name: Log(db, agent, name, reader.ids_are_unique) for name, reader in harnesses.items()}
        entries = []
        for it in segment.messages:
            entry = logs[it.harness].entry(
                Utterance(it.id, it.conversation, it.role, it.text, it.at, user=it.user), it.workspace
            )
            entries.append((logs[it.harness], entry._replace(identity=it.identity or entry.identity)))
        with transaction(db):
            place = "computer = ? AND agent = ?"
            (previous,) = db.execute(
                f"SELECT coalesce(max(segment), 0) FROM computer_agents WHERE {place}", whose
            ).fetchone()
            for log, entry in entries:
                try:
                    stored += log.add(entry, clock.stamp())
                except ChangedWordsError:
                    warnings.append(f"The main node has the message {entry.id} with other words, and keeps those.")
            db.execute(f"UPDATE computer_agents SET segment = ? WHERE {place}", (segment.number, *whose))
    return Confirmation(number=segment.number, previous=previous, stored=stored, warnings=warnings)


def send(agent: Agent) -> list[str]:
    """On a client: all that waits. Returns warnings."""
    home, warnings = agent.home, list[str]()
    one_sender = locks.hold(home.lock_file(f"send-{agent.name}"), f"sending for {agent.name}", 2 * _SEND_SECONDS)
    with one_sender, failures.kept(home, failures.sending(agent.name)), database.connect(home) as db:
        while rows := _waiting(db, agent.name):
            (last,) = db.execute(
                "SELECT coalesce(max(segment), 0) FROM sent_segments WHERE agent = ?", (agent.name,)
            ).fetchone()
            body = {
                "number": last + 1,
                "messages": [{key: row[key] for key in SentMessage.model_fields} for row in rows],
            }
            answer = MainNode.of(home).ask(f"{API}/agents/{agent.name}/segments", body, _SEND_SECONDS)
            if answer.get("number") != last + 1:
                raise HiloError("The main node did not confirm the segment.", "Run the same Hilo on both.")
            _confirmed(db, agent, last + 1, rows)
            warnings += answer["warnings"]
            if answer["previous"] < last:
                _start_over(db, agent)
                warnings.append(
                    "The main node has lost segments, as after a restore. The transcripts will be sent again."
                )
    return warnings


def _waiting(db: Database, agent: str) -> list[Row]:
    rows, chars = list[Row](), 0
    waiting = db.execute("SELECT * FROM messages WHERE agent = ? AND state = 'pending' ORDER BY at, seq", (agent,))
    while len(rows) < MAX_MESSAGES and chars < _SEGMENT_CHARS and (row := waiting.fetchone()):
        rows.append(row)
        chars += len(row["text"])
    waiting.close()
    return rows


def _confirmed(db: Database, agent: Agent, number: int, rows: list[Row]) -> None:
    """Only a digest stays here, which keeps a reread from sending the message again."""
    sent = ((digest(row["text"]), row["seq"]) for row in rows)
    with transaction(db):
        db.executemany("UPDATE messages SET state = 'covered', text = '', pruned = ? WHERE seq = ?", sent)
        db.execute("INSERT OR REPLACE INTO sent_segments VALUES (?, ?)", (agent.name, number))


def _start_over(db: Database, agent: Agent) -> None:
    with capture_lock(agent), transaction(db):
        db.execute("DELETE FROM messages WHERE agent = ? AND state = 'covered'", (agent.name,))
        db.execute("DELETE FROM cursors WHERE source IN (SELECT id FROM sources WHERE agent = ?)", (agent.name,))
