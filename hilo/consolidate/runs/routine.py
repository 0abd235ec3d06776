"""What machines say on a timer, which is not worth paying a model to read: heartbeats and repeated instructions."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from hilo.capture.messages import Message
from hilo.consolidate.batch_spans import Span
from hilo.home.database import Database

SHORTEST_WRAPPER = 300
_NOTHING_TO_REPORT = re.compile(
    r"\W*(HEARTBEAT_OK|NO_REPLY)\W*|.{0,2000}<decision>DONT_NOTIFY</decision>.*", re.IGNORECASE | re.DOTALL
)
_HEARTBEAT_PROMPT = re.compile(
    r"\W*(openclaw )?heartbeat( (poll|check|ping|tick))?\W*\Z|(\[[^\]\n]*\]\s*)?Read HEARTBEAT\.md if it exists"
    r"|<heartbeat>\s*<automation_id>",
    re.IGNORECASE,
)
# The fixed instructions at a message's start. Hosts put what varies (the time, the arguments) after them.
_WRAPPER = re.compile(
    r"<(scheduled-task|skill)\b[^>]*>.*?</\1>"
    r"|\[cron:.*?(?=\nCurrent time:)"
    r"|Base directory for this skill:.*?(?=\nARGUMENTS:)",
    re.DOTALL,
)


def heartbeats(db: Database, agent: str) -> set[int]:
    """The pending messages of heartbeat turns. A reply with something to report is not among them."""
    rows = db.execute(
        "SELECT * FROM messages WHERE agent = :agent AND state = 'pending' AND conversation IN ("
        "  SELECT conversation FROM messages WHERE agent = :agent AND state = 'pending'"
        "  AND (text LIKE '%heartbeat%' OR text LIKE '%NO_REPLY%')) ORDER BY conversation, at, seq",
        {"agent": agent},
    )
    found: set[int] = set()
    for _, messages in groupby(map(Message.from_row, rows), key=lambda message: message.conversation):
        for turn in _turns(messages):
            prompt = turn[0].text if turn[0].role == "user" else ""
            standard = _HEARTBEAT_PROMPT.match(prompt)
            quiet = turn[-1].role == "assistant" and _NOTHING_TO_REPORT.fullmatch(turn[-1].text)
            if quiet and (standard or "HEARTBEAT" in prompt):
                found.update(message.seq for message in turn)
            elif quiet:
                found.add(turn[-1].seq)
            elif standard and len(turn) == 1:
                found.add(turn[0].seq)
    return found


def _turns(messages: Iterator[Message]) -> Iterator[list[Message]]:
    turn: list[Message] = []
    for message in messages:
        if turn and message.role == "user":
            yield turn
            turn = []
        turn.append(message)
    yield turn


class Wrappers:
    """Long instructions seen before, word for word. The first copy is shown whole and later ones refer to it."""

    def __init__(self, db: Database, agent: str) -> None:
        self._db, self._agent = db, agent
        self._first = dict(db.execute("SELECT digest, message FROM wrappers WHERE agent = ?", (agent,)).fetchall())
        self._new: dict[str, int] = {}

    def span_of(self, message: Message) -> Span:
        whole = Span(message, message.covered_chars, len(message.text))
        tagged = _WRAPPER.match(message.text)
        wrapper = tagged[0] if tagged else message.text
        if message.role != "user" or message.covered_chars or len(wrapper) < SHORTEST_WRAPPER:
            return whole
        digest = hashlib.sha256(wrapper.encode()).hexdigest()
        if (self._first.get(digest) or self._new.setdefault(digest, message.seq)) == message.seq:
            return whole
        opening = " ".join(wrapper[:120].split())
        reference = f"[The same {len(wrapper):,} characters of instructions as in an earlier message: “{opening}…”]"
        return Span(message, len(wrapper), len(message.text), reference)

    def remember(self, frozen: set[int]) -> None:
        self._db.executemany(
            "INSERT INTO wrappers VALUES (?, ?, ?)",
            ((self._agent, digest, message) for digest, message in self._new.items() if message in frozen),
        )


def forget_messages(db: Database, seqs: Iterable[int]) -> None:
    """The next copy of an instruction that first came in one of these messages is shown whole."""
    db.execute("DELETE FROM wrappers WHERE message IN (SELECT value FROM json_each(?))", (json.dumps(list(seqs)),))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM wrappers WHERE agent = ?", (agent,))
