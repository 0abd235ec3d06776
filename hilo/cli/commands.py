"""Where each command lives. Only the one that is run gets imported, which keeps every start quick."""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperGroup

# In the order of `hilo --help`. A place is a function, a named group, or an unnamed one that holds the command.
_PLACES = {
    "init": "setup:init_command",
    "demo": "demo:demo_command",
    "agent": "agents:app",
    "connect": "connect:app",
    "disconnect": "connect:app",
    "source": "sources:app",
    "config": "setup:config_app",
    "key": "keys:app",
    "capture": "sources:capture_command",
    "consolidate": "consolidate:consolidate_command",
    "index": "search:index_command",
    "search": "search:search_command",
    "mcp": "search:mcp_command",
    "daemon": "daemon:app",
    "status": "status:status_command",
    "report": "status:report_command",
    "usage": "status:usage_command",
    "doctor": "daemon:doctor_command",
    "run": "runs:app",
    "backfill": "consolidate:backfill_command",
    "context": "session:app",
    "recall": "session:app",
    "chat": "session:app",
    "handover": "handovers:app",
    "identity": "identity:app",
    "remember": "memories:app",
    "read": "memories:app",
    "revise": "memories:app",
    "recent": "memories:app",
    "lessons": "memories:app",
    "domain": "domains:app",
    "classify": "domains:classify_command",
    "relink": "graph:relink_command",
    "graph": "graph:graph_command",
    "workspace": "shares:workspace_app",
    "user": "shares:user_app",
    "log": "history:app",
    "diff": "history:app",
    "undo": "history:app",
    "why": "history:app",
    "forget": "forget:app",
    "unforget": "forget:app",
    "purge": "purge:app",
    "scan": "scan:scan_command",
    "backup": "backup:app",
    "restore": "backup:app",
    "ui": "console:ui_command",
    "computer": "computers:app",
    "join": "computers:join_command",
    "serve": "computers:serve_command",
    "update": "updates:update_command",
    "publish": "updates:publish_command",
}


class _Commands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _built(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


class LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        options["commands"] = _Commands()
        super().__init__(**options)


@cache
def _built(name: str) -> Any:
    found, holder = resolve_name(f"hilo.cli.{_PLACES[name]}"), typer.Typer(rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name if isinstance(found.info.help, str) else None)
    else:
        holder.command(name)(found)
    return typer.main.get_group(holder).commands[name]
