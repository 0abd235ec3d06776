"""Every host that Hilo knows, with the facts that are needed without loading its code. That lies in `hilo/hosts/`.

Settings, help and hooks import this module, so it imports next to nothing.
"""

from typing import NamedTuple

from hilo.errors import UsageError


class Host(NamedTuple):
    name: str
    title: str
    # The host's classes, as MODULE:CLASS below `hilo.hosts`. One without a dialect takes hooks as Claude Code does.
    reader: str | None = None
    connector: str | None = None
    dialect: str = "dialect:Dialect"
    # Its transcripts are a download of the whole history, not files that grow.
    is_export: bool = False
    # Only the owner speaks in it, so its sessions may search conversations.
    is_one_person: bool = True
    # Its senders are known by display names, which anyone can choose.
    has_unverified_senders: bool = False
    # It shows its model a result's JSON as well as its text, which would triple the tokens.
    repeats_results: bool = False
    # The variables that move its files, and others that choose among them. The service needs both kinds.
    path_variables: tuple[str, ...] = ()
    other_variables: tuple[str, ...] = ()
    # Patterns for paths in a home folder: where it works on no project, and where it keeps repositories' worktrees.
    own_folder: str | None = None
    worktrees: str | None = None


_EVERY = (
    Host(
        "claude-code",
        "Claude Code",
        reader="claude_code.reader:ClaudeCodeReader",
        connector="claude_code.connector:ClaudeCodeConnector",
        dialect="claude_code.dialect:ClaudeCodeDialect",
        path_variables=("CLAUDE_CONFIG_DIR",),
        worktrees=r"\.claude-worktrees",
    ),
    Host(
        "codex",
        "Codex",
        reader="codex.reader:CodexReader",
        connector="codex.connector:CodexConnector",
        dialect="codex.dialect:CodexDialect",
        path_variables=("CODEX_HOME",),
        worktrees=r"\.codex/worktrees/[^/]+",
    ),
    Host(
        "copilot",
        "Copilot CLI",
        reader="copilot.reader:CopilotReader",
        connector="copilot.connector:CopilotConnector",
        dialect="copilot.dialect:CopilotDialect",
        repeats_results=True,
        path_variables=("COPILOT_HOME",),
    ),
    Host(
        "cursor",
        "Cursor",
        reader="cursor.reader:CursorReader",
        connector="cursor.connector:CursorConnector",
        dialect="cursor.dialect:CursorDialect",
        path_variables=("CURSOR_DATA_DIR",),
        own_folder=r"\.cursor",
        worktrees=r"\.cursor/worktrees",
    ),
    Host(
        "opencode",
        "OpenCode",
        reader="opencode.reader:OpenCodeReader",
        connector="opencode.connector:OpenCodeConnector",
        dialect="opencode.dialect:OpenCodeDialect",
        path_variables=("OPENCODE_CONFIG_DIR",),
    ),
    Host(
        "claude-desktop",
        "Claude Desktop",
        connector="claude_desktop.connector:ClaudeDesktopConnector",
        dialect="claude_desktop.dialect:ClaudeDesktopDialect",
    ),
    Host(
        "openclaw",
        "OpenClaw",
        reader="openclaw.reader:OpenClawReader",
        connector="openclaw.connector:OpenClawConnector",
        is_one_person=False,
        has_unverified_senders=True,
        path_variables=("OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH"),
        other_variables=("OPENCLAW_PROFILE",),
        own_folder=r"\.openclaw(?:-[^/]+)?(?:/workspace[^/]*)?",
    ),
    Host(
        "hermes",
        "Hermes",
        reader="hermes.reader:HermesReader",
        connector="hermes.connector:HermesConnector",
        dialect="hermes.dialect:HermesDialect",
        is_one_person=False,
        path_variables=("HERMES_HOME",),
        own_folder=r"\.hermes(?:-[^/]+)?(?:/workspace[^/]*)?",
    ),
    Host("chatgpt", "ChatGPT", reader="chatgpt.reader:ChatGptReader", is_export=True),
    Host("claude-ai", "Claude.ai", reader="claude_ai.reader:ClaudeAiReader", is_export=True),
    Host("jsonl", "JSON lines", reader="jsonl.reader:JsonlReader"),
)

HOSTS = {host.name: host for host in _EVERY}
READABLE = tuple(host.name for host in _EVERY if host.reader)
CONNECTABLE = tuple(host.name for host in _EVERY if host.connector)
ONE_PERSON_HOSTS = tuple(host.name for host in _EVERY if host.is_one_person)


def spelled(name: str) -> str:
    """A host's name as the registry has it, from the way in which a person may type it."""
    return name.strip().lower().replace("_", "-").replace(" ", "-").replace(".", "-")


def readable(name: str) -> Host:
    if name not in READABLE:
        cause = f"{HOSTS[name].title} keeps no transcripts." if name in HOSTS else f"There is no host named {name!r}."
        raise UsageError(cause, f"Use one of {', '.join(READABLE)}.")
    return HOSTS[name]


def connectable(name: str) -> Host:
    if (name := spelled(name)) not in CONNECTABLE:
        raise UsageError(
            f"Hilo cannot connect to {name[:40]!r}.",
            f"Use one of {', '.join(CONNECTABLE)}. For any other host, see `hilo source add jsonl` and `hilo context`.",
        )
    return HOSTS[name]
