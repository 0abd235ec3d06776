"""What Claude Code's tool calls leave worth keeping: steps, a subagent's report, and what the owner typed into one."""

import re
from collections.abc import Iterator

from hilo.capture.messages import Role
from hilo.capture.readers.calls import Call, new_edit
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record, blocks, inner, plain_text, string
from hilo.capture.steps import making
from hilo.capture.steps.step import Step

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_SUBAGENTS = ("Task", "Agent")
_KEPT_ARGUMENTS = ("command", "description", "file_path", "notebook_path", "run_in_background")
_REFUSALS = ("The user doesn't want to ", "Permission for this ", "Permission to use ")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")


def calls_in(record: Record) -> dict[str, Call]:
    return {
        name: Call(tool, {key: value for key, value in inner(block, "input").items() if key in _KEPT_ARGUMENTS})
        for block in blocks(inner(record, "message").get("content"), "tool_use")
        if (name := string(block, "id")) and (tool := string(block, "name"))
    }


def kept(call: Call, result: Record, details: Record, position: Position) -> Iterator[tuple[Role, str]]:
    """The messages that a call and its `tool_result` block make. `details` is the record's `toolUseResult`."""
    if call.tool in _SHELLS and (step := _command(call, result, details)):
        position.edited = []
        yield "tool", step.text
    elif call.tool in _EDITORS and not result.get("is_error"):
        path = string(call.arguments, "file_path") or string(call.arguments, "notebook_path") or ""
        if step := new_edit([path], position):
            yield "tool", step.text
    elif call.tool in _SUBAGENTS and not result.get("is_error"):
        report = plain_text(details.get("content") or result.get("content")).strip()
        if report and details.get("status", "completed") == "completed":
            yield "assistant", report


def _command(call: Call, result: Record, details: Record) -> Step | None:
    command, purpose = string(call.arguments, "command") or "", string(call.arguments, "description") or ""
    printed = plain_text(result.get("content"))
    if details.get("interrupted") or printed.startswith("[Request interrupted"):
        return making.of_command(command, "interrupted", purpose=purpose)
    if not result.get("is_error"):
        in_background = call.arguments.get("run_in_background") or details.get("backgroundTaskId")
        return making.of_command(command, "started" if in_background else "ok", printed, purpose=purpose)
    if printed.startswith("<tool_use_error>"):
        return None  # the host never ran it
    if printed.startswith(_REFUSALS):
        return making.of_command(command, "declined", purpose=purpose)
    code = _EXIT_CODE.match(printed)
    return making.of_command(command, "failed", printed[code.end() if code else 0 :], code and int(code[1]), purpose)
