"""`hilo conversation list`, `show` and `remove`."""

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
    command_group,
    load_view,
)
from hilo.cli.output import print_json, say

if TYPE_CHECKING:
    from hilo.conversations.stretches import Stretch
    from hilo.conversations.timeline import Summary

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
    """List conversations by day, the latest first, each with its subject."""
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
