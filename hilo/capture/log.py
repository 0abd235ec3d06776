"""Adding to the message log, each message once."""

from functools import lru_cache
from typing import NamedTuple

from hilo import clock
from hilo.capture.cleaning import clean_name, clean_text, digest
from hilo.capture.reader import Utterance
from hilo.home.database import Database
from hilo.memory.agent import Agent


class Entry(NamedTuple):
    """A row for the log, with nothing left in it that may not be stored."""

    identity: str
    id: str
    conversation: str
    role: str
    text: str
    at: str
    workspace: str | None
    user: str | None


class ChangedWordsError(Exception):
    """A message that is already stored has come again with other words."""


class Log:
    """One agent's messages from one harness."""

    def __init__(self, db: Database, agent: Agent, harness: str, ids_are_unique: bool) -> None:
        self._db, self._key, self._ids_are_unique = db, (agent.name, harness), ids_are_unique
        self._mask = agent.tree.masked
        self._name = lru_cache(4096)(lambda name: clean_name(name, self._mask))

    def identity(self, said: Utterance) -> str:
        return digest(said.id) if self._ids_are_unique else digest(said.conversation, said.role, said.id)

    def has(self, said: Utterance) -> bool:
        """A quick answer that needs no redaction. Only `add` knows every way in which a message can be a copy."""
        stored = self._stored(self.identity(said))
        return stored is not None and (self._ids_are_unique or stored[1] == clock.stamp(said.at))

    def entry(self, said: Utterance, workspace: str | None) -> Entry:
        return Entry(
            identity=self.identity(said),
            id=clean_name(said.id, self._mask),
            conversation=self._name(said.conversation),
            role=said.role,
            text=clean_text(said.text, self._mask),
            at=clock.stamp(said.at),
            workspace=workspace and self._name(workspace),
            user=said.user and self._name(said.user),
        )

    def add(self, entry: Entry, captured_at: str) -> bool:
        """Store it unless it is there already. Call this inside the transaction that moves the cursor."""
        identity = entry.identity if self._ids_are_unique else self._free_identity(entry)
        if identity is None:
            return False
        stored = self._db.execute(
            "INSERT INTO messages (agent, harness, identity, id, conversation, role, text, at, workspace, user,"
            " captured_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            (*self._key, identity, *entry[1:], captured_at),
        )
        return stored.rowcount == 1

    def _free_identity(self, entry: Entry) -> str | None:
        """An id used again at another time for other words is a new message: the host's counter started over."""
        for identity in (entry.identity, digest(entry.identity, entry.at)):
            if (stored := self._stored(identity)) is None:
                return None if self._is_copied_from_another_conversation(entry) else identity
            if stored[0] == entry.text:
                return None
            if stored[1] == entry.at:
                break
        raise ChangedWordsError

    def _stored(self, identity: str) -> tuple[str, str] | None:
        row = self._db.execute(
            "SELECT text, at FROM messages WHERE agent = ? AND harness = ? AND identity = ?", (*self._key, identity)
        ).fetchone()
        return (row["text"], row["at"]) if row else None

    def _is_copied_from_another_conversation(self, entry: Entry) -> bool:
        copy = self._db.execute(
            "SELECT 1 FROM messages INDEXED BY messages_by_host_id WHERE harness <> 'claude-code'"
            " AND agent = ? AND harness = ? AND id = ? AND at = ? AND role = ? AND text = ?"
            " AND workspace IS ? AND user IS ?",
            (*self._key, entry.id, entry.at, entry.role, entry.text, entry.workspace, entry.user),
        )
        return copy.fetchone() is not None
