"""What each host gives a hook, and how it wants the answer."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from hilo.text.private import without_private

if TYPE_CHECKING:
    from hilo.capture.steps.step import Step

# The events whose answer the model gets to see, with the hosts' names for them.
EVENTS_WITH_TEXT = {"session-start": "SessionStart", "prompt": "UserPromptSubmit", "tool-failure": "PostToolUseFailure"}

SHELL_TOOLS = ("Bash", "PowerShell")
_EXIT_CODE = re.compile(r"\AExit code -?\d+\n?")


@dataclass(frozen=True)
class HookInput:
    session: str
    folder: str
    prompt: str
    # How a session began: startup, resume, fork, clear or compact.
    source: str
    # For a host with no hook at a session's start: its context goes with this prompt.
    opens_session: bool = False
    # A shell command that failed by itself, and what it printed.
    command: str = ""
    error: str = ""

    def failure(self) -> "Step | None":
        """The failed command as a step, if its error is one that an earlier fix could help with."""
        from hilo.capture.steps import making
        from hilo.recall.faults import Fault

        step = making.of_command(self.command, "failed", self.error) if self.command else None
        return step if step and Fault.of(step) else None


def parse(harness: str, payload: bytes) -> HookInput:
    """Read a hook's stdin. All hosts but Hermes use Claude Code's shape. A missing or malformed field is empty."""
    try:
        fields = json.loads(payload)
    except (ValueError, RecursionError):
        fields = {}
    session, folder = _text(fields, "session_id"), _text(fields, "cwd")
    if (error := _text(fields, "error")) and fields.get("is_interrupt") is not True:
        # Another server's tool may also have an argument named `command`.
        is_shell = fields.get("tool_name", "Bash") in SHELL_TOOLS
        command = _text(fields.get("tool_input"), "command") if is_shell else ""
        return HookInput(session, folder, "", "", command=command, error=_EXIT_CODE.sub("", error))
    if harness == "hermes" and isinstance(fields, dict) and isinstance(extra := fields.get("extra"), dict):
        return HookInput(
            session, folder, without_private(_text(extra, "user_message")), "", extra.get("is_first_turn") is True
        )
    return HookInput(session, folder, without_private(_text(fields, "prompt")), _text(fields, "source"))


def render(harness: str, event: str, text: str) -> str:
    # After a tool, Claude Code passes no plain output on to its model.
    if text and (harness == "codex" or event == "tool-failure"):
        return json.dumps({"hookSpecificOutput": {"hookEventName": EVENTS_WITH_TEXT[event], "additionalContext": text}})
    return json.dumps({"context": text}) if text and harness == "hermes" else text


def _text(fields: Any, key: str) -> str:
    value = fields.get(key) if isinstance(fields, Mapping) else None
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
