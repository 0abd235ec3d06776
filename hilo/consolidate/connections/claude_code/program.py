"""The user's `claude` program: finding it, and the command line and environment that lock it down."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from hilo.consolidate.connections.http_failures import KEPT
from hilo.consolidate.halts import Halt, HaltError
from hilo.consolidate.turn import prompt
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
_ALIAS_VARIABLE = re.compile(r"ANTHROPIC_DEFAULT_[A-Z]+_MODEL")
_CLOUD_VARIABLES = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_HEADERS_VARIABLE = "ANTHROPIC_CUSTOM_HEADERS"
# Any of these could make another account pay than the login's.
_PAYER_HEADERS = ("authorization", "x-api-key", "anthropic-workspace-id")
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
    server = {"ANTHROPIC_BASE_URL": settings.base_url} if settings.base_url else {}
    return kept | _SET | server | ({} if _set_up_for_another_server(settings) else _aliases_and_headers())


def _set_up_for_another_server(settings: AgentSettings) -> bool:
    """Whether the environment is for a cloud or gateway that this turn does not use.

    Its model names would fail elsewhere, and its headers are for no other server to see.
    """
    in_a_cloud = any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _CLOUD_VARIABLES)
    shells_server = os.environ.get("ANTHROPIC_BASE_URL", "").rstrip("/")
    return in_a_cloud or shells_server not in ("", (settings.base_url or "https://api.anthropic.com").rstrip("/"))


def _aliases_and_headers() -> dict[str, str]:
    """The owner's meaning of aliases such as `sonnet`, and those custom headers that cannot change who pays."""
    aliases = {name: value for name, value in os.environ.items() if _ALIAS_VARIABLE.fullmatch(name)}
    lines = os.environ.get(_HEADERS_VARIABLE, "").splitlines()
    headers = "\n".join(line for line in lines if line.partition(":")[0].strip().lower() not in _PAYER_HEADERS)
    return aliases | ({_HEADERS_VARIABLE: headers} if headers else {})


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
