"""On a client: a hook's question, passed to the main node. Whatever goes wrong, the session goes on."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace

from hilo.actions.client.remote import Remote
from hilo.actions.sessions.context import warning_line
from hilo.actions.sessions.hook_dialects import HookInput
from hilo.errors import HiloError
from hilo.recall.frames import framed
from hilo.recall.menu import query_of

HOOK_SECONDS = 0.7
# Far more is masked than recall reads, so that the cut cannot leave half a credential unrecognised.
_MASKED_CHARS = 20_000


def relay(
    remote: Remote, event: str, harness: str, part: str | None, said: HookInput
) -> tuple[str, Callable[[], None]]:
    """The text, and what tells the main node that the session has it."""
    ends = (
        said.prompt
        if len(said.prompt) < 2 * _MASKED_CHARS
        else said.prompt[:_MASKED_CHARS] + said.prompt[-_MASKED_CHARS:]
    )
    said = replace(said, prompt=query_of(remote.fit_to_send("prompt", ends)), folder="")
    asked = {"event": event, "harness": harness, "part": part, "said": asdict(said), "confirms": True}
    try:
        answer = remote.ask("hooks", asked, HOOK_SECONDS)
    except HiloError as error:
        starts = said.opens_session or (event == "session-start" and part in (None, "handover"))
        lost = f"This session has no memory for now; what is said is kept for later. {error.cause}"
        answer = {"text": framed(warning_line(lost, "hilo doctor")) if starts else ""}

    def confirm() -> None:
        if receipt := answer.get("receipt"):
            with suppress(HiloError):  # the session is then only offered the same again
                remote.ask("hooks/shown", {"receipt": receipt}, HOOK_SECONDS)

    return str(answer.get("text", "")), confirm
