"""The user's `claude` program: finding it, and the command line and environment that lock it down."""

import json
import os
import shutil
import sys
from pathlib import Path

from hilo.consolidate import prompt
from hilo.consolidate.connections.http_failures import KEPT
from hilo.consolidate.halts import Halt, HaltError
from hilo.home.settings import AgentSettings

TOOL_PREFIX = "mcp__hilo__"
# The first that can be told to take a prompt as plain text.
OLDEST_VERSION = (2, 1, 248)

# Keys, gateways, cloud providers and a surrounding session all arrive under these names, and new ones keep coming.
_DROPPED = ("ANTHROPIC", "CLAUDE", "AWS_BEARER_TOKEN", "MCP_", "MAX_THINKING_TOKENS")
# These say where the login is, how to reach the network, and what not to send.
_PASSED_ON = (
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_TMPDIR",
    "CLAUDE_CODE_CERT_STORE",
    "CLAUDE_CODE_CLIENT_CERT",
    "CLAUDE_CODE_CLIENT_KEY",
    "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
)
_SET = {
    "HILO_MAINTENANCE": "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",
    # Both would make model calls that the event stream does not show.
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "DISABLE_COMPACT": "1",
    # An update in the background would be killed half done.
    "DISABLE_AUTOUPDATER": "1",
    "MAX_MCP_OUTPUT_TOKENS": "200000",
}


def locate() -> str:
    if found := shutil.which("claude"):
        return str(Path(found).absolute())
    raise HaltError(
        Halt.OWNER,
        "There is no `claude` program on PATH.",
        f"Install Claude Code. If only the service misses it, run `hilo daemon install` again from a terminal. {KEPT}",
    )


def environment(settings: AgentSettings) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name in _PASSED_ON or not name.startswith(_DROPPED)}
    return kept | _SET | ({"ANTHROPIC_BASE_URL": settings.base_url} if settings.base_url else {})


def turn_command(program: str, model: str, tool_socket: Path) -> list[str]:
    script = Path(__file__).with_name("tool_server.py")
    server = {"command": sys.executable, "args": ["-P", str(script), str(tool_socket)], "alwaysLoad": True}
    return [
        program,
        *("-p", "--restricted", "--setting-sources", ""),
        *("--settings", json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False})),
        *("--tools", "", "--strict-mcp-config", "--mcp-config", json.dumps({"mcpServers": {"hilo": server}})),
        *("--allowedTools", "mcp__hilo", "--permission-mode", "dontAsk"),
        *("--disable-slash-commands", "--no-session-persistence"),
        f"--system-prompt={prompt.system_prompt()}",
        f"--model={model}",
        *("--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages"),
    ]
