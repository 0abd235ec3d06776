"""What a host gives a hook, and how it wants the answer."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from hilo.host_registry import HOSTS
from hilo.text.private import without_private

if TYPE_CHECKING:
    from hilo.capture.steps.step import Step

# The events whose answer the model gets to see, with the hosts' names for them.
EVENTS_WITH_TEXT = {"session-start": "SessionStart", "prompt": "UserPromptSubmit", "tool-failure": "PostToolUseFailure"}

SHELL_TOOLS = ("Bash", "PowerShell")
_EXIT_CODE = re.compile(r"\AExit code -?\d+\n?")

Fields = Mapping[str, Any]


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
    # The call is not the owner's session in this host: it comes from a subagent, for instance.
    is_foreign: bool = False
    # Another host has found the hook in this host's settings.
    is_borrowed: bool = False

    def failure(self) -> "Step | None":
        """The failed command as a step, if its error is one that an earlier fix could help with."""
        from hilo.capture.steps import making
        from hilo.recall.faults import Fault

        step = making.of_command(self.command, "failed", self.error) if self.command else None
        return step if step and Fault.of(step) else None


FOREIGN = HookInput("", "", "", "", is_foreign=True)


class Dialect:
    """The hooks that Claude Code began and most hosts copy. A host's own dialect overrides what differs."""

    # How long a session's whole context may be, for a host that does not take it in parts.
    context_limit: int | None = None
    # Whether the next prompt has to bring the context back, since the start's hook is not called again.
    loses_start_at_compaction = False
    # Whether CLAUDE_PROJECT_DIR is the host's own. One that was started from within Claude Code only inherits it.
    sets_project_variable = False

    def parse(self, payload: bytes) -> HookInput:
        """Read a hook's stdin. A missing or malformed field is empty."""
        return self.understand(fields_of(payload))

    def understand(self, fields: Fields) -> HookInput:
        session, folder = text_at(fields, "session_id"), text_at(fields, "cwd")
        if (error := text_at(fields, "error")) and fields.get("is_interrupt") is not True:
            # Another server's tool may also have an argument named `command`.
            is_shell = fields.get("tool_name", "Bash") in SHELL_TOOLS
            command = text_at(fields.get("tool_input"), "command") if is_shell else ""
            return HookInput(session, folder, "", "", command=command, error=_EXIT_CODE.sub("", error))
        return HookInput(session, folder, without_private(text_at(fields, "prompt")), text_at(fields, "source"))

    def render(self, event: str, text: str, payload: bytes) -> str:
        """What the hook prints so that the model sees `text`, which is not empty."""
        # After a tool, Claude Code passes no plain output on to its model.
        return as_hook_output(event, text) if event == "tool-failure" else text

    def place_of_server(self, variables: Mapping[str, str]) -> tuple[str, str]:
        """The folder and the session, if it is known, for which the host has started this MCP server."""
        return str(Path.cwd()), ""


def dialect_for(host: str) -> Dialect:
    """A name that is not known may come from a later Hilo's hooks."""
    known = HOSTS.get(host)
    dialect: Dialect = resolve_name(f"hilo.hosts.{known.dialect}")() if known else Dialect()
    return dialect


def as_hook_output(event: str, text: str) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": EVENTS_WITH_TEXT[event], "additionalContext": text}})


def fields_of(payload: bytes) -> Fields:
    try:
        fields = json.loads(payload)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def text_at(fields: Any, key: str) -> str:
    value = fields.get(key) if isinstance(fields, Mapping) else None
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
