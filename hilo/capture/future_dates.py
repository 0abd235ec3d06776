"""Messages that a host dated in the future. Uncorrected, each would outrank everything said after it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from hilo import clock
from hilo.home.database import Database

# Every state is listed, so that the index by state and time serves the query.
_CONVERSATIONS = """SELECT conversation FROM messages WHERE agent = :agent AND at >= :horizon
    AND state IN ('pending', 'frozen', 'covered', 'skipped') AND julianday(at) > julianday(captured_at) + 1
    UNION SELECT conversation FROM messages INDEXED BY messages_redated
    WHERE agent = :agent AND claimed_at IS NOT NULL"""


@dataclass(frozen=True)
class Redating:
    message: int
    conversation: str
    old: str
    new: str


def redatings(db: Database, agent: str) -> list[Redating]:
    """The corrections due. A misdated message gets its time of capture, but no later than its conversation's next."""
    rows = db.execute(
        "SELECT conversation, seq, at, captured_at,"
        " claimed_at IS NOT NULL OR (at >= :horizon AND julianday(at) > julianday(captured_at) + 1)"
        f" FROM messages WHERE agent = :agent AND conversation IN ({_CONVERSATIONS}) ORDER BY conversation, seq DESC",
        {"agent": agent, "horizon": clock.horizon()},
    )
    found = []
    for conversation, newest_first in groupby(rows.fetchall(), key=lambda row: row[0]):
        following = None
        for _, seq, at, captured_at, is_wrong in newest_first:
            following = min(at, captured_at, following or at) if is_wrong else at
            if following != at:
                found.append(Redating(seq, conversation, at, following))
    return found


def notices(db: Database, messages: Iterable[int]) -> list[str]:
    """A warning for each conversation in which any of these messages was redated."""
    rows = db.execute(
        "SELECT conversation, min(claimed_at) FROM messages WHERE seq IN (SELECT value FROM json_each(?))"
        " AND claimed_at IS NOT NULL GROUP BY conversation",
        (json.dumps(list(messages)),),
    )
    return [
        f"Conversation {conversation} has a message dated {claimed_at[:10]}, in the future. "
        "It is put in the order in which it was captured. Check the clock of its host."
        for conversation, claimed_at in rows
    ]
