"""What the parts of an OpenCode message leave worth keeping. The two versions name the same things differently."""

import re

from hilo.capture.readers import calls
from hilo.capture.readers.calls import Kept
from hilo.capture.readers.injected import inside, without_memory
from hilo.capture.readers.lines import Position
from hilo.capture.readers.records import Record, inner, objects, plain_text, string, unknown_shape
from hilo.capture.steps import making
from hilo.capture.steps.step import Outcome
from hilo.hosts.opencode.prompts import typed_in
from hilo.hosts.opencode.tables import Message

_SHELLS = ("bash", "shell")
_EDITORS = ("edit", "multiedit", "write", "patch", "apply_patch")
_REFUSALS = ("The user rejected permission", "The user has specified a rule", "The user declined", "Permission denied:")
_FEEDBACK = "The user rejected permission to use this specific tool call with the following feedback:"
_REPORT = re.compile(r'<subagent [^<>]*state="completed"[^<>]*>(.*)</subagent>', re.DOTALL)


def kept_of(message: Message, position: Position) -> list[Kept]:
    if message.kind == "user":
        position.edited = []
        # Joined as version 2 joins them in its copy, which must get the same id.
        words = typed_in("\n\n".join(filter(None, map(_text, message.parts))))
        return [Kept("user", words)] if words else []
    if message.kind != "assistant":
        return []
    kept = []
    for place, part in enumerate(message.parts, 1):
        if part.get("type") == "tool":
            kept += _of_call(string(part, "tool") or string(part, "name") or "", inner(part, "state"), position)
        # The last part of a reply that is not complete may still be growing.
        elif (text := _text(part).strip()) and (message.is_complete or place < len(message.parts)):
            kept.append(Kept("assistant", text))
    return kept


def _text(part: Record) -> str:
    if part.get("type") != "text" or part.get("synthetic") or part.get("ignored"):
        return ""
    if not isinstance(text := part.get("text"), str):
        raise unknown_shape()
    return text


def _of_call(tool: str, state: Record, position: Position) -> list[Kept]:
    given, details = inner(state, "input"), inner(state, "metadata")
    if state.get("status") == "error":
        error = string(state, "error") or string(inner(state, "error"), "message") or ""
        kept = _command(given, _outcome_of(error), error, None, position) if tool in _SHELLS else []
        # Another server's tool words its whole error, so it could imitate a refusal and speak as the owner.
        words = error.removeprefix(_FEEDBACK).strip() if error.startswith(_FEEDBACK) else ""
        return [*kept, Kept("user", words)] if words and tool in (*_SHELLS, *_EDITORS) else kept
    if state.get("status") != "completed":
        return []
    answer = without_memory(string(state, "output") or plain_text(state.get("content")))
    if tool in _SHELLS:
        is_running = given.get("background") or details.get("status") == "running"
        otherwise: Outcome = "started" if is_running else "interrupted" if "User aborted" in answer else "ran"
        printed = re.sub(r"\n?Exited with code \S+\Z", "", answer)
        return _command(given, otherwise, printed, details.get("exit"), position)
    if tool in _EDITORS:
        patched = making.patched_paths(string(given, "patchText") or "")
        return calls.of_edit([string(given, "filePath") or string(given, "path") or "", *patched], position)
    if tool == "question" and isinstance(answers := details.get("answers"), list):
        questions = (it.get("question") for it in objects(given.get("questions")))
        return [Kept("user", words)] if (words := calls.answered(zip(questions, answers, strict=False))) else []
    if tool in ("task", "subagent") and 'state="running"' not in answer.partition("\n")[0]:
        return calls.of_report(found[1] if (found := _REPORT.match(answer)) else inside("task_result", answer))
    return []


def _outcome_of(error: str) -> Outcome:
    if error.startswith(_REFUSALS):
        return "declined"
    return "interrupted" if error.startswith(("Tool execution aborted", "Tool execution interrupted")) else "failed"


def _command(given: Record, otherwise: Outcome, printed: str, code: object, position: Position) -> list[Kept]:
    command, purpose = string(given, "command") or "", string(given, "description") or ""
    return calls.of_command(making.of_exit(command, code, printed, otherwise, purpose), position)
