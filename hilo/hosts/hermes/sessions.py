"""How Hermes's sessions descend from one another, and which of their rows are copies.

Compaction, `/branch`, `/retry` and `/undo` all insert earlier messages again. A copy keeps its time only if it was
loaded from the database; otherwise it gets the time of copying, so equal times alone do not find them.
"""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from hilo.capture.readers.host_database import HostDatabase, Row
from hilo.capture.readers.records import BadLineError
from hilo.capture.storable import digest
from hilo.hosts.hermes.words import message_columns, spoken

# Rows inserted together are stamped a microsecond apart. A branch's are inserted one by one, as it starts.
_TOGETHER_SECONDS = 0.0001
_COPYING_PAUSE_SECONDS = 0.5


@dataclass(frozen=True)
class Session:
    # `family` is the session's oldest ancestor; `conversation` is the session that it continues after compactions.
    family: str
    conversation: str
    folder: str | None = None
    user: str | None = None
    is_subagent: bool = False


class Sessions:
    def __init__(self, db: HostDatabase) -> None:
        self._db = db
        optional = ("source", "parent_session_id", "end_reason", "model_config", "cwd", "user_id", "started_at")
        self._query = f"SELECT {db.columns('sessions', ['id'], optional)} FROM sessions"
        self._rows: dict[str, Row] = {}
        self._sessions: dict[str, Session] = {}
        self._members: dict[str, list[str]] = defaultdict(list)
        self._said: dict[str, dict[str, set[object]]] = {}
        self._copying_ends: dict[str, float] = {}
        self._load()

    def get(self, name: str) -> Session:
        if name not in self._sessions:
            self._load()  # it began while we were reading
        return self._sessions.setdefault(name, Session(str(name), str(name)))

    def name(self, row: Row, text: str) -> str | None:
        """An id that survives a rewrite of the session, or None if the row is a copy. Rows must come in order."""
        family = self.get(row["session_id"]).family
        if family not in self._said:
            self._said[family] = self._said_before(family, row["id"])
        times = self._said[family].setdefault(digest(row["role"], text), set())
        if times and (row["timestamp"] in times or self._was_copied(row)):
            return None
        name = self.repeated_name(row, text) if times else self.first_name(row, text)
        times.add(row["timestamp"])
        return name

    def first_name(self, row: Row, text: str) -> str:
        """The row's id if its words are new in its family of sessions."""
        return digest(self.get(row["session_id"]).family, row["role"], str(row["content"] or text), "")[:16]

    def repeated_name(self, row: Row, text: str) -> str:
        family = self.get(row["session_id"]).family
        return digest(family, row["role"], str(row["content"] or text), str(row["timestamp"]))[:16]

    def family_rows(self, name: str) -> list[Row]:
        family = self.get(name).family
        query = f"SELECT {message_columns(self._db)} FROM messages WHERE session_id IN (SELECT value FROM json_each(?))"
        return self._db.rows(f"{query} ORDER BY id", json.dumps(self._members[family] or [family]))

    def _load(self) -> None:
        self._rows = {row["id"]: row for row in self._db.rows(self._query)}
        for name in self._rows:
            line = []
            while name in self._rows and name not in self._sessions and name not in line:
                line.append(name)
                name = self._rows[name]["parent_session_id"]
            for member in reversed(line):
                session = self._sessions[member] = self._describe(self._rows[member])
                if not session.is_subagent:
                    self._members[session.family].append(member)

    def _describe(self, row: Row) -> Session:
        name, config = str(row["id"]), str(row["model_config"])
        folder, user = row["cwd"] and str(row["cwd"]), row["user_id"] and str(row["user_id"])
        delegated = row["source"] == "subagent" or '"_delegate_from"' in config
        if not (parent := self._sessions.get(row["parent_session_id"])):
            return Session(name, name, folder, user, delegated)
        compacted = self._rows.get(row["parent_session_id"], {}).get("end_reason") == "compression"
        conversation = parent.conversation if compacted and '"_branched_from"' not in config else name
        return Session(
            parent.family, conversation, folder or parent.folder, user or parent.user, delegated or parent.is_subagent
        )

    def _said_before(self, family: str, first_id: int) -> dict[str, set[object]]:
        said: dict[str, set[object]] = {}
        query = (
            f"SELECT {message_columns(self._db)} FROM messages"
            " WHERE session_id IN (SELECT value FROM json_each(?)) AND +id < ? AND role IN ('user', 'assistant')"
        )
        for row in self._db.rows(query, json.dumps(self._members[family] or [family]), first_id):
            with suppress(BadLineError):
                said.setdefault(digest(row["role"], spoken(row)), set()).add(row["timestamp"])
        return said

    def _was_copied(self, row: Row) -> bool:
        session, at = row["session_id"], row["timestamp"]
        if not isinstance(at, int | float):
            return False
        together = self._db.rows(
            "SELECT 1 FROM messages WHERE session_id = ? AND timestamp BETWEEN ? AND ? AND timestamp <> ? LIMIT 1",
            *(session, at - _TOGETHER_SECONDS, at + _TOGETHER_SECONDS, at),
        )
        if session not in self._copying_ends:
            self._copying_ends[session] = self._end_of_opening_copy(session)
        return bool(together) or at <= self._copying_ends[session]

    def _end_of_opening_copy(self, name: str) -> float:
        session = self._rows.get(name)
        if not (session and session["parent_session_id"] and isinstance(end := session["started_at"], int | float)):
            return 0
        for row in self._db.rows("SELECT timestamp FROM messages WHERE session_id = ? ORDER BY id", name):
            if not isinstance(at := row["timestamp"], int | float) or at - end > _COPYING_PAUSE_SECONDS:
                break
            end = max(end, at)
        return end
