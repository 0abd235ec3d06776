"""Answering a host's hook, in the daemon or in a process of the hook's own. `_HANDLERS` lists the events."""

from collections.abc import Callable, Sequence

from hilo.actions.agents.choice import choose_agent, connected_agent
from hilo.actions.sessions.hook_call import Call, Deliver, Helpers, is_first_part, no_record
from hilo.actions.sessions.hook_start import on_start
from hilo.capture import audience
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home
from hilo.hosts.dialect import dialect_for
from hilo.recall.context import warning_line
from hilo.recall.frames import framed
from hilo.recall.surroundings import DATABASE_WAIT


def answer(home: Home, arguments: Sequence[str], payload: bytes, helpers: Helpers, send: Callable[[str], None]) -> None:
    """Answer by calling `send` once, early. If `send` raises, the host has gone and nothing counts as shown."""
    event, flags = arguments[0], dict(zip(arguments[1::2], arguments[2::2], strict=False))
    harness = flags.get("--connected") or flags.get("--harness", "claude-code")
    dialect = dialect_for(harness)
    said, part = dialect.parse(payload), flags.get("--part")
    # A hook that the owner wrote by hand serves whichever host they gave it to.
    if said.is_foreign or (said.is_borrowed and "--connected" in flags):
        send("")
        return
    folder = (dialect.sets_project_variable and flags.get("--folder")) or said.folder or flags.get("--cwd", "")

    def deliver(text: str, record: Callable[[], None]) -> None:
        send(text and dialect.render(event, text, payload))
        record()

    try:
        if "--connected" in flags:
            agent = connected_agent(home, harness, folder, said.session, DATABASE_WAIT)
        else:
            agent = choose_agent(home, flags.get("--agent"), folder)
    except HiloError as error:
        warns = event == "session-start" and is_first_part(part)
        deliver(framed(warning_line(str(error), "hilo doctor")) if warns else "", no_record)
        return
    if not agent:
        send("")
        return
    workspace, user = flags.get("--workspace"), flags.get("--user")
    view = audience.seen_from(agent, workspace, user, folder=folder, session=said.session).in_host(harness)
    call = Call(view, harness, said, helpers, (workspace, user), part, flags.get("--conversation"))
    if agent.settings.on_main_node and not view.is_excluded:
        from hilo.actions.sessions.hook_relay import relay

        relay(call, event, deliver)
    else:
        respond(call, event, deliver)


def respond(call: Call, event: str, deliver: Deliver) -> None:
    """Answer for an agent that lives on this computer. An excluded project or a later Hilo's event gets no text."""
    if not call.view.is_excluded and (handler := _HANDLERS.get(event)):
        handler(call, deliver)
    else:
        deliver("", no_record)


def _on_prompt(call: Call, deliver: Deliver) -> None:
    # A start's seven hooks should not wait for recall's imports.
    from hilo.actions.sessions.hook_prompt import on_prompt

    on_prompt(call, deliver)


def _on_failure(call: Call, deliver: Deliver) -> None:
    from hilo.actions.sessions.hook_failure import on_failure

    on_failure(call, deliver)


def _on_compaction(call: Call, deliver: Deliver) -> None:
    """The model is about to lose what it was shown, so all of that may be shown again."""
    deliver("", no_record)
    try:
        from hilo.recall import agreements, turns

        with database.connect(call.agent.home) as db:
            turns.reset(db, call.agent.name, call.view.session)
            agreements.reset(db, call.agent.name, call.view.session)
            if dialect_for(call.harness).loses_start_at_compaction:
                agreements.note_lost_start(db, call.agent.name, call.view.session)
    finally:
        call.helpers.capture(call.agent)


def _on_end(call: Call, deliver: Deliver) -> None:
    deliver("", no_record)
    call.helpers.capture(call.agent)


_HANDLERS: dict[str, Callable[[Call, Deliver], None]] = {
    "session-start": on_start,
    "prompt": _on_prompt,
    "tool-failure": _on_failure,
    "pre-compact": _on_compaction,
    "session-end": _on_end,
}
