"""What Claude Code's tool calls leave worth keeping: steps, a subagent's report, and what the owner typed into one."""

import re

from hilo.capture.readers import calls
from hilo.capture.readers.calls import Call, Kept, OpenCalls
from hilo.capture.readers.injected import inside
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record, blocks, inner, plain_text, string
from hilo.capture.steps import making
from hilo.capture.steps.step import Outcome, Step
from hilo.capture.storable import digest

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_KEPT_ARGUMENTS = ("command", "description", "file_path", "notebook_path", "run_in_background")
_REFUSALS = ("The user doesn't want to ", "Permission for this ", "Permission to use ")
_REASON = re.compile(
    r"(?:To tell you how to proceed, the user said|The user provided the following reason for the rejection"
    r"|was rejected[^\n]{0,120}\. The user said):"
)
_NO_REASON = re.compile(
    r"The user (?:wants to clarify these questions|has indicated they have provided enough)|No reason provided"
)
_AFTER_THE_REASON = re.compile(r"Note: The user's next message may contain|IMPORTANT: You \*may\*|<system-reminder>")
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
_RESUMING_HINT = re.compile(r"\nagentId: \w+ \(")
_JOB_ENDINGS: dict[str | None, Outcome] = {"completed": "ok", "failed": "failed", "killed": "interrupted"}
# The agent repeats a short notice in its next reply, so only a longer report adds anything.
_SHORTEST_BACKGROUND_REPORT = 60


def calls_in(record: Record) -> dict[str, Call]:
    found = {}
    for block in blocks(inner(record, "message").get("content"), "tool_use"):
        if (name := string(block, "id")) and (tool := string(block, "name")):
            arguments = inner(block, "input")
            found[name] = Call(tool, {key: arguments[key] for key in _KEPT_ARGUMENTS if key in arguments})
    return found


class Traffic:
    """The tool traffic of one session's file."""

    def __init__(self, open_calls: OpenCalls) -> None:
        self._open = open_calls

    def kept_of(self, record: Record, position: Position) -> list[Kept]:
        if record["type"] == "assistant":
            self._open.open(record, position)
            return []
        content = inner(record, "message").get("content") or inner(record, "attachment").get("prompt")
        if isinstance(content, str):
            return self._notified(content, position) if content.startswith("<task-notification>") else []
        details = inner(record, "toolUseResult")
        return [it for result in blocks(content, "tool_result") for it in self._result(result, details, position)]

    def _result(self, result: Record, details: Record, position: Position) -> list[Kept]:
        name = string(result, "tool_use_id") or ""
        call = self._open.get(name, position) or Call("", {})
        if job := string(details, "backgroundTaskId"):
            calls.goes_on_as(job, name, position)
        else:
            self._open.close(name, position)
        kept = calls.of_command(_command(call, result, details), position) if call.tool in _SHELLS else []
        if result.get("is_error"):
            # An MCP server words its whole error, so it could imitate a refusal and speak as the owner.
            return kept if call.tool.startswith("mcp__") else kept + _reason(plain_text(result.get("content")))
        if call.tool in _EDITORS:
            paths = (string(call.arguments, key) for key in ("file_path", "notebook_path"))
            return calls.of_edit(filter(None, paths), position)
        if call.tool in ("Task", "Agent") and details.get("status", "completed") == "completed":
            report = plain_text(details.get("content") or result.get("content"))
            return calls.of_report(_RESUMING_HINT.split(report)[0])
        if call.tool in ("TaskOutput", "BashOutput"):
            return self._looked_at(inner(details, "task") or details, position)
        if call.tool == "ExitPlanMode" and (plan := string(details, "plan")):
            return [Kept("assistant", calls.approved(plan))]
        return _answers(details) if call.tool in ("AskUserQuestion", "") else kept

    def _looked_at(self, job: Record, position: Position) -> list[Kept]:
        """The end of a background job, as the agent saw it when it asked."""
        if not (outcome := _JOB_ENDINGS.get(string(job, "status"))):
            return []
        if job.get("task_type") == "local_agent":
            return calls.of_report(string(job, "result") or "") if outcome == "ok" else []
        name = calls.call_of(job.get("task_id") or job.get("shellId"), position)
        printed = "\n".join(string(job, key) or "" for key in ("output", "stdout", "stderr"))
        kept = self._ended(name, outcome, printed.replace("[stderr] ", ""), job.get("exitCode"), position)
        self._open.close(name, position)
        return kept

    def _notified(self, notice: str, position: Position) -> list[Kept]:
        head = notice.partition("<result>")[0]
        outcome = _JOB_ENDINGS.get(inside("status", head))
        if outcome and (name := calls.call_of(inside("task-id", head), position)):
            code = re.search(r"exit code (\d{1,3})\b", head)
            return self._ended(name, outcome, "", code and int(code[1]), position)
        report = inside("result", notice)
        is_report = outcome == "ok" and len(report) >= _SHORTEST_BACKGROUND_REPORT
        return calls.of_report(report) if is_report else []

    def _ended(self, name: str, outcome: Outcome, printed: str, code: object, position: Position) -> list[Kept]:
        call = self._open.get(name, position)
        return calls.of_command(_step(call, outcome, printed, code) if call else None, position)


def pull_request(record: Record) -> list[Kept]:
    """The link in a `pr-link` record, which Claude Code writes however the pull request was opened."""
    link = string(record, "prUrl")
    return [Kept("tool", making.of_link(link).text, digest(str(record.get("sessionId")), link)[:16])] if link else []


def _command(call: Call, result: Record, details: Record) -> Step | None:
    printed = plain_text(result.get("content"))
    if details.get("interrupted") or printed.startswith("[Request interrupted"):
        return _step(call, "interrupted")
    if not result.get("is_error"):
        in_background = call.arguments.get("run_in_background") or details.get("backgroundTaskId")
        return _step(call, "started" if in_background else "ok", printed)
    if printed.startswith("<tool_use_error>"):
        return None  # the host never ran it
    if printed.startswith(_REFUSALS):
        return _step(call, "declined")
    code = _EXIT_CODE.match(printed)
    return _step(call, "failed", printed[code.end() if code else 0 :], code and int(code[1]))


def _step(call: Call, outcome: Outcome, printed: str = "", code: object = None) -> Step | None:
    command, purpose = string(call.arguments, "command") or "", string(call.arguments, "description") or ""
    return making.of_command(command, outcome, printed, code if isinstance(code, int) else None, purpose)


def _reason(refusal: str) -> list[Kept]:
    """What the owner typed on refusing a call. A tool's own output starts otherwise, so it cannot pass for this."""
    if not (refusal.startswith(_REFUSALS) and (lead := _REASON.search(refusal))):
        return []
    words = _AFTER_THE_REASON.split(refusal[lead.end() :])[0].strip()
    return [Kept("user", words)] if words and not _NO_REASON.match(words) else []


def _answers(details: Record) -> list[Kept]:
    notes = inner(details, "annotations")
    words = calls.answered(
        (question, [*(answer if isinstance(answer, list) else [answer]), inner(notes, question).get("notes")])
        for question, answer in inner(details, "answers").items()
    )
    return [Kept("user", words)] if words else []
