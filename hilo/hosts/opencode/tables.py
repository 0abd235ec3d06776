"""The two sets of tables in which OpenCode keeps sessions. One database may have both, each with its own sessions."""

from dataclasses import dataclass

from hilo.capture.readers.host_database import HostDatabase, Row
from hilo.capture.readers.records import Record, as_record, objects, string, unknown_shape


@dataclass(frozen=True)
class Message:
    """A row of either version. Its `kind` is `user`, `assistant`, or one that is no speech."""

    kind: str
    created: object
    parts: list[Record]
    is_complete: bool


@dataclass(frozen=True)
class Tables:
    sessions: str
    messages: str
    # The columns that put a session's messages in order, all in one index.
    order: tuple[str, ...]

    def marks(self, db: HostDatabase) -> dict[str, str]:
        """For each of the owner's sessions, a text that changes when it does. Only its last message is looked at."""
        own, last = f"FROM {self.messages} WHERE session_id = it.id", ", ".join(f"{it} DESC" for it in self.order)
        rows = db.rows(
            f"SELECT id, time_updated, revert IS NULL AS stands, (SELECT count(*) {own}) AS messages,"
            f" (SELECT id || ' ' || time_updated {own} ORDER BY {last} LIMIT 1) AS last"
            f" FROM {self.sessions} AS it WHERE parent_id IS NULL"
        )
        return {row.pop("id"): " ".join(map(str, row.values())) for row in rows}

    def session(self, db: HostDatabase, name: str) -> Row | None:
        return next(iter(db.rows(f"SELECT directory, title, revert FROM {self.sessions} WHERE id = ?", name)), None)

    def message_ids(self, db: HostDatabase, session: str) -> list[str]:
        query = f"SELECT id FROM {self.messages} WHERE session_id = ? ORDER BY {', '.join(self.order)}"
        return [row["id"] for row in db.rows(query, session)]

    def message(self, db: HostDatabase, name: str) -> Message | None:
        """None if the row has just been deleted."""
        for row in db.rows(f"SELECT * FROM {self.messages} WHERE id = ?", name):
            if not (data := as_record(row["data"])):
                raise unknown_shape()
            kind, parts = self._content(db, row, data)
            time = as_record(data.get("time"))
            is_complete = kind == "user" or "completed" in time or "error" in data
            return Message(kind, time.get("created", row["time_created"]), parts, is_complete)
        return None

    def _content(self, db: HostDatabase, row: Row, data: Record) -> tuple[str, list[Record]]:
        if not (role := string(data, "role")):
            raise unknown_shape()
        if role == "assistant" and data.get("summary") is True:
            return "compaction", []
        return role, _records(db.rows("SELECT data FROM part WHERE message_id = ? ORDER BY id", row["id"]))


class _SecondTables(Tables):
    def _content(self, db: HostDatabase, row: Row, data: Record) -> tuple[str, list[Record]]:
        if row["type"] == "user":
            return "user", [{"type": "text", "text": data.get("text")}]
        if row["type"] != "assistant":
            return row["type"], []
        query = "SELECT type, data FROM session_part WHERE message_id = ? ORDER BY ordinal"
        parts = _records(db.rows(query, row["id"])) if "session_part" in db.tables() else []
        if not (parts or isinstance(data.get("content"), list)):
            raise unknown_shape()
        return "assistant", parts or objects(data["content"])


VERSIONS = {
    "v1": Tables("session", "message", ("time_created", "id")),
    "v2": _SecondTables("session_v2", "session_message", ("seq",)),
}


def _records(rows: list[Row]) -> list[Record]:
    return [{"type": row.get("type")} | as_record(row["data"]) for row in rows]
