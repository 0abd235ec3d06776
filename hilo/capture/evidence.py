"""The stored message that a line of a note quotes, with the messages around it."""

from dataclasses import dataclass
from sqlite3 import Row

from hilo.home.database import Database
from hilo.memory.changes import LineEvidence
from hilo.memory.forgotten import Forgotten

_SHOWN_CHARS = 600


@dataclass(frozen=True)
class Said:
    role: str
    at: str
    text: str | None  # None once retention has pruned it
    cited: bool


@dataclass(frozen=True)
class Evidence:
    quote: str
    role: str
    at: str
    message_id: str
    conversation: str
    workspace: str | None
    harness: str
    context: list[Said]


def evidence_for(db: Database, source: LineEvidence, context: int, forgotten: Forgotten) -> Evidence | None:
    """`context` is how many messages to give on each side. Forgotten words are masked."""
    cited = db.execute("SELECT * FROM messages WHERE seq = ?", (source.message,)).fetchone()
    if not cited:
        return None  # in a shared tree, from an agent that has been removed with its messages
    around = "SELECT * FROM messages WHERE agent = ? AND conversation = ? AND (at, seq)"
    place = (cited["agent"], cited["conversation"], cited["at"], cited["seq"], context)
    earlier = db.execute(f"{around} < (?, ?) ORDER BY at DESC, seq DESC LIMIT ?", place).fetchall()
    later = db.execute(f"{around} > (?, ?) ORDER BY at, seq LIMIT ?", place).fetchall()

    def said(message: Row) -> Said:
        text = _clipped(forgotten.masked(message["text"], message["seq"]), source.quote)
        return Said(message["role"], message["at"], None if message["pruned"] else text, message is cited)

    return Evidence(
        quote=forgotten.masked(source.quote, source.message),
        role=source.role,
        at=cited["at"],
        message_id=cited["id"],
        conversation=cited["conversation"],
        workspace=cited["workspace"],
        harness=cited["harness"],
        context=[said(message) for message in (*reversed(earlier), cited, *later)],
    )


def where_and_when(db: Database, message: int) -> tuple[str | None, str | None]:
    """A message's conversation and time, or None for both if it is no longer stored."""
    row = db.execute("SELECT conversation, at FROM messages WHERE seq = ?", (message,)).fetchone()
    return (row[0], row[1]) if row else (None, None)


def _clipped(text: str, quote: str) -> str:
    """Shorten a long message to the stretch around the quote, or to its start."""
    if len(text) <= _SHOWN_CHARS:
        return text
    start = max(0, text.lower().find(quote[:40].lower()) - _SHOWN_CHARS // 3)
    return "…" * (start > 0) + text[start : start + _SHOWN_CHARS] + "…" * (start + _SHOWN_CHARS < len(text))
