"""The two sets of tables in which OpenCode keeps sessions. One database may have both, each with its own sessions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hilo.capture.readers.host_database import HostDatabase, Row
from hilo.capture.readers.records import Record, as_record, inner, objects, string, unknown_shape

# A message can hold megabytes of tools' output.
_PAGE_ROWS = 25


@dataclass(frozen=True)
class Message:
    """A row of either version. Its `kind` is `user`, `assistant`, or one that is no speech."""

    kind: str
    created: object
    parts: list[Record]
    # Of a reply: the model and its tools have finished.
    is_complete: bool


@dataclass(frozen=True)
class Tables:
    sessions: str
    messages: str
    # The columns that put a session's messages in order, all in one index.
    order: tuple[str, ...]
    parts: str
    order_of_parts: str

    def summaries(self, db: HostDatabase) -> list[Row]:
        """For each of the owner's sessions, a row that changes when it does. Only its last message is looked at."""
        own, last = f"FROM {self.messages} WHERE session_id = it.id", ", ".join(f"{it} DESC" for it in self.order)
        return db.rows(
            f"SELECT id, time_updated, revert IS NULL AS stands, (SELECT count(*) {own}) AS messages,"
            f" (SELECT id || ' ' || time_updated {own} ORDER BY {last} LIMIT 1) AS last"
            f" FROM {self.sessions} AS it WHERE parent_id IS NULL"
        )

    def session(self, db: HostDatabase, name: str) -> Row | None:
        return next(iter(db.rows(f"SELECT directory, title, revert FROM {self.sessions} WHERE id = ?", name)), None)

    def message_ids(self, db: HostDatabase, session: str) -> list[str]:
        query = f"SELECT id FROM {self.messages} WHERE session_id = ? ORDER BY {', '.join(self.order)}"
        return [row["id"] for row in db.rows(query, session)]

    def rows(self, db: HostDatabase, ids: Sequence[str]) -> Iterator[Row]:
        """Those messages' rows in order, each with its `parts`. They end before one that has just been deleted."""
        has_parts = self.parts in db.tables()
        for page in (ids[start : start + _PAGE_ROWS] for start in range(0, len(ids), _PAGE_ROWS)):
            among = f"IN ({', '.join('?' * len(page))})"
            # The parts are read last, so that those of a complete message are all there.
            found = {row["id"]: row for row in db.rows(f"SELECT * FROM {self.messages} WHERE id {among}", *page)}
            query = f"SELECT * FROM {self.parts} WHERE message_id {among} ORDER BY message_id, {self.order_of_parts}"
            parts = defaultdict[str, list[Record]](list)
            for part in db.rows(query, *page) if has_parts else ():
                parts[part["message_id"]].append({"type": part.get("type")} | as_record(part["data"]))
            for name in page:
                if name not in found:
                    return
                yield found[name] | {"parts": parts[name]}


VERSIONS = {
    "v1": Tables("session", "message", ("time_created", "id"), "part", "id"),
    "v2": Tables("session_v2", "session_message", ("seq",), "session_part", "ordinal"),
}


def message_in(row: Row) -> Message:
    data, parts = as_record(row["data"]), row["parts"]
    # Version 1 has a role and rows of parts. Version 2 has a type, and the parts inside unless it has rows of them.
    if not (data and (kind := row.get("type") or string(data, "role"))):
        raise unknown_shape()
    if kind == "user" and "type" in row:
        parts = [{"type": "text", "text": data.get("text")}]
    elif kind == "assistant" and "type" in row and not parts:
        if not isinstance(data.get("content"), list):
            raise unknown_shape()
        parts = objects(data["content"])
    elif kind == "assistant" and data.get("summary") is True:
        kind = "compaction"
    time = inner(data, "time")
    return Message(
        kind, time.get("created", row["time_created"]), parts, bool(time.get("completed") or data.get("error"))
    )
