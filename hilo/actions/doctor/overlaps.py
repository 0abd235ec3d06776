"""Other jobs that remember the same conversations, as far as they can be seen from here. Nothing is changed."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

from hilo.capture import routes, sources
from hilo.capture.sources import Source
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.files import read_text
from hilo.home.layout import Home

_MEMORY_TOOL = re.compile(r"claude-mem|memsearch|basic-memory|mem0|openmemory|supermemory|server-memory|letta", re.I)
_MEMORY_JOB = re.compile(r"\bhilo\b.*\bconsolidate\b|memory.*(consolidat|maint|dream)|(consolidat|dream).*memory", re.I)
_DOUBLE = "so facts may be kept, paid for and shown twice"


def find(home: Home) -> list[str]:
    with database.connect(home) as db:
        active = [(name, it) for name in home.agent_names() for it in sources.of_agent(db, name) if not it.paused]
        connected = {(it.agent, it.harness, it.project) for it in routes.connected(db)}
    projects = {source.path for _, source in active if source.harness == "claude-code"}
    configs = {folder.parent for path in projects for folder in (path, *path.parents) if folder.name == "projects"}
    return [
        *_shared_sources(active, connected),
        *(it for config in sorted(configs) for it in _in_claude_code(config)),
        *_in_cron(),
    ]


def _shared_sources(active: list[tuple[str, Source]], connected: set[tuple[str, str, Path | None]]) -> Iterator[str]:
    for (name, source), (other_name, other) in combinations(active, 2):
        if {(name, source.harness, source.project), (other_name, other.harness, other.project)} <= connected:
            continue  # of two connections, only the narrower captures
        if name != other_name and _nested(source.path, other.path) and _share_folders(source, other):
            yield f"{name} and {other_name} both take {source.path}, {_DOUBLE}. Limit one with --project or --exclude."


def _share_folders(source: Source, other: Source) -> bool:
    if source.project and other.project and not _nested(source.project, other.project):
        return False
    pairs = ((source, other), (other, source))
    return not any(one.project and one.project.is_relative_to(it) for one, two in pairs for it in two.exclude)


def _nested(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _in_claude_code(config: Path) -> Iterator[str]:
    settings = _json_object(config / "settings.json")
    state = _json_object(config / ".claude.json") or _json_object(config.with_name(".claude.json"))
    switched_off = (
        settings.get("autoMemoryEnabled") is False or os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") == "1"
    )
    if not switched_off and (page := next(config.glob("projects/*/memory/MEMORY.md"), None)):
        yield (
            f"Claude Code's auto-memory is on (such as {page.parent}), {_DOUBLE}. "
            f'"autoMemoryEnabled": false in {config / "settings.json"} turns it off.'
        )
    plugins = settings.get("enabledPlugins")
    enabled = [name for name, on in plugins.items() if on] if isinstance(plugins, dict) else []
    installed = json.dumps([settings.get("hooks"), state.get("mcpServers"), enabled])
    for tool in sorted({name.lower() for name in _MEMORY_TOOL.findall(installed)}):
        yield f"Claude Code also runs {tool}, {_DOUBLE}. Keep one of the two."


def _json_object(file: Path) -> dict[str, Any]:
    try:
        found = json.loads(read_text(file))
    except (HiloError, ValueError):
        return {}  # the host's own files are the host's to complain of
    return found if isinstance(found, dict) else {}


def _in_cron() -> Iterator[str]:
    if not (crontab := shutil.which("crontab")):
        return
    table = subprocess.run([crontab, "-l"], capture_output=True, text=True, errors="replace", check=False).stdout
    # By number, since a cron line may hold a key.
    for number, line in enumerate(table.split("\n"), 1):
        if not line.lstrip().startswith("#") and (_MEMORY_JOB.search(line) or _MEMORY_TOOL.search(line)):
            yield f"Line {number} of your crontab looks like a memory job. Remove it if the daemon does that work."
