"""The stored message that a line of a note quotes, with the messages around it and who said each."""

from dataclasses import dataclass
from sqlite3 import Row

from hilo import clock
from hilo.capture import audience
from hilo.capture.messages import Message
from hilo.home.database import Database
from hilo.home.shares import Shares
from hilo.memory.agent import Agent
from hilo.memory.changes import LineEvidence
from hilo.memory.forgotten import Forgotten

_SHOWN_CHARS = 600
ROLES = {"user": "Owner", "assistant": "Agent", "tool": "Step"}


@dataclass(frozen=True)
class Said:
    role: str
    at: str
    text: str | None  # None once retention has pruned it
    cited: bool
    speaker: str | None = None  # as `speaker_of` names them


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
    speaker: str | None = None


def evidence_for(
    db: Database, agent: Agent, shares: Shares, source: LineEvidence, context: int, forgotten: Forgotten
) -> Evidence | None:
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
        speaker = speaker_of(db, agent, shares, Message.from_row(message))
        return Said(message["role"], message["at"], None if message["pruned"] else text, message is cited, speaker)

    return Evidence(
        quote=forgotten.masked(source.quote, source.message),
        role=source.role,
        at=cited["at"],
        message_id=cited["id"],
        conversation=cited["conversation"],
        workspace=cited["workspace"],
        harness=cited["harness"],
        context=[said(message) for message in (*reversed(earlier), cited, *later)],
        speaker=said(cited).speaker,
    )


def speaker_of(db: Database, agent: Agent, shares: Shares, message: Message) -> str | None:
    """The person's name. None for the agent's messages, and where nothing names a person, which means the owner."""
    if message.role != "user":
        return None
    stated = audience.stated(db, agent.name, message.conversation, clock.stamp(message.at))
    _, user = audience.named_for(agent, shares, message.harness, (message.workspace, message.user), stated)
    if user:
        return known.name if (known := audience.user_for(shares, user)) else user
    if message.user:  # a display name, which anyone can choose
        return f"{message.user} (unconfirmed)"
    return "someone unnamed" if user == audience.NOBODY else None


def speaker_of_quote(db: Database, agent: Agent, shares: Shares, source: LineEvidence) -> str | None:
    cited = db.execute("SELECT * FROM messages WHERE seq = ?", (source.message,)).fetchone()
    return speaker_of(db, agent, shares, Message.from_row(cited)) if cited else None


def _clipped(text: str, quote: str) -> str:
    """Shorten a long message to the stretch around the quote, or to its start."""
    if len(text) <= _SHOWN_CHARS:
        return text
    start = max(0, text.lower().find(quote[:40].lower()) - _SHOWN_CHARS // 3)
    return "…" * (start > 0) + text[start : start + _SHOWN_CHARS] + "…" * (start + _SHOWN_CHARS < len(text))
