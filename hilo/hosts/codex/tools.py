"""What Codex's tool calls leave worth keeping.

Newer files have an event for each finished command and edit. Older ones have only the model's call and the text that
it got back. Both name the call, so whichever comes first closes it.
"""

import re
import shlex

from hilo.capture.readers import calls
from hilo.capture.readers.calls import Call, Kept, OpenCalls
from hilo.capture.readers.injected import inside
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record, as_record, inner, plain_text, string
from hilo.capture.steps import making
from hilo.capture.steps.step import Outcome

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d{1,10})$", re.MULTILINE)
_NOTIFICATION = "subagent_notification"


def calls_in(record: Record) -> dict[str, Call]:
    item = inner(record, "payload")
    if item.get("type") not in _CALLS or not (name := string(item, "call_id")) or "mcp" in str(item.get("namespace")):
        return {}
    arguments = as_record(item.get("arguments")) or inner(item, "action") or {"input": item.get("input")}
    return {name: Call(string(item, "name") or "local_shell", arguments)}


class Traffic:
    """The tool traffic of one rollout."""

    def __init__(self, open_calls: OpenCalls) -> None:
        self._open = open_calls

    def of_event(self, event: Record, position: Position) -> list[Kept]:
        """The step in an event, or in the item that it completes."""
        kind, name = event.get("type"), string(event, "call_id") or string(event, "id") or ""
        is_command = kind in ("CommandExecution", "exec_command_end")
        if not (is_command or kind in ("FileChange", "patch_apply_end")) or position.notes.get("closed") == name:
            return []
        self._open.close(name, position)
        if not is_command:
            is_done = event.get("status", "completed") == "completed" and event.get("success", True)
            return calls.of_edit(inner(event, "changes") if is_done else (), position)
        if event.get("source") in ("user_shell", "unified_exec_interaction"):
            return []
        printed = string(event, "aggregated_output") or f"{event.get('stdout') or ''}\n{event.get('stderr') or ''}"
        otherwise: Outcome = "failed" if event.get("status") == "failed" else "ran"
        if event.get("status") == "declined":
            return _command(event, "declined", "", None, position)
        return _command(event, otherwise, printed, event.get("exit_code"), position)

    def of_item(self, record: Record, position: Position) -> list[Kept]:
        """What is kept of a record that the model sent or was sent."""
        item = record["payload"]
        if item.get("type") in ("function_call_output", "custom_tool_call_output"):
            name = string(item, "call_id") or ""
            call = self._open.get(name, position)
            return self._output(name, call, plain_text(item.get("output")), position) if call else []
        if item.get("role") == "user" and (text := plain_text(item.get("content"))).startswith(f"<{_NOTIFICATION}>"):
            return _reports([as_record(inside(_NOTIFICATION, text)).get("status")])
        self._open.open(record, position)
        return []

    def _output(self, name: str, call: Call, output: str, position: Position) -> list[Kept]:
        head, _, printed = output.partition("\nOutput:\n")
        code: object = (found := _EXIT_CODE.search(head[:500])) and int(found[1])
        if (wrapped := as_record(output)) and "metadata" in wrapped:
            code, printed = inner(wrapped, "metadata").get("exit_code"), string(wrapped, "output") or ""
        if call.tool in _SHELLS and (running := _STILL_RUNNING.search(head[:500])):
            calls.goes_on_as(running[1], name, position)
            return _command(call.arguments, "started", "", None, position)
        self._open.close(name, position)
        if call.tool == "write_stdin" and code is not None:
            name = calls.call_of(call.arguments.get("session_id"), position)
            call = self._open.get(name, position) or call
            self._open.close(name, position)
        if call.tool in _SHELLS:
            position.notes["closed"] = name
            return _command(call.arguments, _unfinished(head), printed or output, code, position)
        if call.tool == "apply_patch" and not code and "Success" in (printed or output)[:100]:
            position.notes["closed"] = name
            return calls.of_edit(making.patched_paths(string(call.arguments, "input") or ""), position)
        if call.tool == "request_user_input":
            return _answers(call.arguments.get("questions"), inner(wrapped, "answers"))
        return _reports(list(inner(wrapped, "status").values())) if call.tool in ("wait", "wait_agent") else []


def _command(details: Record, otherwise: Outcome, printed: str, code: object, position: Position) -> list[Kept]:
    """`otherwise` is the outcome of a command that has no exit code."""
    command = details.get("command") or details.get("cmd") or ""
    if isinstance(command, list):
        is_script = len(command) > 2 and command[-2] in ("-c", "-lc", "-Command")
        command = command[-1] if is_script else shlex.join(map(str, command))
    if "apply_patch" in str(command)[:200] and (paths := making.patched_paths(str(command))):
        return calls.of_edit(paths if code == 0 else (), position)
    return calls.of_command(making.of_exit(str(command), code, printed, otherwise), position)


def _unfinished(output: str) -> Outcome:
    return "declined" if "rejected" in output[:200] else "interrupted" if "aborted" in output[:200] else "ran"


def _answers(questions: object, answers: Record) -> list[Kept]:
    asked = [it for it in questions if isinstance(it, dict)] if isinstance(questions, list) else []
    words = calls.answered((it.get("question"), inner(answers, str(it.get("id"))).get("answers")) for it in asked)
    return [Kept("user", words.replace("user_note: ", ""))] if words else []


def _reports(statuses: list[object]) -> list[Kept]:
    return [it for status in statuses for it in calls.of_report(string(as_record(status), "completed") or "")]
