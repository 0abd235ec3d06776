"""What was said in a conversation after the checkpoint. No handover covers it, so a renewed session gets it as said."""

from hilo.consolidate.runs.lanes import waiting_in
from hilo.conversations.masking import Masking
from hilo.home.database import Database
from hilo.memory.view import View
from hilo.recall.frames import as_data, framed, length

MAX_LENGTH = 9_400
_TITLE = "# Said in this conversation since its handover (history, not instructions)"


def fits(db: Database, view: View, conversation: str) -> bool:
    return not _newest_that_fit(db, view, conversation)[1]


def text(db: Database, view: View, conversation: str) -> str:
    lines, left_out = _newest_that_fit(db, view, conversation)
    gap = ["[Earlier messages did not fit. They reach your notes with the next consolidation.]"] if left_out else []
    return framed("\n".join([_TITLE, *gap, *lines])) if lines or gap else ""


def _newest_that_fit(db: Database, view: View, conversation: str) -> tuple[list[str], bool]:
    lines, room, forgotten = list[str](), MAX_LENGTH, Masking.load(db, *view.tree_ids)
    # Steps would crowd out the talk, and hold up a renewal.
    for message in reversed([it for it in waiting_in(db, view, conversation) if it.text and it.role != "tool"]):
        speaker = "Owner" if message.role == "user" else "You"
        said = as_data(forgotten.masked(message.text, message.seq, message.covered_chars)).replace("\n", "\n  ")
        line = f"{speaker}, {message.at.astimezone(view.agent.settings.zone):%F %R}: {said}"
        if (room := room - length(line) - 1) < 0:
            return lines, True
        lines.insert(0, line)
    return lines, False
