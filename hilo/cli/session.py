"""`hilo context`, `recall` and `chat`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import (
    AgentOption,
    HomeOption,
    HostOption,
    JsonOption,
    UserOption,
    WorkspaceOption,
    load_agent,
    load_remote,
    load_view,
    piped_text,
)
from hilo.cli.output import print_json, say
from hilo.errors import UsageError

if TYPE_CHECKING:
    from hilo.actions.sessions.chat import Opening
    from hilo.recall.menu import Menu

app = typer.Typer()
ProjectOption = Annotated[
    str | None, typer.Option("--project", metavar="NAME", help="A project or its folder. Default: this folder's.")
]


@app.command()
def context(
    sections: Annotated[str | None, typer.Option(help="The sections to print, in order. Default: all.")] = None,
    limit: Annotated[
        list[str] | None, typer.Option(metavar="SECTION=N", help="The most characters of one section.")
    ] = None,
    max_chars: Annotated[int | None, typer.Option(help="The most characters in all.")] = None,
    conversation: Annotated[str | None, typer.Option(help="The host's id of a conversation that goes on.")] = None,
    workspace: Annotated[
        str | None, typer.Option(help="A project's folder or a workspace. Default: this folder.")
    ] = None,
    project: ProjectOption = None,
    host: HostOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print what a session starts with, for any host. Stores nothing."""
    from hilo.actions.agents.choice import choose_view
    from hilo.actions.sessions.start import in_project, start_of
    from hilo.recall import context as contexts

    pairs = [word.lower().partition("=") for word in limit or ()]
    if not all(number.isdecimal() for _, _, number in pairs):
        raise UsageError("A limit is SECTION=N.", "Write --limit handover=2000, or --max-chars for the total.")
    is_folder = workspace is None or "/" in workspace or Path(workspace).is_dir()
    folder = str(Path(workspace or "").absolute()) if is_folder else str(Path.cwd())
    names = None if sections is None else sections.lower().replace(",", " ").split()
    limits = {name: int(number) for name, _, number in pairs}
    if remote := load_remote(home, agent, None if is_folder else workspace, user):
        asked = {"conversation": conversation, "sections": names, "max_chars": max_chars, "limits": limits}
        if project and ("/" in project or project in (".", "..")):
            folder, project = str(Path(project).expanduser().absolute()), None  # only this computer knows its folders
        # What is left out is up to the main node, whose Hilo may have other sections.
        given = {key: it for key, it in (asked | {"harness": host, "project": project}).items() if it is not None}
        found = contexts.Context(**replace(remote, folder=folder).ask("context", given))
    else:
        chosen = choose_view(load_agent(home, agent), None if is_folder else workspace, user, folder)
        found = contexts.context(
            start_of(in_project(chosen, project), host, conversation),
            contexts.SECTIONS if names is None else names,
            max_chars,
            limits,
        )
    if as_json:
        print_json(found)
    elif found.text:
        say(found.text)


@app.command()
def recall(
    prompt: Annotated[list[str], typer.Argument(metavar="PROMPT", help="- reads it from stdin.")],
    explain: Annotated[bool, typer.Option("--explain", help="Say why each hit is or is not shown.")] = False,
    session: Annotated[str | None, typer.Option(help="Count this as a turn of that session.")] = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    user: UserOption = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the notes that an agent is shown with this prompt."""
    from hilo.actions.sessions.recall import menu_for
    from hilo.actions.sessions.start import in_project

    text = piped_text() if prompt == ["-"] else " ".join(prompt)
    menu = menu_for(in_project(load_view(home, agent, workspace, user), project), text, session, record=not explain)
    if as_json:
        print_json(menu)
    elif explain:
        _explain(menu)
    elif menu.text:
        say(menu.text)
    else:
        say("Nothing would be shown; --explain says why.", "dim", err=True)


@app.command(context_settings={"ignore_unknown_options": True})
def chat(
    extra: Annotated[list[str] | None, typer.Argument(metavar="-- CLAUDE'S ARGUMENTS")] = None,
    conversation: Annotated[
        str | None, typer.Option(help="The conversation's name. Default: one for this project.")
    ] = None,
    agent: AgentOption = None,
    home: HomeOption = None,
) -> None:
    """Start your `claude` as this agent, and resume a conversation. After a successful run it starts fresh."""
    from hilo.actions.sessions.chat import chat as chat_with

    def announce(opening: "Opening") -> None:
        session = opening.session
        say(f"{session.agent}, {session.conversation}, in {session.folder}. {opening.notice}", "dim", err=True)

    raise typer.Exit(chat_with(load_agent(home, agent), conversation, extra or [], announce))


def _explain(menu: "Menu") -> None:
    from hilo.recall.frames import one_line
    from hilo.text.display import place

    if decision := menu.decision:
        saving = "not worth saving" if decision.save == "none" else f"worth saving ({decision.save})"
        say(f"Formation's rules judge it {saving}.", "dim")
    if menu.notice:
        say(menu.notice, "yellow")
    for entry in menu.entries:
        hit = entry.hit
        verdict = "Shown" if entry.shown else "Not shown"
        say(
            f"{verdict}: {place(hit.label, hit.start_line, hit.end_line)}, as {entry.reason}.",
            "green" if entry.shown else "",
        )
        say(f"  {one_line(hit.text, 110)}", "dim")
    if menu.mode and not menu.entries:
        say("No note matches the prompt.")
