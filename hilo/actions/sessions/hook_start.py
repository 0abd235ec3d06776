"""The hook that runs when a session starts, is resumed or has been compacted."""

from contextlib import suppress
from functools import partial

from hilo.actions.sessions.hook_call import Call, Deliver, is_first_part, no_record
from hilo.capture import routes
from hilo.errors import HiloError
from hilo.home import database
from hilo.hosts.dialect import dialect_for
from hilo.recall import context
from hilo.recall.surroundings import DATABASE_WAIT


def on_start(call: Call, deliver: Deliver) -> None:
    conversation, is_served = call.chat or call.view.session, True
    # With the database locked or damaged, the parts that come from files are still worth having.
    with suppress(HiloError), database.connect(call.agent.home, DATABASE_WAIT) as db:
        is_served = call.is_served(db)
        conversation = call.conversation(db)
    if not is_served:
        deliver("", no_record)
        return
    try:
        text = _part(call, conversation, call.part) if call.part else _whole(call, conversation)
        has_agreements = call.part in (None, "profile", "profile-2") or (call.part == "handover" and call.view.project)
        deliver(text, partial(_record_agreements, call, text) if has_agreements else no_record)
    finally:
        # The session has begun, even if the host stopped waiting for us.
        if is_first_part(call.part):
            _begin(call, conversation)


def _whole(call: Call, conversation: str) -> str:
    if limit := dialect_for(call.harness).context_limit:
        return context.context(call.start(conversation), total=limit).text
    return "\n".join(filter(None, (_part(call, conversation, part) for part in [*context.PARTS, "carried"])))


def _part(call: Call, conversation: str, part: str) -> str:
    if part == "carried" and call.chat and call.said.source == "startup":
        from hilo.recall import carried

        with database.connect(call.agent.home, DATABASE_WAIT) as db:
            return carried.text(db, call.view, conversation)
    return context.context_part(call.start(conversation), part) if part in context.PARTS else ""


def _record_agreements(call: Call, text: str) -> None:
    with suppress(HiloError):  # without this record, the next prompt only brings the agreements once more
        context.record_start(call.view, text, call.part or "profile", wait=5)


def _begin(call: Call, conversation: str) -> None:
    from hilo.recall import turns

    if call.chat and call.view.session:
        _join_conversation(call, call.chat)
    call.record_audience(conversation)
    if call.said.source != "resume":
        with database.connect(call.agent.home) as db:
            turns.reset(db, call.agent.name, call.view.session)
    call.helpers.warm_up(call.view)


def _join_conversation(call: Call, conversation: str) -> None:
    """/clear and forks give a chat a session that `hilo chat` did not name."""
    from hilo.consolidate import runs

    with database.connect(call.agent.home) as db:
        generation = runs.generation(db, call.agent.name)
        joined = routes.ChatSession(call.view.session, call.agent.name, conversation, call.view.folder, generation)
        routes.add_chat_session(db, joined)
