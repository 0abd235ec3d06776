"""The stored conversations as one caller may see them now: what the audience allows, with forgotten facts masked."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from hilo import clock
from hilo.capture.messages import Message
from hilo.conversations import latest
from hilo.conversations.audience import Audience
from hilo.conversations.masking import Masking
from hilo.conversations.window import Window
from hilo.errors import HiloError, UsageError
from hilo.home.database import Database
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from hilo.text.display import first_few

_FEWEST_ID_CHARS = 4
_ROWS_AT_ONCE = 200
_LAST = "\U0010ffff"  # sorts after every name and every time


class Record:
    def __init__(self, db: Database, view: View) -> None:
        self._db, self._agent, self._zone = db, view.agent.name, view.agent.settings.zone
        self._audience = Audience(db, view)
        self._masking = Masking.load(db, view.agent.tree.id, *view.tree_ids)
        self.projects = Projects.load(db)

    def message(self, seq: int) -> Message | None:
        rows = self._db.execute("SELECT * FROM messages WHERE seq = ? AND agent = ?", (seq, self._agent)).fetchall()
        return next(iter(self._shown(list(map(Message.from_row, rows)))), None)

    def during(self, conversation: str, window: Window) -> Iterator[Message]:
        """A conversation's messages, oldest first."""
        for message in self._from(conversation, (_bounds(window)[0], 0), backwards=False):
            if window.until and message.at >= window.until:
                return
            yield message

    def beside(self, message: Message, *, backwards: bool) -> Iterator[Message]:
        """The messages before or after one, nearest first."""
        return self._from(message.conversation, (clock.stamp(message.at), message.seq), backwards)

    def names(self, window: Window, project: int | None) -> Iterator[str]:
        """The conversations of that time and project (0 for none), the latest first, barred ones too."""
        ids = self.projects.ids_of(known) if (known := self.projects.get(project)) else None if project is None else []
        return latest.names(self._db, self._agent, _bounds(window), ids)

    def title(self, conversation: str) -> str | None:
        """The title that the host gave a conversation, if any."""
        rows = self._db.execute(
            "SELECT * FROM messages INDEXED BY titled_messages WHERE agent = ? AND conversation = ? AND title NOT NULL",
            (self._agent, conversation),
        ).fetchall()
        return next((it.title for it in self._shown(list(map(Message.from_row, rows)))), None)

    def named(self, written: str) -> str:
        """The one conversation that the caller may read whose id is that, or starts so."""
        readable = (it for it in starting_with(self._db, self._agent, written) if any(self.during(it, Window())))
        return the_one(written, list(readable))

    def project_name(self, messages: Sequence[Message]) -> str | None:
        return next((it.name for said in messages if (it := self.projects.get(said.project))), None)

    def local(self, moment: datetime) -> str:
        return moment.astimezone(self._zone).isoformat(timespec="seconds")

    def _from(self, conversation: str, place: tuple[str, int], backwards: bool) -> Iterator[Message]:
        """A few rows at a time, since capture cannot commit while a read is open."""
        past, order = ("<", "at DESC, seq DESC") if backwards else (">", "at, seq")
        sql = (
            f"SELECT * FROM messages WHERE agent = ? AND conversation = ? AND (at, seq) {past} (?, ?) ORDER BY {order}"
        )
        while rows := self._db.execute(f"{sql} LIMIT {_ROWS_AT_ONCE}", (self._agent, conversation, *place)).fetchall():
            yield from self._shown(list(map(Message.from_row, rows)))
            place = rows[-1]["at"], rows[-1]["seq"]

    def _shown(self, messages: list[Message]) -> Iterator[Message]:
        for it in messages:
            if it.text and self._audience.may_read(it):
                yield self._masking.of_message(it) if self._masking else it


def starting_with(db: Database, agent: str, written: str) -> list[str]:
    """The conversations whose id starts so, in either letter case. A very short start has to be the whole id."""
    found: list[str] = []
    for start in dict.fromkeys((typed := written.encode(errors="replace").decode().strip(), typed.lower())):
        end = start + _LAST if len(start) >= _FEWEST_ID_CHARS else start
        sql = "SELECT DISTINCT conversation FROM messages WHERE agent = ? AND conversation BETWEEN ? AND ?"
        found += [name for (name,) in db.execute(sql, (agent, start, end))]
    return found


def the_one(written: str, names: list[str]) -> str:
    if written.strip() in names:
        return written.strip()
    if len(names) > 1:
        raise UsageError(
            f"Several conversations start with {written[:80]!r}: {first_few(names, 4)}.", "Give more of it."
        )
    if not names:
        raise HiloError(f"There is no conversation {written[:80]!r}.", "`hilo conversation list` shows their ids.")
    return names[0]


def _bounds(window: Window) -> tuple[str, str]:
    return clock.stamp(window.since) if window.since else "", clock.stamp(window.until) if window.until else _LAST
