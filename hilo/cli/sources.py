"""`hilo source` and `hilo capture`."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli import notes_folders
from hilo.cli.common import AgentOption, HomeOption, JsonOption, YesOption, command_group, load_agent_or_client
from hilo.cli.output import Cell, print_json, print_table, progress, say, warn
from hilo.errors import UsageError
from hilo.host_registry import READABLE, readable, spelled
from hilo.text.display import ago, count, local_time

if TYPE_CHECKING:
    from hilo.capture.sources import Source
    from hilo.memory.agent import Agent

app = command_group("Choose the transcripts that an agent learns from, and the notes folders that it searches.")

SourceArgument = Annotated[
    str | None, typer.Argument(metavar="SOURCE", help="Its number in `source list`, path, host or name.")
]


@app.command()
def add(
    host: Annotated[
        str, typer.Argument(help=f"One of {', '.join(READABLE)}. jsonl is for any other host, notes for markdown.")
    ],
    path: Annotated[Path, typer.Argument(help="A folder of transcripts or notes, one file, or an export's zip.")],
    project: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take only sessions in this folder. For notes: their project.")
    ] = None,
    exclude: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Leave out sessions in this folder, or these notes. May be repeated."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="An age, a date, or all. The default is 14d; for an export, all.")
    ] = None,
    recall: notes_folders.RecallOption = None,
    share: notes_folders.ShareOption = None,
    remote_embedder: notes_folders.RemoteEmbedderOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    _yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Add a source, and count what the next capture will take from it. An export is imported at once."""
    from hilo.actions.conversations.sources import add_source

    chosen = load_agent_or_client(home, agent)
    allowed = {"recall": recall, "share": share, "remote_embedder": remote_embedder}
    if notes_folders.is_meant(host, since, allowed):
        notes_folders.add(chosen, path, project, exclude, as_json, **allowed)
        return
    if readable(spelled(host)).is_export:
        if project or exclude:
            raise UsageError("An export's chats are in no folder.", "Leave out --project and --exclude.")
        _import(chosen, host, path, since, as_json)
        return
    reach = "14d" if since is None else since
    added = add_source(chosen, host, path, project=project, exclude=exclude or (), since=reach)
    source, taken = added.source, added.taken
    if as_json:
        print_json(asdict(added) | {"source": _described(source)})
        return
    warn(added.warnings)
    say(f"{'Added' if added.is_new else 'Updated'} {_named(source)} for {chosen.name}.")
    say(f"To capture: {count(taken.messages, 'message')} in {count(taken.conversations, 'conversation')}.")
    if source.since and added.older.messages:
        older, start = count(added.older.messages, "older message"), local_time(source.since, chosen.settings.zone)
        say(f"Left out {older}, from before {start}. To take them, add the source again with --since all.")
    if source.hold_before:
        start = local_time(source.hold_before, chosen.settings.zone)
        say(f"What was said before {start} can be searched, but only `hilo backfill` makes notes of it.")
    if added.elsewhere:
        say(f"Left out {count(added.elsewhere, 'message')} by --project, --exclude or a discarded pause.")
    take = "capture" if chosen.settings.on_main_node else "consolidate"
    say(f"Next: hilo {f'source resume {source.id}' if source.paused else take} -a {chosen.name}", "dim")


def _import(agent: "Agent", host: str, path: Path, since: str | None, as_json: bool) -> None:
    from hilo.actions.conversations.exports import import_export

    with progress("Importing (MB)") as report:
        imported = import_export(agent, host, path, since=since, progress=report)
    source, taken = imported.source, imported.taken
    if as_json:
        print_json(asdict(imported) | {"source": _described(source)})
        return
    warn(imported.warnings)
    say(f"{'Added' if imported.is_new else 'Updated'} {_named(source)} for {agent.name}.")
    start = f" since {source.since.astimezone(agent.settings.zone):%Y-%m-%d}" if source.since else ""
    if not taken.messages:
        say(f"It holds no new messages{start}.")
        return
    say(f"Imported {count(taken.messages, 'new message')} in {count(taken.conversations, 'conversation')}{start}.")
    if agent.settings.conversation_search:
        is_all_read = not (imported.warnings or source.since)
        say(f"You can search them now{', and Hilo no longer needs the export' * is_all_read}. No model was called.")
        if imported.open_to:
            warn([f"Conversations are open to {', '.join(imported.open_to)}, so these chats are too."])
    else:
        say(f"To search them: hilo agent set {agent.name} conversation_search=true")
    say(f"To see what making notes of them would cost: hilo backfill --since all --dry-run -a {agent.name}", "dim")


@app.command("list")
def list_(agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the sources, with anything that stands in their way."""
    from hilo.actions.sources import list_sources, unlisted_sources

    chosen = load_agent_or_client(home, agent)
    sources = list_sources(chosen)
    warn(unlisted_sources(chosen))
    if as_json:
        _print_sources(sources)
    elif not sources:
        say(f"{chosen.name} has no sources. Add one with `hilo source add HOST PATH`.")
    else:
        rows = (_row(source, chosen.settings.zone) for source in sources)
        print_table(("#", "Host", "Path", "Takes", "Last capture", "State"), rows)
        warn(problem for source in sources for problem in source.problems)


@app.command()
def pause(
    source: SourceArgument = None, agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False
) -> None:
    """Stop reading a source until it is resumed. With none named, all of the agent's are paused."""
    from hilo.actions.sources import pause_source

    paused = pause_source(load_agent_or_client(home, agent), source)
    if as_json:
        _print_sources(paused)
        return
    for it in paused:
        say(f"Paused {_named(it)}.")
    if all(it.harness == notes_folders.KIND for it in paused):
        say("Its notes are neither searched nor read until `hilo source resume`.", "dim")
        return
    say("`hilo source resume` catches up on what is said meanwhile; with --discard, that is never captured.", "dim")


@app.command()
def resume(
    source: SourceArgument = None,
    discard: Annotated[bool, typer.Option("--discard", help="Never capture what was said during the pause.")] = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a paused source again, or all of the agent's."""
    from hilo.actions.sources import resume_source

    resumed = resume_source(load_agent_or_client(home, agent), source, discard=discard)
    if as_json:
        _print_sources(resumed)
        return
    for it in resumed:
        then = f"What was said during the pause will {'not ' if discard else ''}be captured."
        say(f"Resumed {_named(it)}. {'Its notes are searched again.' if it.harness == notes_folders.KIND else then}")
    if not resumed:
        say("Nothing was paused, so nothing changed.")


@app.command()
def remove(
    source: SourceArgument = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    _yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove a source. Its transcripts, and the messages already captured from it, stay."""
    from hilo.actions.sources import remove_source

    removed = remove_source(load_agent_or_client(home, agent), source)
    if as_json:
        print_json({"removed": _described(removed)})
    elif removed.harness == notes_folders.KIND:
        say(f"Removed {_named(removed)}, with Hilo's index of it. The folder is as it was.")
    else:
        say(f"Removed {_named(removed)}. The messages already captured from it stay.")


def capture_command(
    reread: Annotated[bool, typer.Option("--reread", help="Read every file again; nothing is stored twice.")] = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store what is new in the agent's transcripts."""
    from hilo.actions.conversations.capture import capture
    from hilo.actions.conversations.sources import list_sources

    chosen = load_agent_or_client(home, agent)
    with progress("Reading transcripts (MB)") if sys.stderr.isatty() else nullcontext() as report:
        result = capture(chosen, reread=reread, progress=report)
    if as_json:
        print_json({"messages": result.messages, "files": result.files, "warnings": result.warnings})
        return
    warn(result.warnings)
    steps = f" and {count(result.steps, 'step')}" if result.steps else ""
    new = count(result.messages - result.steps, "new message") + steps
    say(f"Captured {new} from {count(result.files, 'changed file')}.")
    if not (sources := list_sources(chosen)):
        say(f"{chosen.name} has no sources. Add one with `hilo source add HOST PATH`.", "dim")
    for source in sources:
        if source.paused:
            say(f"Paused, so not read: {_named(source)}.", "dim")


def _named(source: "Source") -> str:
    return f"source {source.id} ({source.harness}, {source.path})"


def _described(source: "Source") -> dict[str, object]:
    return asdict(source) | {"paused": source.paused}


def _print_sources(sources: list["Source"]) -> None:
    print_json({"sources": list(map(_described, sources))})


def _row(source: "Source", zone: tzinfo) -> tuple[Cell, ...]:
    if source.harness == notes_folders.KIND:
        return notes_folders.row(source)
    takes = [f"since {source.since.astimezone(zone):%Y-%m-%d}" if source.since else "all"]
    takes += [f"in {source.project}"] if source.project else []
    takes += [f"not {folder}" for folder in source.exclude]
    usual = "imported" if source.is_export else "active"
    state = ("paused", "yellow") if source.paused else ("problem", "red") if source.problems else (usual, "green")
    return source.id, source.harness, str(source.path), ", ".join(takes), ago(source.last_capture_at), state
