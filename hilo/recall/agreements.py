"""Which standing agreements each session has: the profile's lines, and those of its project's instructions.

Lines that a session lacks go with its next prompt.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from hilo import clock
from hilo.home.database import Database, transaction
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from hilo.recall import file_sections, project_sections
from hilo.recall.frames import FRAME_LENGTH, framed, length
from hilo.recall.sections import Section
from hilo.recall.surroundings import Surroundings

_PROMPT, _LOST = "prompt", "lost"
_LONGEST_PIECE = 2_000
_GOES_ON = "[More follow with the next prompt.]"
# The digest of a project's line starts with this, and that of a profile's line is hexadecimal alone.
_OF_PROJECT = "p"


@dataclass(frozen=True)
class _Titles:
    more: str
    replaced: str


_PROFILE = _Titles(
    "# More standing agreements with your owner, from PROFILE.md",
    "# Your standing agreements with your owner have changed. These replace the earlier ones",
)
_PROJECT = _Titles(
    "# More of your owner's standing instructions for this project",
    "# Your owner's standing instructions for this project have changed. These replace the earlier ones",
)


@dataclass(frozen=True)
class News:
    text: str
    # The digests of every line that the session has once it gets the text.
    digests: frozenset[str]


def news(db: Database, around: Surroundings, session: str, room: int) -> News | None:
    """The lines that the session lacks, within `room`. If a line of a page has gone, that whole page is sent again."""
    whose = (around.view.agent.name, session)
    rows = db.execute("SELECT digest FROM shown_profiles WHERE agent = ? AND session = ?", whose)
    given = {digest for (digests,) in rows for digest in digests.split()}
    of_project, room = {it for it in given if it.startswith(_OF_PROJECT)}, room - FRAME_LENGTH
    project = _page_news(_PROJECT, of_project, _project_lines(around), room)
    profile = _page_news(_PROFILE, given - of_project, _profile_lines(around.view), room - length(project.text) - 1)
    text = "\n".join(filter(None, (project.text, profile.text)))
    return News(framed(text), project.digests | profile.digests) if text else None


def _page_news(titles: _Titles, given: set[str], current: dict[str, str], room: int) -> News:
    title, held = (titles.more, set(given)) if given <= current.keys() else (titles.replaced, set())
    sent, room = list[str](), room - len(title) - len(_GOES_ON) - 1
    if given == current.keys() or room < 0:
        return News("", frozenset(given))
    for digest, line in current.items():
        if digest not in held:
            if (room := room - length(line) - 1) < 0:
                if not sent:
                    return News("", frozenset(given))
                sent.append(_GOES_ON)
                break
            sent.append(line)
            held.add(digest)
    return News("\n".join([title, *(sent or ["There are none now."])]), frozenset(held))


def record_news(db: Database, agent: str, session: str, sent: News) -> None:
    with transaction(db):
        reset(db, agent, session)
        _store(db, agent, session, _PROMPT, sent.digests)


def record_start(db: Database, view: View, session: str, part: str, text: str) -> None:
    """The parts of a start come in any order, so each keeps a record of its own."""
    lines = _project_lines(Surroundings(view, Projects.load(db))) | _profile_lines(view)
    held = [digest for digest, line in lines.items() if line in text]
    whose = (view.agent.name, session)
    if held or db.execute("SELECT 1 FROM shown_profiles WHERE agent = ? AND session = ?", whose).fetchone():
        with transaction(db):
            outdated = "DELETE FROM shown_profiles WHERE agent = ? AND session = ? AND step IN (?, ?)"
            db.execute(outdated, (*whose, _PROMPT, _LOST))
            _store(db, *whose, part, held)


def reset(db: Database, agent: str, session: str) -> None:
    db.execute("DELETE FROM shown_profiles WHERE agent = ? AND session = ?", (agent, session))


def note_lost_start(db: Database, agent: str, session: str) -> None:
    """The session no longer has what it started with. The next `record_start` clears this."""
    _store(db, agent, session, _LOST, ())


def has_lost_start(db: Database, agent: str, session: str) -> bool:
    query = "SELECT 1 FROM shown_profiles WHERE agent = ? AND session = ? AND step = ?"
    return db.execute(query, (agent, session, _LOST)).fetchone() is not None


def drop_older_than(db: Database, moment: datetime) -> None:
    db.execute("DELETE FROM shown_profiles WHERE last_at < ?", (clock.stamp(moment),))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM shown_profiles WHERE agent = ?", (agent,))


def _store(db: Database, agent: str, session: str, step: str, digests: Iterable[str]) -> None:
    row = (agent, session, step, " ".join(sorted(digests)), clock.stamp())
    db.execute("INSERT OR REPLACE INTO shown_profiles VALUES (?, ?, ?, ?, ?)", row)


def _profile_lines(view: View) -> dict[str, str]:
    return _by_digest(file_sections.profile(view), "")


def _project_lines(around: Surroundings) -> dict[str, str]:
    return _by_digest(project_sections.instructions(around), _OF_PROJECT)


def _by_digest(section: Section | None, mark: str) -> dict[str, str]:
    """A section's lines by their digests. A line too long for one prompt counts as several."""
    lines = file_sections.spoken_lines(section.text) if section else []
    pieces = (line[start : start + _LONGEST_PIECE] for line in lines for start in range(0, len(line), _LONGEST_PIECE))
    return {mark + hashlib.sha256(piece.encode()).hexdigest()[:12]: piece for piece in pieces}
