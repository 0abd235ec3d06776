"""The hook that runs before each prompt: recall, and judging whether the prompt is worth saving."""

from dataclasses import replace
from typing import TYPE_CHECKING

from hilo.actions.sessions.hook_call import Call, Deliver, no_record
from hilo.home import database, locks
from hilo.recall import agreements
from hilo.recall.menu import is_notification
from hilo.recall.prompt import recall
from hilo.recall.surroundings import DATABASE_WAIT

if TYPE_CHECKING:
    from hilo.formation.judgement import Judgement


def on_prompt(call: Call, deliver: Deliver) -> None:
    def record() -> None:
        with database.connect(call.agent.home, wait=5) as patient_db:
            recalled.record(patient_db)

    with database.connect(call.agent.home, DATABASE_WAIT) as db:
        if not call.is_served(db):
            deliver("", no_record)
            return
        conversation, judgement = call.conversation(db), _judgement(call)
        start = call.start(call.view.session) if call.said.opens_session else None
        if agreements.has_lost_start(db, call.agent.name, call.view.session):
            start = replace(call.start(call.view.session), is_new=False)
        try:
            recalled = recall(
                db, call.view, call.said.prompt, call.helpers.searcher, judgement, start=start, in_hook=True
            )
            deliver(recalled.text, record)
        finally:
            # The prompt has been said, even if the host stopped waiting for us.
            call.record_audience(conversation)
            if judgement and conversation and not _is_left_to_the_daemon(call):
                judgement.record(conversation)


def _judgement(call: Call) -> "Judgement | None":
    if not (call.agent.settings.formation and call.said.prompt.strip()) or is_notification(call.said.prompt):
        return None
    from hilo.formation.judgement import Judgement

    return Judgement(call.view, call.said.prompt, call.helpers.asks_model)


def _is_left_to_the_daemon(call: Call) -> bool:
    """A lone hook also runs while the daemon waits for the model. Its rules must not overrule the model."""
    waits = call.agent.settings.decision_model and not call.helpers.asks_model
    return bool(waits) and locks.is_held(call.agent.home.lock_file("daemon"))
