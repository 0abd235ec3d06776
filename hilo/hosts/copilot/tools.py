"""What Copilot's tool calls leave worth keeping: steps, a subagent's report, and what the owner answered."""

from hilo.capture.readers import calls
from hilo.capture.readers.calls import Call, Kept, OpenCalls
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record, as_record, inner, objects, string
from hilo.capture.steps import making
from hilo.capture.steps.step import Outcome
from hilo.hosts.copilot import shell

_EDITORS = ("create", "edit", "apply_patch", "str_replace_editor")
_READERS_OF_SHELLS = tuple(f"read_{name}" for name in shell.SHELLS)
_KEPT_ARGUMENTS = ("command", "description", "path", "shellId", "mode")


def calls_in(event: Record) -> dict[str, Call]:
    data = inner(event, "data")
    name, tool, given = string(data, "toolCallId"), string(data, "toolName"), data.get("arguments")
    if not (name and tool):
        return {}
    arguments = {key: value for key, value in as_record(given).items() if key in _KEPT_ARGUMENTS}
    if tool == "apply_patch":
        patch = given if isinstance(given, str) else string(as_record(given), "input")
        arguments["patched"] = making.patched_paths(patch or "")
    return {name: Call(tool, arguments)}


def kept_of(event: Record, open_calls: OpenCalls, position: Position) -> list[Kept]:
    data = inner(event, "data")
    match event.get("type"):
        case "tool.execution_start":
            open_calls.open(event, position)
        case "tool.execution_complete":
            return _of_result(data, open_calls, position)
        case "permission.completed" if inner(data, "result").get("kind") == "denied-interactively-by-user":
            return _owners(string(inner(data, "result"), "feedback"))
        case "human_response.recorded" if data.get("actor") == "human_response":
            return _of_response(inner(data, "response"))
    return []


def _of_result(result: Record, open_calls: OpenCalls, position: Position) -> list[Kept]:
    name, answer = string(result, "toolCallId") or "", string(inner(result, "result"), "content") or ""
    if not (call := open_calls.get(name, position)):
        return []
    printed, code = shell.ending(answer)
    if call.tool in shell.SHELLS and code is None and (job := shell.background_shell(answer)):
        calls.goes_on_as(job, name, position)
        return _command(call, "started", "", None, position)
    open_calls.close(name, position)
    if call.tool in shell.SHELLS:
        if error := inner(result, "error"):
            outcome: Outcome = "declined" if error.get("code") in ("denied", "rejected") else "failed"
            return _command(call, outcome, string(error, "message") or "", None, position)
        return _command(call, "ran", printed, inner(result, "shellExecution").get("exitCode", code), position)
    if call.tool in _READERS_OF_SHELLS and code is not None:
        first = open_calls.get(name := calls.call_of(call.arguments.get("shellId"), position), position)
        open_calls.close(name, position)
        return _command(first, "ran", printed, code, position) if first else []
    if not result.get("success"):
        return []
    if call.tool in _EDITORS and call.arguments.get("command") != "view":
        edited = [string(it, "path") for it in objects(result.get("fileEdits"))]
        named = [string(call.arguments, "path"), *call.arguments.get("patched", ())]
        return calls.of_edit(filter(None, edited or named), position)
    return calls.of_report(answer) if call.tool == "task" and call.arguments.get("mode") != "background" else []


def _command(call: Call, otherwise: Outcome, printed: str, code: object, position: Position) -> list[Kept]:
    """`otherwise` is the outcome of a command without an exit code."""
    command, purpose = string(call.arguments, "command") or "", string(call.arguments, "description") or ""
    return calls.of_command(making.of_exit(command, code, printed, otherwise, purpose), position)


def _of_response(response: Record) -> list[Kept]:
    if response.get("responseKind") == "exit_plan_mode":
        plan = string(response, "planContent") if response.get("approved") else None
        return [*([Kept("assistant", calls.approved(plan))] if plan else []), *_owners(string(response, "feedback"))]
    fields = inner(response, "content").values()
    answers = [
        response.get("answer"),
        *(it for field in fields for it in (field if isinstance(field, list) else [field])),
    ]
    return _owners(calls.answered([(response.get("question") or response.get("message"), answers)]))


def _owners(words: str | None) -> list[Kept]:
    return [Kept("user", words.strip())] if words and words.strip() else []
