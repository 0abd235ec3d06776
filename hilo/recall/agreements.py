"""Which lines of the profile each session has. Lines that it lacks go with its next prompt."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from hilo import clock
from hilo.home.database import Database, transaction
from hilo.memory.view import View
from hilo.recall import file_sections
from hilo.recall.frames import FRAME_LENGTH, framed, length

_PROMPT = "prompt"
_LONGEST_PIECE = 2_000
_MORE = "# More standing agreements with your owner, from PROFILE.md"
_REPLACED = "# Your standing agreements with your owner have changed. These replace the earlier ones"
_GOES_ON = "[More follow with the next prompt.]"


@dataclass(frozen=True)
class News:
    text: str
    # The digests of every line that the session has once it gets the text.
    digests: frozenset[str]


def news(db: Database, view: View, session: str, room: int) -> News | None:
    """The lines that the session lacks, within `room`. If a line has gone, the whole profile is sent again."""
    rows = db.execute("SELECT digest FROM shown_profiles WHERE agent = ? AND session = ?", (view.agent.name, session))
    given, current = {digest for (digests,) in rows for digest in digests.split()}, _lines(view)
    if given == current.keys():
        return None
    title, given = (_MORE, given) if given <= current.keys() else (_REPLACED, set())
    sent, room = list[str](), room - FRAME_LENGTH - len(title) - len(_GOES_ON) - 1
    for digest, line in current.items():
        if digest not in given:
            if (room := room - length(line) - 1) < 0:
                if not sent:
                    return None
                sent.append(_GOES_ON)
                break
            sent.append(line)
            given.add(digest)
    return News(framed("\n".join([title, *(sent or ["There are none now."])])), frozenset(given))


def record_news(db: Database, agent: str, session: str, sent: News) -> None:
    with transaction(db):
        reset(db, agent, session)
        _store(db, agent, session, _PROMPT, sent.digests)


def record_start(db: Database, view: View, session: str, part: str, text: str) -> None:
    """The parts of a start come in any order, so each keeps a record of its own."""
    held = [digest for digest, line in _lines(view).items() if line in text]
    whose = (view.agent.name, session)
    if held or db.execute("SELECT 1 FROM shown_profiles WHERE agent = ? AND session = ?", whose).fetchone():
        with transaction(db):
            db.execute("DELETE FROM shown_profiles WHERE agent = ? AND session = ? AND step = ?", (*whose, _PROMPT))
            _store(db, *whose, part, held)


def reset(db: Database, agent: str, session: str) -> None:
    db.execute("DELETE FROM shown_profiles WHERE agent = ? AND session = ?", (agent, session))


def drop_older_than(db: Database, moment: datetime) -> None:
    db.execute("DELETE FROM shown_profiles WHERE last_at < ?", (clock.stamp(moment),))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM shown_profiles WHERE agent = ?", (agent,))


def _store(db: Database, agent: str, session: str, step: str, digests: Iterable[str]) -> None:
    row = (agent, session, step, " ".join(sorted(digests)), clock.stamp())
    db.execute("INSERT OR REPLACE INTO shown_profiles VALUES (?, ?, ?, ?, ?)", row)


def _lines(view: View) -> dict[str, str]:
    """The profile's lines by their digests. A line too long for one prompt counts as several."""
    section = file_sections.profile(view)
    lines = file_sections.spoken_lines(section.text) if section else []
    pieces = (line[start : start + _LONGEST_PIECE] for line in lines for start in range(0, len(line), _LONGEST_PIECE))
    return {hashlib.sha256(piece.encode()).hexdigest()[:12]: piece for piece in pieces}
