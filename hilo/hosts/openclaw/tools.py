"""What OpenClaw's tool calls leave worth keeping."""

import re

from hilo.capture.readers import calls
from hilo.capture.readers.calls import Call, Kept, OpenCalls
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record, blocks, inner, plain_text, string
from hilo.capture.steps import making
from hilo.capture.steps.step import Outcome

_EXIT_CODE = re.compile(r"\(?Command exited with code (-?\d{1,10})\)?\s*\Z")
_CHILD_RESULT = re.compile(r"<<<BEGIN_UNTRUSTED_CHILD_RESULT>>>(.*?)<<<END_UNTRUSTED_CHILD_RESULT>>>", re.DOTALL)


def calls_in(event: Record) -> dict[str, Call]:
    return {
        name: Call(tool, inner(block, "arguments"))
        for block in blocks(inner(event, "message").get("content"), "toolCall")
        if (name := string(block, "id")) and (tool := string(block, "name"))
    }


def kept_of(result: Record, open_calls: OpenCalls, position: Position) -> list[Kept]:
    """The step that a `toolResult` message completes."""
    name, details = string(result, "toolCallId") or "", inner(result, "details")
    if not (call := open_calls.get(name, position)):
        return []
    is_running = details.get("status") in ("running", "approval-pending")
    if call.tool in ("exec", "bash") and is_running:
        calls.goes_on_as(details.get("sessionId"), name, position)
        return _command(call, "started", "", None, position)
    open_calls.close(name, position)
    if call.tool == "process" and not is_running and "exitCode" in details:
        name = calls.call_of(call.arguments.get("sessionId"), position)
        call = open_calls.get(name, position) or call
        open_calls.close(name, position)
    has_failed = result.get("isError") or details.get("status") in ("failed", "error")
    if call.tool in ("exec", "bash"):
        printed = string(details, "error") or plain_text(result.get("content"))
        stated = _EXIT_CODE.search(printed)
        code = details.get("exitCode", stated and int(stated[1]))
        return _command(call, "failed" if has_failed else "ok", _EXIT_CODE.sub("", printed), code, position)
    if call.tool in ("write", "edit", "apply_patch") and not has_failed:
        named = filter(None, (string(call.arguments, key) for key in ("path", "file_path")))
        return calls.of_edit([*named, *making.patched_paths(string(call.arguments, "input") or "")], position)
    return []


def reports_in(announcement: str) -> list[Kept]:
    """The final reports in the message with which OpenClaw tells a session that its subagents have finished."""
    return [it for report in _CHILD_RESULT.findall(announcement) for it in calls.of_report(report)]


def _command(call: Call, otherwise: Outcome, printed: str, code: object, position: Position) -> list[Kept]:
    step = making.of_exit(string(call.arguments, "command") or "", code, printed, otherwise)
    return calls.of_command(step, position)
