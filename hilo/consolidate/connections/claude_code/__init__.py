"""Claude through the user's own Claude Code, run headless with the maintenance tools and nothing else."""

import json

from hilo.consolidate.connections import stops
from hilo.consolidate.connections.claude_code import program
from hilo.consolidate.connections.claude_code.replies import Reply, read_reply, starts_call
from hilo.consolidate.connections.claude_code.session import Session
from hilo.consolidate.halts import declined
from hilo.consolidate.turn import prompt, tools
from hilo.consolidate.turn.protocol import MAX_REPLY_TOKENS, MAX_ROUNDS, REMINDER, Turn
from hilo.consolidate.turn.toolbox import ToolResult
from hilo.memory.agent import Agent

_NOT_RUN = ToolResult("Your reply broke off, so this call was not run. Make it again.", is_error=True)


class ClaudeCode:
    def __init__(self, agent: Agent) -> None:
        self._settings, self._claude = agent.settings, program.locate()

    def take(self, turn: Turn) -> None:
        first = turn.first_message()
        history = [prompt.system_prompt(), json.dumps(tools.definitions()), first]
        session = Session(self._claude, self._settings)
        try:
            with session:
                _converse(session, turn, first, history)
        finally:
            # After some replies Claude Code asks again at once, which can be sooner than it is stopped.
            for _ in filter(starts_call, session.unread_events()):
                turn.meter.count_unplanned("".join(history))


def _converse(session: Session, turn: Turn, message: str | None, history: list[str]) -> None:
    """Follow Claude Code's own loop, one model call at a time. `history` only serves to estimate the next call."""
    results: dict[str, ToolResult] = {}
    reply: Reply | None = None
    reminded = False
    for _ in range(MAX_ROUNDS):
        with turn.meter.call("".join(history), MAX_REPLY_TOKENS) as call:
            # Claude Code announces each call, except when it repeats one that got no reply at all.
            call.sent = reply is not None and not reply.begun
            if message:
                session.say(message, call.max_output)
            session.relay.release(results)
            reply = read_reply(session, call)
        message, results = None, {use.id: _NOT_RUN for use in reply.uses}
        match reply.stop_reason:
            case "tool_use":
                results = _run_tools(turn, reply)
                if turn.toolbox.finished:
                    return
            case "end_turn" | "stop_sequence" if not reply.uses:
                if reminded or turn.toolbox.receipts:
                    return
                message, reminded = REMINDER, True
            case None | "end_turn" | "stop_sequence" | "pause_turn" | "schema_enforcement_failed":
                pass
            case "max_tokens" if call.capped:
                raise call.capped
            case "max_tokens" | "model_context_window_exceeded":
                raise stops.out_of_room(reply.stop_reason)
            case "refusal":
                raise declined(reply.stop_details.get("category"), reply.stop_details.get("explanation"))
            case other:
                raise stops.unknown(other)
        history += [reply.received, *(result.text for result in results.values())]
    raise stops.out_of_rounds()


def _run_tools(turn: Turn, reply: Reply) -> dict[str, ToolResult]:
    """A reply's calls run together, as on every connection, although MCP fetches their results one by one."""
    if not reply.uses:
        raise stops.no_tool_named()
    # Claude Code itself answers a call of any other name with an error.
    uses = [use for use in reply.uses if use.name.startswith(program.TOOL_PREFIX)]
    results = turn.toolbox.call_all((use.name.removeprefix(program.TOOL_PREFIX), use.arguments) for use in uses)
    return {use.id: result for use, result in zip(uses, results, strict=True)}
