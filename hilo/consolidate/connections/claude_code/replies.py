"""Reading one model call out of Claude Code's events, and keeping its usage up to date on the way."""

from dataclasses import dataclass, field, replace

from hilo.consolidate.connections.claude_code import failures
from hilo.consolidate.connections.claude_code.program import TOOL_PREFIX
from hilo.consolidate.connections.claude_code.session import Event, Session
from hilo.consolidate.cost.meter import Call, Tokens, estimate_tokens
from hilo.consolidate.turn import tools

_USAGE_FIELDS = {
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_read_input_tokens": "cache_read",
    "cache_creation_input_tokens": "cache_write",
}


@dataclass(frozen=True)
class ToolUse:
    id: str
    name: str
    arguments: object


@dataclass
class Reply:
    """One model call. With no `stop_reason` it failed, and Claude Code either tries again or says why not."""

    begun: bool = False
    stop_reason: str | None = None
    stop_details: Event = field(default_factory=dict)
    uses: list[ToolUse] = field(default_factory=list)
    received: str = ""


def read_reply(session: Session, call: Call) -> Reply:
    reply, lifts_at = Reply(), None
    room = call.tokens.total + call.max_output
    while True:
        match event := session.next_event():
            case {"type": "system", "subtype": "init"}:
                _check_tools(event)
                call.sent = True
            case _ if starts_call(event):
                call.sent = True
            case {"type": "system", "subtype": "api_retry"} if call.sent:
                return _ended(reply, call)
            case {"type": "stream_event", "event": {"type": "message_stop"}}:
                return _ended(reply, call)
            case {"type": "stream_event", "event": dict(streamed)}:
                _follow(streamed, reply, call, session.model)
                # Claude Code takes one limit on replies for the whole turn, while the room under a cap shrinks.
                if call.capped and call.tokens.total > room and not reply.stop_reason:
                    raise call.capped
            case {"type": "assistant", "message": dict(message)} if message.get("model") != "<synthetic>":
                _note_blocks(message, reply, call)
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": int(moment)}}:
                lifts_at = moment
            case {"type": "result", "is_error": True}:
                _ended(reply, call)
                call.sent &= event.get("api_error") != "no_credential"
                raise failures.from_result(event, lifts_at)
            case {"type": "result"} if call.sent:
                _ended(reply, call)
                raise failures.unexpected("reported success without a reply from the model")


def starts_call(event: Event) -> bool:
    return event.get("type") == "system" and event.get("status") == "requesting"


def _check_tools(init: Event) -> None:
    offered, wanted = set(init.get("tools") or []), {TOOL_PREFIX + name for name in tools.TOOLS}
    if wanted - offered:
        raise failures.no_tools()
    if others := offered - wanted:
        raise failures.unexpected(f"offers the model tools that were turned off ({', '.join(sorted(others)[:5])})")


def _follow(streamed: Event, reply: Reply, call: Call, model: str) -> None:
    match streamed:
        case {"type": "message_start", "message": {"usage": dict(usage)}}:
            reply.begun = call.sent = True
            call.tokens = _updated(Tokens(), usage)
        case {"type": "content_block_delta", "delta": dict(delta)}:
            reply.received += "".join(str(delta.get(key, "")) for key in ("text", "thinking", "partial_json"))
            call.tokens = replace(call.tokens, output=max(call.tokens.output, estimate_tokens(reply.received, model)))
        case {"type": "message_delta", "delta": dict(delta)}:
            call.tokens = _updated(call.tokens, streamed.get("usage") or {})
            reply.stop_reason, reply.stop_details = delta.get("stop_reason"), delta.get("stop_details") or {}


def _note_blocks(message: Event, reply: Reply, call: Call) -> None:
    if not reply.begun:
        call.tokens = _updated(call.tokens, message.get("usage") or {})
        raise failures.unexpected("got a reply that was not streamed, as from a `base_url` that cannot stream")
    for block in message.get("content") or []:
        if block.get("type") == "tool_use":
            reply.uses.append(ToolUse(block["id"], block["name"], block.get("input")))


def _ended(reply: Reply, call: Call) -> Reply:
    call.failed = reply.stop_reason is None
    if not reply.begun:
        call.tokens = Tokens()
    return reply


def _updated(tokens: Tokens, usage: Event) -> Tokens:
    return replace(tokens, **{ours: usage[theirs] for theirs, ours in _USAGE_FIELDS.items() if usage.get(theirs)})
