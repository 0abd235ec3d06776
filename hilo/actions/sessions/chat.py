"""Named conversations with an agent through the user's own `claude`, renewed after a successful run."""

import json
import os
import shutil
import signal
import subprocess
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from hilo.actions.conversations.capture import capture
from hilo.capture import places, routes, sources
from hilo.capture.routes import ChatSession
from hilo.consolidate import runs
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks
from hilo.home.database import Database
from hilo.hosts.commands import MCP_SERVER, hook_groups, mcp_command
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.recall import carried

MAX_NAME_CHARS = 200
_OUR_FLAGS = ("--resume", "-r", "--continue", "-c", "--session-id", "--settings")


@dataclass(frozen=True)
class Opening:
    session: ChatSession
    resumes: bool
    notice: str


def chat(agent: Agent, name: str | None, extra: Sequence[str], announce: Callable[[Opening], None]) -> int:
    """Run `claude` and return its exit code. With no name, each project has a conversation of its own."""
    if name is not None and not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_CHARS):
        raise UsageError("That cannot be a conversation's name.", f"Use one line of up to {MAX_NAME_CHARS} characters.")
    if taken := [word for word in extra if word.partition("=")[0] in _OUR_FLAGS]:
        flag = taken[0].partition("=")[0]
        raise UsageError(f"{flag} would undo what `hilo chat` sets.", "Leave it out; --conversation picks the session.")
    if not (program := shutil.which("claude")):
        raise HiloError("There is no `claude` program on PATH.", "Install Claude Code.")
    conversation = f"chat:{name.strip() if name else places.locate(str(Path.cwd())).workspace}"
    lock = agent.home.lock_file(f"chat-{uuid.uuid5(uuid.NAMESPACE_URL, f'{agent.name}/{conversation}')}")
    # The lock lasts as long as the session, so that a second `hilo chat` cannot renew it meanwhile.
    with locks.hold(lock, f"in the conversation {conversation}", wait=0):
        with database.connect(agent.home) as db:
            _ensure_source(db, agent)
        capture(agent)
        with database.connect(agent.home) as db:
            opening = _opening(db, agent, conversation)
            routes.add_chat_session(db, opening.session)
        announce(opening)
        code = _run([program, *_arguments(agent, opening), *extra], agent, opening.session.folder)
        capture(agent)
    return code if code >= 0 else 128 - code  # as a shell reports a signal


def projects_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").resolve() / "projects"


def _opening(db: Database, agent: Agent, conversation: str) -> Opening:
    its_sessions = [
        it for it in routes.chat_sessions(db).values() if (it.agent, it.conversation) == (agent.name, conversation)
    ]
    generation, last = runs.generation(db, agent.name), its_sessions[-1] if its_sessions else None
    # The host finds a session only from the folder where it began.
    folder = last.folder if last and Path(last.folder).is_dir() else str(Path.cwd())
    fresh = ChatSession(str(uuid.uuid4()), agent.name, conversation, folder, generation)
    if not last:
        return Opening(fresh, False, "Starting a new conversation.")
    if folder != last.folder or not any(projects_folder().glob(f"*/{last.session}.jsonl")):
        return Opening(fresh, False, "The host no longer has the last session. Starting a fresh one with its handover.")
    if last.generation >= generation or not agent.settings.renewal:
        return Opening(last, True, "Resuming.")
    if not carried.fits(db, View(agent), conversation):
        return Opening(last, True, "Resuming. Renewal waits for the next run: too much was said since the last one.")
    return Opening(fresh, False, "Renewed: a fresh session, with the handover and what was said since.")


def _ensure_source(db: Database, agent: Agent) -> None:
    """Chats are captured through any source over Claude Code's transcripts. A new one is limited to take only them."""
    projects = projects_folder()
    projects.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(
        it.harness == "claude-code" and projects.is_relative_to(it.path) for it in sources.of_agent(db, agent.name)
    ):
        sources.create(db, agent.name, "claude-code", projects, agent.tree.root)


def _arguments(agent: Agent, opening: Opening) -> list[str]:
    command, *arguments = mcp_command(agent.home, "--agent", agent.name)
    flags = ("--agent", agent.name, f"--conversation={opening.session.conversation}")
    servers = {MCP_SERVER: {"command": command, "args": arguments, "alwaysLoad": True}}
    settings = {
        "hooks": hook_groups(agent.home, *flags, more_parts=["carried"]),
        "permissions": {"allow": [f"mcp__{MCP_SERVER}"]},
    }
    return [
        *("--mcp-config", json.dumps({"mcpServers": servers})),
        *("--settings", json.dumps(settings)),
        *("--resume" if opening.resumes else "--session-id", opening.session.session),
    ]


def _run(command: list[str], agent: Agent, folder: str) -> int:
    environment = os.environ | {"HILO_CHAT": "1", "HILO_AGENT": agent.name, "HILO_HOME": str(agent.home.root)}
    # Ctrl-C is the session's own key. A handler, unlike SIG_IGN, is not passed on to it.
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        return subprocess.run(command, cwd=folder, env=environment, check=False).returncode
    finally:
        signal.signal(signal.SIGINT, previous)
