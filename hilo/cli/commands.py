"""The list of commands. Only the one that runs is imported, so every start and `hilo --help` are quick."""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple

import typer

from hilo.cli.help import complete_help


class Entry(NamedTuple):
    # A function, a Typer with help (a command with subcommands), or a Typer without help that holds the command.
    place: str
    # The line in `hilo --help`, which has room for 63 characters.
    summary: str


# The headings and the order of `hilo --help`.
GROUPS = {
    "Everyday": {
        "status": Entry("status:status_command", "Show whether memory is working, and what needs you"),
        "search": Entry("search:search_command", "Search notes and conversations, as an agent does"),
        "read": Entry("memories:app", "Print a note, some of its lines, or a cited message"),
        "remember": Entry("memories:app", "Save a fact, a decision or a preference now"),
        "forget": Entry("forget:app", "Take a fact out of the notes, and keep it out"),
        "consolidate": Entry("consolidate:consolidate_command", "Turn new conversations into notes now"),
        "ui": Entry("console:ui_command", "Open the console in a browser"),
    },
    "Set up": {
        "demo": Entry("demo:demo_command", "See Hilo work on a sample week, with no key"),
        "init": Entry("setup:init_command", "Make the home, the folder where Hilo keeps everything"),
        "agent": Entry("agents:app", "Add, list, change and remove agents"),
        "connect": Entry("connect:app", "Connect Claude Code, Codex, OpenClaw or Hermes"),
        "disconnect": Entry("connect:app", "Disconnect a host, and keep the notes"),
        "daemon": Entry("daemon:app", "Run Hilo in the background"),
        "doctor": Entry("daemon:doctor_command", "Check the set-up, and say how to fix what is wrong"),
        "config": Entry("setup:config_app", "Show and change this computer's settings"),
        "key": Entry("keys:app", "Store API keys for the daemon"),
    },
    "Review and correct": {
        "review": Entry("review:app", "List stale, repeated and contradictory notes"),
        "log": Entry("history:app", "List the changes to the notes"),
        "diff": Entry("history:app", "Show a change line by line"),
        "why": Entry("history:app", "Show who wrote a line, and the words it rests on"),
        "undo": Entry("history:app", "Take back a change or a whole run"),
        "revise": Entry("memories:app", "Replace a memory, some lines or a whole note"),
        "unforget": Entry("forget:app", "Restore what was forgotten"),
        "recent": Entry("memories:app", "List the newest memories saved with `remember`"),
        "lessons": Entry("memories:app", "List the lessons, strongest first"),
        "scan": Entry("scan:scan_command", "Find credentials in the notes"),
        "purge": Entry("purge:app", "Erase a text for good, history included"),
    },
    "Sessions": {
        "context": Entry("session:app", "Print what a session starts with"),
        "recall": Entry("session:app", "Print what an agent is shown with a prompt"),
        "handover": Entry("handovers:app", "Pass the current task to another session or host"),
        "identity": Entry("identity:app", "Write the text that every session gets word for word"),
        "chat": Entry("session:app", "Start or resume Claude Code as an agent"),
        "mcp": Entry("search:mcp_command", "Serve an agent's memory over MCP"),
    },
    "Conversations and runs": {
        "conversation": Entry("conversations:app", "List, read and remove what was said and done"),
        "source": Entry("sources:app", "Choose the transcripts that an agent learns from"),
        "capture": Entry("sources:capture_command", "Store what is new in the transcripts"),
        "backfill": Entry("consolidate:backfill_command", "Turn older conversations into notes"),
        "run": Entry("runs:app", "Inspect runs, and recover one that failed"),
        "usage": Entry("status:usage_command", "Show the tokens used and their estimated cost"),
        "report": Entry("status:report_command", "Print the morning report on every agent"),
    },
    "Organise the notes": {
        "project": Entry("projects:app", "List, rename, merge and exclude projects"),
        "domain": Entry("domains:app", "Say what belongs in each top-level folder"),
        "classify": Entry("domains:classify_command", "File notes into the folders that they fit"),
        "graph": Entry("graph:graph_command", "Show how the notes are linked"),
        "relink": Entry("graph:relink_command", "Refresh the link graph, and list broken links"),
        "index": Entry("search:index_command", "Refresh the search index"),
    },
    "Share": {
        "workspace": Entry("shares:workspace_app", "Share notes among several agents"),
        "user": Entry("shares:user_app", "Share one person's notes with chosen agents"),
        "computer": Entry("computers:app", "Add and look after other computers"),
        "join": Entry("computers:join_command", "Join this computer to a main node"),
        "serve": Entry("computers:serve_command", "Serve the API and MCP to other computers"),
    },
    "Back up and update": {
        "backup": Entry("backup:app", "Write the home to one verified archive"),
        "restore": Entry("backup:app", "Restore a home from an archive"),
        "update": Entry("updates:update_command", "Install the newest signed release"),
        "publish": Entry("updates:publish_command", "Sign a release for others to install"),
    },
}
_ENTRIES = {name: entry for group in GROUPS.values() for name, entry in group.items()}


class LazyCommands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _built(name)

    def __iter__(self) -> Iterator[str]:
        return iter(_ENTRIES)

    def __len__(self) -> int:
        return len(_ENTRIES)


@cache
def _built(name: str) -> Any:
    found, holder = resolve_name(f"hilo.cli.{_ENTRIES[name].place}"), typer.Typer(rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name if isinstance(found.info.help, str) else None)
    else:
        holder.command(name)(found)
    command = typer.main.get_group(holder).commands[name]
    complete_help(command, name)
    return command
