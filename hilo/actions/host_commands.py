"""The commands that a host is given to reach Hilo. Paths are absolute, since a host's PATH is not ours."""

import shlex
import sys
from pathlib import Path
from typing import Any

from hilo.home.layout import Home

MCP_SERVER = "hilo"
_MODULES = {"hilo": "hilo", "hilo-hook": "hilo.harness.hook"}
_HOOK_TIMEOUT_SECONDS = 5


def mcp_command(home: Home, agent: str) -> list[str]:
    return [*_program("hilo"), "mcp", "--agent", agent, "--home", str(home.root)]


def hook_command(home: Home, agent: str, event: str, *flags: str) -> list[str]:
    return [*_program("hilo-hook"), event, "--agent", agent, "--home", str(home.root), *flags]


def claude_code_hooks(home: Home, agent: str, conversation: str | None = None) -> dict[str, list[dict[str, Any]]]:
    """The value of `hooks` in Claude Code's settings."""
    from hilo.actions.context import PARTS

    chat = [f"--conversation={conversation}"] if conversation else []
    calls: dict[str, list[tuple[str, ...]]] = {
        "SessionStart": [("session-start", "--part", part) for part in [*PARTS, *(["carried"] if chat else [])]],
        "UserPromptSubmit": [("prompt",)],
        "PreCompact": [("pre-compact",)],
        "SessionEnd": [("session-end",)],
    }

    def hook(event: str, *flags: str) -> dict[str, Any]:
        command = shlex.join(hook_command(home, agent, event, *flags, *chat))
        return {"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_SECONDS}

    return {name: [{"hooks": [hook(*call) for call in its_calls]}] for name, its_calls in calls.items()}


def _program(name: str) -> list[str]:
    script = Path(sys.executable).with_name(name)
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", _MODULES[name]]
