"""What Hermes's tool calls leave worth keeping. A call is in an assistant's row, and its result in a later row."""

import json
import re
from dataclasses import replace

from hilo.capture.readers import calls
from hilo.capture.readers.calls import Call, Kept
from hilo.capture.readers.host_database import HostDatabase, Row
from hilo.capture.readers.records import Record, as_record, inner, parsed, string
from hilo.capture.steps import making
from hilo.capture.storable import digest
from hilo.hosts.hermes.words import STEERING

_REFUSED = re.compile(r"BLOCKED|Command denied")


class Traffic:
    """The tool traffic of one database."""

    def __init__(self, db: HostDatabase) -> None:
        self._db = db
        self._session: object = None
        self._latest: dict[str, Call] = {}

    def note(self, row: Row) -> None:
        if row["tool_calls"]:
            self._session, self._latest = row["session_id"], _calls_in(row)

    def kept_of(self, row: Row, family: str, folder: str | None) -> list[Kept]:
        """The messages in a row of role `tool`, each named so that a copy of the row gives the same name."""
        if not (row["tool_call_id"] and isinstance(row["content"], str)):
            return []
        try:
            result, end = json.JSONDecoder().raw_decode(row["content"])
        except (ValueError, RecursionError):
            return []  # not Hermes's own form: a notice, or a result that compaction has cut down
        call = self._call(row)
        kept = _of_result(call, result, folder) if call and isinstance(result, dict) else []
        # Hermes appends what the owner typed meanwhile. Anything that a tool wrote lies inside the JSON.
        kept += [Kept("user", words.strip()) for words in STEERING.findall(row["content"], end) if words.strip()]
        return [replace(it, name=digest(family, str(row["tool_call_id"]), it.text)[:16]) for it in kept]

    def _call(self, result: Row) -> Call | None:
        name = str(result["tool_call_id"])
        if result["session_id"] != self._session or name not in self._latest:
            for row in self._db.rows(
                "SELECT session_id, tool_calls FROM messages WHERE session_id = ? AND id < ? AND instr(tool_calls, ?)"
                " ORDER BY id DESC LIMIT 1",
                *(result["session_id"], result["id"], name),
            ):
                self.note(row)
        return self._latest.get(name) if result["session_id"] == self._session else None


def _calls_in(row: Row) -> dict[str, Call]:
    listed = parsed(row["tool_calls"])
    return {
        name: Call(string(function, "name") or "", as_record(function.get("arguments")))
        for it in map(as_record, listed if isinstance(listed, list) else ())
        if (name := string(it, "id")) and (function := inner(it, "function"))
    }


def _of_result(call: Call, result: Record, folder: str | None) -> list[Kept]:
    arguments, error, step = call.arguments, string(result, "error") or "", None
    if call.tool == "terminal":
        command = string(arguments, "command") or ""
        if result.get("status") == "blocked" or _REFUSED.match(error):
            step = making.of_command(command, "declined")
        elif arguments.get("background") and not error:
            step = making.of_command(command, "started")
        else:
            printed = f"{string(result, 'output') or ''}\n{error}"
            step = making.of_exit(command, result.get("exit_code"), printed, "failed" if error else "ran")
    elif call.tool in ("write_file", "patch") and not error:
        patched = making.patched_paths(string(arguments, "patch") or "")
        step = making.of_edit([string(arguments, "path") or "", *patched], folder)
    elif call.tool == "clarify":
        answers = [it for it in _listed(result, "responses") or [result] if not _is_timeout(it.get("user_response"))]
        words = calls.answered((it.get("question"), it.get("user_response")) for it in answers)
        return [Kept("user", words)] if words else []
    elif call.tool == "delegate_task":
        return [it for task in _listed(result, "results") for it in calls.of_report(string(task, "summary") or "")]
    return [Kept("tool", step.text)] if step else []


def _listed(result: Record, key: str) -> list[Record]:
    return list(map(as_record, listed)) if isinstance(listed := result.get(key), list) else []


def _is_timeout(answer: object) -> bool:
    """Whether Hermes answered in the owner's place, because nobody did."""
    return str(answer).startswith(("The user did not provide a response", "[user did not respond", "[oneshot mode"))
