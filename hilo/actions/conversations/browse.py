"""Looking through the stored conversations: the timeline, and one conversation."""

from hilo.capture.projects import chosen_or_general
from hilo.conversations import citations, stretches
from hilo.conversations.audience import why_none
from hilo.conversations.record import Record
from hilo.conversations.stretches import Stretch
from hilo.conversations.timeline import Timeline, timeline
from hilo.conversations.window import Window
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.memory.view import View

MOST_LISTED = 10_000


def list_conversations(
    view: View,
    limit: int,
    project: str | None = None,
    since: str | None = None,
    until: str | None = None,
    after: str | None = None,
) -> Timeline:
    """`after` names the last conversation of the page before."""
    if not 1 <= limit <= MOST_LISTED:
        raise UsageError(f"The limit is {limit}.", f"Use one from 1 to {MOST_LISTED:,}.")
    _require_some(view)
    window = Window.parse(since, until, view.agent.settings.zone)
    chosen = chosen_or_general(view, project) if project else None
    its_id = chosen.id if chosen else 0 if project else None
    with database.connect(view.home) as db:
        return timeline(Record(db, view), window, its_id, limit, after)


def show_conversation(view: View, name: str, message: str | None = None) -> Stretch:
    """All of a conversation, or the part around a message. `name` may be a citation, and `message` the host's id."""
    _require_some(view)
    with database.connect(view.home) as db:
        record = Record(db, view)
        if message is None and (seq := citations.parse(name)) is not None:
            return stretches.around(record, seq, room=None)
        said = list(record.during(record.named(name), Window()))
        if message is None:
            return stretches.whole(record, said)
        for it in said:
            if it.id == message or it.seq == citations.parse(message):
                return stretches.around(record, it.seq, room=None)
    raise HiloError(f"That conversation has no message {message[:80]!r}.", "Give a citation, such as message:12.")


def _require_some(view: View) -> None:
    if reason := why_none(view):
        raise reason
