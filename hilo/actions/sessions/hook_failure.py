"""The hook that runs when a command has failed."""

from hilo.actions.sessions.hook_call import Call, Deliver, no_record
from hilo.home import database
from hilo.recall import turns
from hilo.recall.earlier_fixes import hint_for
from hilo.recall.surroundings import DATABASE_WAIT


def on_failure(call: Call, deliver: Deliver) -> None:
    view, hint = call.view, None
    if view.agent.settings.recall and (failed := call.said.failure()):
        with database.connect(view.home, DATABASE_WAIT) as db:
            hint = hint_for(db, view, failed)
            hint = hint if hint and call.is_served(db) else None
    if hint is None:
        deliver("", no_record)
        return

    def record() -> None:
        with database.connect(view.home, wait=5) as db:
            turns.record_hint(db, view.agent.name, view.session, hint.digest)

    deliver(hint.text, record if view.session else no_record)
