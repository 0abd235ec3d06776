"""Keeping the order of reading out of the result.

A fork repeats its original's messages, and they belong to the transcript that is first by source and name. So until a
capture in several rounds has ended, each message that it stored can still pass to a transcript of a later round.
"""

import os
from collections.abc import Iterable

from hilo.home.database import Database

_OF_AGENT = "source IN (SELECT id FROM sources WHERE agent = ?)"


def start(db: Database, agent: str) -> int | None:
    """The `seq` of the first message that an unfinished capture has read ahead."""
    first: int | None = db.execute(f"SELECT min(first_seq) FROM read_ahead WHERE {_OF_AGENT}", (agent,)).fetchone()[0]
    return first


def note(db: Database, source: int, transcript: str, seqs: range) -> None:
    if seqs:
        db.execute("INSERT INTO read_ahead VALUES (?, ?, ?, ?)", (seqs[0], seqs[-1], source, os.fsencode(transcript)))


def out_of_turn(db: Database, source: int, transcript: str, seqs: Iterable[int]) -> list[int]:
    """Those of the messages that came from a transcript whose turn is after this one's."""
    origin = "SELECT last_seq, source, transcript FROM read_ahead WHERE first_seq <= ?1 ORDER BY first_seq DESC LIMIT 1"
    is_later = f"SELECT 1 FROM ({origin}) WHERE last_seq >= ?1 AND (source, transcript) > (?2, ?3)"
    return [seq for seq in seqs if db.execute(is_later, (seq, source, os.fsencode(transcript))).fetchone()]


def settle(db: Database, agent: str) -> None:
    db.execute(f"DELETE FROM read_ahead WHERE {_OF_AGENT}", (agent,))
