"""`hilo conversation list`, `show` and `remove`."""

from dataclasses import asdict
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import (
    AgentOption,
    HomeOption,
    JsonOption,
    UserOption,
    WorkspaceOption,
    YesOption,
    command_group,
    confirm,
    load_view,
)
from hilo.cli.diffs import DryRunOption, day_and_time
from hilo.cli.output import print_json, print_list, say, warn
from hilo.memory.scopes import labelled, of_tree
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.purge.conversations import Removal
    from hilo.conversations.stretches import Stretch
    from hilo.conversations.timeline import Summary
    from hilo.memory.agent import Agent

app = command_group("List, read and remove the conversations that were captured.")


@app.command("list")
def list_(
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Only this project, or general.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="From 2026-03-09, 14d or tuesday on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="Up to and including that day.")] = None,
    limit: Annotated[int, typer.Option(help="The most to list.")] = 30,
    workspace: WorkspaceOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List conversations by day, each with its subject."""
    from hilo.actions.conversations.browse import list_conversations

    view = load_view(home, agent, workspace, user)
    found = list_conversations(view, limit, project, since, until)
    if as_json:
        print_json(found)
        return
    _print_timeline(found.conversations)
    if found.more:
        say("There are earlier ones. Use --until, or a higher --limit.", "dim", err=True)
    elif not found.conversations:
        say("None match." if project or since or until else "There are none. `hilo capture` stores what is new.")
    if unseen := [it.id for it in view.agent.enrolments() if it.id not in view.tree_ids]:
        say(f"Those of {', '.join(unseen[:5])} need --workspace or --user.", "dim", err=True)


@app.command()
def show(
    name: Annotated[str, typer.Argument(metavar="ID", help="The start of its id, or a citation: message:12.")],
    message: Annotated[str | None, typer.Argument(help="Only the part around this citation or message id.")] = None,
    steps: Annotated[bool, typer.Option("--steps", help="Write out the commands and edits.")] = False,
    workspace: WorkspaceOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print one conversation, or the part around a message."""
    from hilo.actions.conversations.browse import show_conversation

    stretch = show_conversation(load_view(home, agent, workspace, user), name, message)
    if as_json:
        print_json(stretch)
    else:
        print_stretch(stretch, fold_steps=not (steps or any(it.cited for it in stretch.messages)))


@app.command()
def remove(
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="The start of each one's id.")] = None,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Every conversation of this project.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Also forget the note lines that rest on it.")] = False,
    so_far: Annotated[bool, typer.Option("--so-far", help="Go on capturing what is said in it from now on.")] = False,
    dry_run: DryRunOption = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Take conversations off the record. This cannot be undone."""
    from hilo.actions.history.forget import forget_lines
    from hilo.actions.purge import conversations
    from hilo.capture import projects

    view = load_view(home, agent)

    def approve(preview: "Removal") -> None:
        if not (yes and as_json):
            _print_removal(preview, view.agent, so_far, err=as_json)
        confirm(f"Remove {count(len(preview.conversations), 'conversation')} for good?", yes)

    chosen = projects.chosen(view, project) if project else None
    done = conversations.remove(view.agent, ids or (), chosen, so_far=so_far, dry_run=dry_run, approve=approve)
    if done.lines and not (forget or yes or dry_run):
        forget = typer.confirm(f"Forget the {count(len(done.lines), 'line')} of the notes too?", err=True)
    numbers, warnings = forget_lines(view.agent, done.lines if forget and not dry_run else ())
    warn(warnings)
    if as_json:
        print_json(asdict(done) | {"forgettings": numbers, "dry_run": dry_run})
    elif dry_run:
        _print_removal(done, view.agent, so_far)
        say("Nothing was changed.")
    else:
        print_list("Backups that may still hold it:", done.backups)
        say("Removed. The host's own transcript stays where it is.", "green")
        if numbers:
            say("Its lines are forgotten. `hilo forget --list` shows them, and `hilo purge` erases one for good.")
        elif done.lines and not forget:
            say("Its lines stay in the notes. The same command with --forget takes them out.")


def _print_removal(found: "Removal", agent: "Agent", so_far: bool, err: bool = False) -> None:
    zone = agent.settings.zone
    going = [
        " · ".join(filter(None, (it.conversation, day_and_time(it.last_at, zone), it.subject or "no text is left")))
        for it in found.conversations
    ]
    print_list("To remove:", going, err, most=None)
    lines = [f"{labelled(of_tree(it.tree), it.path)}:{it.line}  {it.text}" for it in found.lines]
    print_list("These lines of the notes rest on it:", lines, err, most=None)
    print_list("It also deletes these copies of the database from before an upgrade:", found.upgrade_copies, err)
    erased = f"{count(sum(it.messages for it in found.conversations), 'message')}, {count(found.handovers, 'handover')}"
    say(f"Erases {erased} and every quote from it.", err=err)
    if not so_far:
        say("Nothing said in it later is captured either, unless you add --so-far.", err=err)
    warn(f"{name} has captured it too. Remove it there with -a {name}." for name in found.other_agents)


def print_stretch(stretch: "Stretch", fold_steps: bool = False) -> None:
    from hilo.conversations.stretches import render

    for line in render(stretch, fold_steps=fold_steps).split("\n"):
        is_heading = line.startswith("message:")
        say(line, "cyan" if is_heading else "dim" if line[:1] == "[" else "" if line[:1] in " " else "bold")


def _print_timeline(summaries: "list[Summary]") -> None:
    from hilo.conversations.timeline import short_ids

    ids, projects = short_ids([it.conversation for it in summaries]), [it.project or "" for it in summaries]
    widths = [max(map(len, column), default=0) for column in (ids, projects)]
    for day, rows in groupby(zip(summaries, ids, projects, strict=True), lambda row: row[0].last_at[:10]):
        say(f"{date.fromisoformat(day):%A} {day}", "bold")
        for it, its_id, project in rows:
            cells = it.last_at[11:16], its_id.ljust(widths[0]), project.ljust(widths[1]), it.subject
            say("  " + "  ".join(filter(None, cells)))
