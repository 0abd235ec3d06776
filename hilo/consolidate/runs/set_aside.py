"""Conversations that a run passed over so that the others could be saved. Light enough for `hilo status` to import."""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from hilo.home.database import Database
from hilo.text.display import count

# Undo and backfill queue messages again too, so whether a part still waits is worked out, not stored.
_WAITING_PARTS = """set_aside JOIN batches ON set_aside.batch = batches.id JOIN runs ON run = runs.id
    JOIN batch_parts AS part ON part.batch = batches.id JOIN messages ON messages.seq = part.message
    WHERE NOT dismissed AND (runs.state = 'open' OR covered_chars >= part.stop) AND NOT EXISTS (
        SELECT 1 FROM batch_parts AS later WHERE later.message = part.message AND later.rowid > part.rowid
        AND later.start < part.stop AND later.stop > part.start)"""
WAITING_MESSAGES = f"SELECT part.message FROM {_WAITING_PARTS}"
_CONVERSATION = (
    "(SELECT conversation FROM batch_parts JOIN messages ON messages.seq = message WHERE batch = batches.id LIMIT 1)"
)


@dataclass(frozen=True)
class SetAside:
    agent: str
    conversation: str
    reason: str
    messages: int
    declined: bool

    @property
    def notice(self) -> str:
        return f"Conversation {self.conversation} was set aside, and is not in the notes. {self.reason}"

    def command(self, verb: str) -> str:
        name = (
            f"-- {shlex.quote(self.conversation)}" if self.conversation[:1] == "-" else shlex.quote(self.conversation)
        )
        return f"hilo run {verb} -a {self.agent} {name}"

    @property
    def advice(self) -> str:
        first = "Choose another model; then " if self.declined else ""
        return f"{first}`{self.command('requeue')}` queues it again. `{self.command('dismiss')}` does without it."


def in_words(chosen: list[SetAside]) -> str:
    whose = f"conversation {chosen[0].conversation}" if len(chosen) == 1 else count(len(chosen), "conversation")
    return f"{count(sum(it.messages for it in chosen), 'message')} of {whose}"


def add(db: Database, batch: str, reason: str, declined: bool) -> None:
    db.execute("INSERT INTO set_aside (batch, reason, declined) VALUES (?, ?, ?)", (batch, reason, declined))


def waiting(db: Database, agent: str, run: str | None = None) -> list[SetAside]:
    """The conversations that the owner has neither queued again nor dismissed, oldest first."""
    rows = db.execute(
        f"SELECT conversation, reason, count(DISTINCT part.message), declined, min(part.rowid) FROM {_WAITING_PARTS}"
        " AND runs.agent = ? AND runs.id = coalesce(?, runs.id) GROUP BY conversation ORDER BY 5",
        (agent, run),
    )
    return [SetAside(agent, name, reason, messages, bool(declined)) for name, reason, messages, declined, _ in rows]


def failed_in_a_row(db: Database, agent: str) -> set[str]:
    """The conversations set aside since the agent's last verified batch, other than those that were refused."""
    rows = db.execute(
        f"SELECT {_CONVERSATION} FROM set_aside JOIN batches ON set_aside.batch = batches.id JOIN runs ON run = runs.id"
        " WHERE agent = :agent AND NOT declined AND NOT EXISTS ("
        "   SELECT 1 FROM runs AS since JOIN batches AS passed ON passed.run = since.id"
        "   WHERE since.agent = :agent AND since.seq >= runs.seq AND passed.state = 'verified'"
        "   AND (since.seq > runs.seq OR passed.position > batches.position))",
        {"agent": agent},
    )
    return {conversation for (conversation,) in rows}


def waiting_starts(db: Database, agent: str, conversations: Iterable[str]) -> list[tuple[int, int]]:
    """Each message of these conversations that waits and is in no open run, with the character to read it from."""
    rows = db.execute(
        f"SELECT part.message, min(iif(reference = '', part.start, 0)) FROM {_WAITING_PARTS} AND runs.agent = ?"
        " AND conversation IN (SELECT value FROM json_each(?)) AND messages.state <> 'frozen' GROUP BY part.message",
        (agent, json.dumps(list(conversations))),
    )
    return [(message, start) for message, start in rows]


def dismiss(db: Database, agent: str, conversations: Iterable[str]) -> None:
    db.execute(
        f"UPDATE set_aside SET dismissed = 1 WHERE batch IN (SELECT batches.id FROM {_WAITING_PARTS}"
        " AND runs.agent = ? AND conversation IN (SELECT value FROM json_each(?)))",
        (agent, json.dumps(list(conversations))),
    )


def forget_run(db: Database, run: str) -> None:
    db.execute("DELETE FROM set_aside WHERE batch IN (SELECT id FROM batches WHERE run = ?)", (run,))


def forget_batch(db: Database, batch: str) -> None:
    db.execute("DELETE FROM set_aside WHERE batch = ?", (batch,))
