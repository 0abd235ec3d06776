"""`hilo forget`, `unforget` and `purge`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import (
    AgentOption,
    HomeOption,
    JsonOption,
    TreeOption,
    UserOption,
    WorkspaceOption,
    YesOption,
    ask_first,
    confirm,
    in_terminal,
    load_audience,
)
from hilo.cli.diffs import DryRunOption, day_and_time, print_unified
from hilo.cli.output import print_json, say, warn
from hilo.errors import UsageError
from hilo.home.layout import Home
from hilo.words import count

if TYPE_CHECKING:
    from hilo.actions.forget import Forgetting
    from hilo.actions.purge.purging import Purging
    from hilo.memory.agent import Agent

app = typer.Typer()
_LISTED = 20
_RECORDS = {"messages": "message", "handovers": "handover", "revision_files": "note version", "line_sources": "quote"}


@app.command("forget")
def forget_command(
    target: Annotated[
        list[str] | None, typer.Argument(metavar="ID, PATH, PATH:LINES or WORDS", show_default=False)
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show what is forgotten.")] = False,
    dry_run: DryRunOption = False,
    etag: Annotated[str | None, typer.Option(help="From `hilo read`. Fail if the note has changed since.")] = None,
    tree: TreeOption = None,
    workspace: WorkspaceOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Take a fact out of notes and handovers, so that old messages cannot teach it again."""
    from hilo.actions.forget import forget

    if listing == bool(target):
        raise UsageError("Say what to forget, or use --list.", "Give a note, lines such as people.md:3, or words.")
    chosen = load_audience(home, agent, workspace, user)
    if not target:
        _print_forgotten(chosen, as_json)
        return

    def approve(preview: "Forgetting") -> None:
        _print_forgetting(preview, err=as_json)
        ask_first("This is forgotten.", yes)

    result = forget(chosen, " ".join(target), tree=tree, etag=etag, dry_run=dry_run, approve=approve)
    if as_json:
        print_json(asdict(result) | {"dry_run": dry_run})
    elif dry_run:
        _print_forgetting(result)
        say("That would be forgotten. Nothing was changed.")
    else:
        say(f"Forgotten. `hilo unforget {result.id}` restores it.", "green")


@app.command("unforget")
def unforget_command(
    which: Annotated[
        str | None,
        typer.Argument(metavar="[ID]", help="A memory's, or from `hilo forget --list`. Default: the newest."),
    ] = None,
    workspace: WorkspaceOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    _yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Restore what was forgotten."""
    from hilo.actions.unforget import forgetting_of, unforget
    from hilo.memory.memories import as_id

    chosen, number = load_audience(home, agent, workspace, user), None
    if which and (memory_id := as_id(which)):
        number = forgetting_of(chosen, memory_id)
    elif which and not (which.isdecimal() and 0 < (number := int(which[:16])) < 10**15):
        raise UsageError(f"{which[:40]!r} is no id.", "Give a memory's, or a number from `hilo forget --list`.")
    result = unforget(chosen, number)
    if as_json:
        print_json(result)
        return
    for note in result.notes:
        print_unified(note.diff)
    warn(result.warnings)
    say(f"Restored {count(len(result.notes), 'note')} and {count(result.handovers, 'handover')}.", "green")


@app.command("purge", context_settings={"allow_extra_args": True})
def purge_command(
    context: typer.Context,
    each_line: Annotated[bool, typer.Option("--each-line", help="Take each line as a text of its own.")] = False,
    finish: Annotated[bool, typer.Option("--finish", help="Complete a purge that was cut off.")] = False,
    dry_run: DryRunOption = False,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove the text on standard input from the whole home, history included. This cannot be undone."""
    from hilo.actions.purge import purging

    if context.args:
        raise UsageError(
            "The text is read from standard input, since arguments are kept in your shell's history.",
            "Run `hilo purge` and type it, or use `hilo purge --yes < FILE`.",
        )
    if finish and (dry_run or each_line):
        raise UsageError("--finish takes no text and has no preview.", "Give it alone.")

    def approve(found: "Purging") -> None:
        if not yes:
            _print_found(found, err=True)
        confirm("Purge it for good, from every agent?", yes)

    opened = Home.open(home)
    if finish:
        result = purging.finish(opened)
    else:
        text = _secret_text(purging.MAX_BYTES)
        result = purging.purge(opened, text.splitlines() if each_line else [text], dry_run=dry_run, approve=approve)
    if as_json:
        print_json(asdict(result) | {"dry_run": dry_run})
    else:
        _print_purging(result, dry_run)
    if result.remains and not dry_run:
        raise typer.Exit(1)


def _secret_text(most_bytes: int) -> str:
    if in_terminal():
        return str(typer.prompt("Text to purge (not shown)", hide_input=True, err=True))
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(most_bytes + 1)
    if len(given) > most_bytes:
        raise UsageError(f"The text is above {most_bytes:,} bytes.", "Purge the part that matters.")
    try:
        return given.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The text is not UTF-8.", "Save it as UTF-8.") from None


def _print_forgetting(found: "Forgetting", err: bool = False) -> None:
    for note in found.notes:
        print_unified(note.diff, err=err)
    _print_list("Kept out from now on:", found.phrases, err)
    changed = f"Changes {count(len(found.notes), 'note')} and {count(found.handovers, 'handover')}."
    waiting = f" Masks it in {count(found.waiting_messages, 'waiting message')}." if found.waiting_messages else ""
    say(changed + waiting, err=err)
    warn(found.warnings)


def _print_forgotten(agent: "Agent", as_json: bool) -> None:
    from hilo.actions.unforget import list_forgotten

    entries = list_forgotten(agent)
    if as_json:
        print_json({"forgotten": entries})
        return
    for entry in entries:
        title = [str(entry.id), day_and_time(entry.at, agent.settings.zone), ", ".join(entry.notes)]
        _print_list(" · ".join(filter(None, title)), entry.phrases or [entry.summary])
    if not entries:
        say("Nothing is forgotten.")


def _print_found(found: "Purging", err: bool = False) -> None:
    named = [count(found.records[table], noun) for table, noun in _RECORDS.items() if table in found.records]
    others = sum(rows for table, rows in found.records.items() if table not in _RECORDS)
    in_database = ", ".join([*named, *([count(others, "other record")] if others else [])])
    _print_list("Found in:", [*found.files, *([f"the database: {in_database}"] if in_database else [])], err)
    if not (found.files or found.records or found.remains):
        say("The home does not hold that text. Purging it keeps it out of later captures.", err=err)
    _print_list("These lines cite it in other words, and stay. Purge or forget them too:", found.reworded, err)
    _print_list("Hilo does not change these:", found.remains, err)


def _print_purging(result: "Purging", dry_run: bool) -> None:
    _print_found(result)
    _print_list("Backups that may still hold it:", result.backups, most=None)
    _print_list("Host transcripts that may still hold it:", result.transcripts, most=None)
    warn(result.warnings)
    if dry_run:
        say("Nothing was changed.")
    elif result.remains:
        say(f"error: Purged, except from {count(len(result.remains), 'place')} named above.", "red", err=True)
    else:
        say("Purged. Capture will not take it in again.", "green")


def _print_list(title: str, items: list[str], err: bool = False, most: int | None = _LISTED) -> None:
    if items:
        say(title, "bold", err=err)
        for item in items[:most]:
            say(f"  {item}", err=err)
        if most and len(items) > most:
            say(f"  and {len(items) - most:,} more, which --json lists", err=err)
