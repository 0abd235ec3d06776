"""`hilo handover`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import AgentOption, HomeOption, JsonOption, command_group, load_agent, load_view, piped_text
from hilo.cli.output import print_json, print_table, say, warn
from hilo.text.display import ago

if TYPE_CHECKING:
    from hilo.consolidate.handovers import Handover
    from hilo.memory.view import View

app = command_group("Pass the current task to another session or host.")
Conversation = Annotated[
    str | None, typer.Argument(help="Its name, or the start of it. Default: the newest open one in this project.")
]


@app.command()
def write(
    objective: Annotated[str, typer.Option(help="What the task is for.")] = "",
    state: Annotated[str, typer.Option(help="Where it stands.")] = "",
    next_action: Annotated[str, typer.Option("--next", help="The next action.")] = "",
    source: Annotated[list[str] | None, typer.Option(help="A file, commit or note that shows the state.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Default: this project's current task.")] = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a handover for the next session here. It comes from these options, or from markdown on stdin."""
    from hilo.actions.sessions.handovers import compose, write_handover
    from hilo.recall.open_work import is_open

    from_options = objective or state or next_action or source or sys.stdin.isatty()
    text = compose(objective, state, next_action, source or ()) if from_options else piped_text()
    written, remarks = write_handover(view := load_view(home, agent), text, conversation)
    warn(remarks)
    if as_json:
        _print_one(view, written)
    else:
        effect = f"The next session in {written.workspace} starts with it"
        say(f"Wrote {written.conversation}. {effect if is_open(written) else 'It names no open work'}.")


@app.command()
def show(
    conversation: Conversation = None, agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False
) -> None:
    """Print a handover whole."""
    from hilo.actions.sessions.handovers import show_handover
    from hilo.recall.open_work import is_open

    found = show_handover(view := load_view(home, agent), conversation, anyones=True)
    if as_json:
        _print_one(view, found)
    else:
        say(
            f"{found.conversation}, {'open' if is_open(found) else 'finished'}, as of {ago(found.through)}",
            "dim",
            err=True,
        )
        say(found.text)


@app.command("list")
def list_(
    closed_too: Annotated[bool, typer.Option("--all", help="Finished ones too.")] = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the open handovers, newest first."""
    from hilo.actions.sessions import handovers
    from hilo.memory.view import View
    from hilo.recall.open_work import gist

    found = handovers.list_handovers(view := View(load_agent(home, agent)), closed_too, anyones=True)
    if as_json:
        print_json({"handovers": handovers.as_json(view, found)})
    elif found:
        named = zip(found, handovers.project_names(view, found), strict=True)
        rows = (
            (it.conversation, name or it.workspace or "", ago(it.through), gist(it) or "none") for it, name in named
        )
        print_table(("Conversation", "Project", "As of", "Open work"), rows)
    else:
        say("No handover is open.")


@app.command()
def close(
    conversation: Conversation = None, agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False
) -> None:
    """Mark a handover's work as finished. New sessions no longer get it."""
    from hilo.actions.sessions.handovers import close_handover

    closed = close_handover(view := load_view(home, agent), conversation, anyones=True)
    if as_json:
        _print_one(view, closed)
    else:
        say(f"Closed {closed.conversation}.")


def _print_one(view: "View", handover: "Handover") -> None:
    from hilo.actions.sessions.handovers import as_json

    print_json(as_json(view, [handover])[0])
