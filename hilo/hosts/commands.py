"""The commands that a host is given to reach Hilo. Paths are absolute, since a host's PATH is not ours."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hilo.home.layout import Home

MCP_SERVER = "hilo"
_MODULES = {"hilo": "hilo", "hilo-hook": "hilo.harness.hook"}
HOOK_TIMEOUT_SECONDS = 3


def mcp_command(home: Home, *flags: str) -> list[str]:
    return [*program("hilo"), "mcp", *flags, "--home", str(home.root)]


def hook_command(home: Home, event: str, *flags: str) -> list[str]:
    return [*program("hilo-hook"), event, *flags, "--home", str(home.root)]


def hook_groups(
    home: Home, *flags: str, more_parts: Sequence[str] = (), failures: bool = True
) -> dict[str, list[dict[str, Any]]]:
    """The value of `hooks` in the settings of Claude Code and Codex. Only Claude Code has a hook for `failures`."""
    from hilo.hosts.dialect import SHELL_TOOLS
    from hilo.recall.context import PARTS

    calls: dict[str, list[tuple[str, ...]]] = {
        "SessionStart": [("session-start", "--part", part) for part in [*PARTS, *more_parts]],
        "UserPromptSubmit": [("prompt",)],
        "PreCompact": [("pre-compact",)],
        "SessionEnd": [("session-end",)],
    }

    def hook(*call: str) -> dict[str, Any]:
        command = shlex.join(hook_command(home, *call, *flags))
        return {"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS}

    groups: dict[str, list[dict[str, Any]]] = {
        name: [{"hooks": [hook(*call) for call in its_calls]}] for name, its_calls in calls.items()
    }
    if failures:
        groups["PostToolUseFailure"] = [{"matcher": "|".join(SHELL_TOOLS), "hooks": [hook("tool-failure")]}]
    return groups


def program(name: str) -> list[str]:
    script = Path(sys.executable).with_name(name)
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", _MODULES[name]]
