"""On a client: a hook's question, passed to the main node. Whatever goes wrong, the session goes on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace

from hilo.actions.client.remote import Remote
from hilo.actions.sessions.hook_call import Call, Deliver, is_first_part, no_record
from hilo.capture import audience
from hilo.errors import HiloError
from hilo.home import database
from hilo.hosts.dialect import EVENTS_WITH_TEXT, HookInput
from hilo.recall.context import warning_line
from hilo.recall.frames import framed
from hilo.recall.menu import query_of
from hilo.recall.surroundings import DATABASE_WAIT

HOOK_SECONDS = 0.7
# Far more is masked than recall reads, so that the cut cannot leave half a credential unrecognised.
_MASKED_CHARS = 20_000


def relay(call: Call, event: str, deliver: Deliver) -> None:
    with database.connect(call.agent.home, DATABASE_WAIT) as db:
        is_served = call.is_served(db)
    has_text = is_served and event in EVENTS_WITH_TEXT
    try:
        deliver(*(_ask(call, event) if has_text else ("", no_record)))
    finally:
        # The main node may not have heard who is talking, so it is told again with the messages.
        if has_text and event != "tool-failure" and call.view.session and is_first_part(call.part):
            with database.connect(call.agent.home) as db:
                audience.state(db, call.agent.name, call.view.session, *call.stated)
    if is_served and event == "pre-compact":
        _ask(call, event)
    if event in ("pre-compact", "session-end"):
        call.helpers.capture(call.agent)


def _ask(call: Call, event: str) -> tuple[str, Callable[[], None]]:
    """The main node's text, and a function that tells the main node that the session got it."""
    remote, said, prompt = Remote(call.agent, call.view.folder, *call.stated), call.said, call.said.prompt
    ends = prompt if len(prompt) < 2 * _MASKED_CHARS else prompt[:_MASKED_CHARS] + prompt[-_MASKED_CHARS:]
    said = replace(said, prompt=query_of(remote.fit_to_send("prompt", ends)), folder="")
    if event == "tool-failure" and not (said := _telling_lines(remote, said)).error:
        return "", no_record
    asked = {"event": event, "harness": call.harness, "part": call.part, "said": asdict(said), "confirms": True}
    try:
        answer = remote.ask("hooks", asked, HOOK_SECONDS)
    except HiloError as error:
        starts = said.opens_session or (event == "session-start" and is_first_part(call.part))
        lost = f"This session has no memory for now; what is said is kept for later. {error.cause}"
        answer = {"text": framed(warning_line(lost, "hilo doctor")) if starts else ""}

    def confirm() -> None:
        if receipt := answer.get("receipt"):
            with suppress(HiloError):  # the session is then only offered the same again
                remote.ask("hooks/shown", {"receipt": receipt}, HOOK_SECONDS)

    return str(answer.get("text", "")), confirm


def _telling_lines(remote: Remote, said: HookInput) -> HookInput:
    """Of a failed command, no more leaves this computer than its step would hold."""
    if not (remote.agent.settings.capture_steps and (step := said.failure())):
        return replace(said, command="", error="")
    command, error = remote.fit_to_send("prompt", [step.command, "\n".join(step.errors)])
    return replace(said, command=command, error=error)
