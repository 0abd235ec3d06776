"""`hilo source` and `hilo capture`."""

from dataclasses import asdict
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import AgentOption, HomeOption, JsonOption, YesOption, command_group, load_agent_or_client
from hilo.cli.output import Cell, print_json, print_table, say, warn
from hilo.text.display import ago, count, local_time

if TYPE_CHECKING:
    from hilo.capture.sources import Source

app = command_group("Choose the transcripts that an agent learns from.")

SourceArgument = Annotated[
    str | None, typer.Argument(metavar="SOURCE", help="Its number in `source list`, its path or its host.")
]


@app.command()
def add(
    host: Annotated[str, typer.Argument(help="claude-code, codex, openclaw, hermes, or jsonl for any other host.")],
    path: Annotated[Path, typer.Argument(help="A folder of transcripts, or one file.")],
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="Take only sessions in this folder.")] = None,
    exclude: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Leave out sessions in this folder. May be repeated.")
    ] = None,
    since: Annotated[str, typer.Option(metavar="WHEN", help="An age such as 14d, a date, or all.")] = "14d",
    agent: AgentOption = None,
    home: HomeOption = None,
    _yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Add a source, and count what the next capture will take from it."""
    from hilo.actions.conversations.sources import add_source

    chosen = load_agent_or_client(home, agent)
    added = add_source(chosen, host, path, project=project, exclude=exclude or (), since=since)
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
    if added.elsewhere:
        say(f"Left out {count(added.elsewhere, 'message')} by --project, --exclude or a discarded pause.")
    take = "capture" if chosen.settings.on_main_node else "consolidate"
    say(f"Next: hilo {f'source resume {source.id}' if source.paused else take} -a {chosen.name}", "dim")


@app.command("list")
def list_(agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the sources, with anything that stands in their way."""
    from hilo.actions.conversations.sources import list_sources

    chosen = load_agent_or_client(home, agent)
    sources = list_sources(chosen)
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
    from hilo.actions.conversations.sources import pause_source

    paused = pause_source(load_agent_or_client(home, agent), source)
    if as_json:
        _print_sources(paused)
        return
    for it in paused:
        say(f"Paused {_named(it)}.")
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
    from hilo.actions.conversations.sources import resume_source

    resumed = resume_source(load_agent_or_client(home, agent), source, discard=discard)
    if as_json:
        _print_sources(resumed)
        return
    for it in resumed:
        say(f"Resumed {_named(it)}. What was said during the pause will {'not ' if discard else ''}be captured.")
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
    from hilo.actions.conversations.sources import remove_source

    removed = remove_source(load_agent_or_client(home, agent), source)
    if as_json:
        print_json({"removed": _described(removed)})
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
    result = capture(chosen, reread=reread)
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
    takes = [f"since {source.since.astimezone(zone):%Y-%m-%d}" if source.since else "all"]
    takes += [f"in {source.project}"] if source.project else []
    takes += [f"not {folder}" for folder in source.exclude]
    state = ("paused", "yellow") if source.paused else ("problem", "red") if source.problems else ("active", "green")
    return source.id, source.harness, str(source.path), ", ".join(takes), ago(source.last_capture_at), state
