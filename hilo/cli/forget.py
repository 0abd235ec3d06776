"""`hilo forget` and `unforget`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import (
    AgentOption,
    HomeOption,
    JsonOption,
    UserOption,
    WorkspaceOption,
    YesOption,
    ask_first,
    load_view,
)
from hilo.cli.diffs import DryRunOption, day_and_time, print_unified
from hilo.cli.output import print_json, print_list, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.errors import UsageError
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.history.forget import Forgetting
    from hilo.memory.view import View

app = typer.Typer()


@app.command("forget")
@with_whose
def forget_command(
    target: Annotated[list[str] | None, typer.Argument(metavar="ID, PATH, PATH:LINES or WORDS")] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show what is forgotten.")] = False,
    dry_run: DryRunOption = False,
    etag: Annotated[str | None, typer.Option(help="From `hilo read`. Fail if the note has changed since.")] = None,
    *,
    whose: Whose,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Take a fact out of notes and handovers, so that old messages cannot teach it again."""
    from hilo.actions.history.forget import forget

    if listing == bool(target):
        raise UsageError("Say what to forget, or use --list.", "Give a note, lines such as people.md:3, or words.")
    chosen = whose.view()
    if not target:
        _print_forgotten(chosen, as_json)
        return

    def approve(preview: "Forgetting") -> None:
        _print_forgetting(preview, err=as_json)
        ask_first("This is forgotten.", yes)

    result = forget(chosen, " ".join(target), tree=whose.tree, etag=etag, dry_run=dry_run, approve=approve)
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
        typer.Argument(metavar="ID", help="A memory's id, or a number from `hilo forget --list`. Default: the newest."),
    ] = None,
    workspace: WorkspaceOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    _yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Restore what was forgotten."""
    from hilo.actions.history.unforget import forgetting_of, unforget
    from hilo.memory.memories import as_id

    chosen, number = load_view(home, agent, workspace, user), None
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


def _print_forgetting(found: "Forgetting", err: bool = False) -> None:
    for note in found.notes:
        print_unified(note.diff, err=err)
    print_list("Kept out from now on:", found.phrases, err)
    changed = f"Changes {count(len(found.notes), 'note')} and {count(found.handovers, 'handover')}."
    waiting = f" Masks it in {count(found.waiting_messages, 'waiting message')}." if found.waiting_messages else ""
    say(changed + waiting, err=err)
    warn(found.warnings)


def _print_forgotten(view: "View", as_json: bool) -> None:
    from hilo.actions.history.unforget import list_forgotten

    entries = list_forgotten(view)
    if as_json:
        print_json({"forgotten": entries})
        return
    for entry in entries:
        title = [str(entry.id), day_and_time(entry.at, view.agent.settings.zone), ", ".join(entry.notes)]
        print_list(" · ".join(filter(None, title)), entry.phrases or [entry.summary])
    if not entries:
        say("Nothing is forgotten.")
