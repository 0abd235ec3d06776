"""`hilo connect` and `hilo disconnect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import AgentOption, HomeOption, JsonOption, YesOption, ask_first, in_terminal, load_agent_or_client
from hilo.cli.diffs import DryRunOption, print_unified
from hilo.cli.output import print_json, say, warn
from hilo.cli.projects import print_excluded
from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.host_registry import CONNECTABLE
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.connect.steps import Made, Plan
    from hilo.memory.agent import Agent

app = typer.Typer()

HostArgument = Annotated[str, typer.Argument(help=f"One of {', '.join(CONNECTABLE)}.")]
ProjectOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Only sessions in this folder, below it, or in its worktrees.")
]
ProfileOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="A profile of Hermes or OpenClaw. Default: the one in use.")
]


@app.command()
def connect(
    host: HostArgument,
    project: ProjectOption = None,
    exclude: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Capture nothing there, and give no memory. Repeatable.")
    ] = None,
    profile: ProfileOption = None,
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="How far back to capture: an age, a date, or all.")
    ] = "14d",
    adopt: Annotated[
        bool | None, typer.Option("--adopt/--no-adopt", help="Copy in Claude Code's auto-memory. Default: ask.")
    ] = None,
    dry_run: DryRunOption = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Give a host's sessions this agent's memory. Adds the MCP server and hooks, and captures its transcripts."""
    from hilo.actions.connect import auto_memory, steps
    from hilo.actions.projects.exclude import checked_folder

    chosen = load_agent_or_client(home, agent)
    excluded = list(map(checked_folder, exclude or ()))
    plan = steps.plan_connect(chosen, host, project, profile, excluded)
    where = _where(plan)
    if rival := plan.present and plan.present.agent != chosen.name and plan.present.agent:
        plan.warnings.append(f"{where} is connected to {rival} now. {chosen.name} takes over; {rival} keeps its notes.")
    _show(plan, as_json)
    made, adopted = None, 0
    if not dry_run:
        if plan.edits or rival or not plan.present:
            ask_first(f"This connects {where} to {chosen.name}.", yes)
        made = steps.connect(chosen, host, project, since, profile, excluded)
        if plan.auto_memory and (_offer(plan.auto_memory, chosen, yes) if adopt is None else adopt):
            adopted, left = auto_memory.adopt(chosen, plan.auto_memory)
            warn(left)
    if as_json:
        source = made and made.source and made.source.source.id
        more = {"agent": chosen.name, "source": source, "files_adopted": adopted, "excluded": excluded}
        print_json(_described(plan, made) | more)
    elif made:
        _report(plan, made, chosen, adopted)
    else:
        but = f", and exclude {', '.join(map(str, excluded))}" if excluded else ""
        say(f"This would connect {where} to {chosen.name}{but}. Nothing was changed.")


@app.command()
def disconnect(
    host: Annotated[str | None, typer.Argument(help="Default: the only one that is connected.")] = None,
    project: ProjectOption = None,
    profile: ProfileOption = None,
    dry_run: DryRunOption = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Take out what `connect` added. The notes and the captured messages stay."""
    from hilo.actions.connect import steps

    opened = Home.open(home)
    if not host:
        host, project = steps.only_connection(opened, agent, project)
    plan = steps.plan_disconnect(opened, host, project, profile)
    where, present = _where(plan), plan.present
    if agent and present and present.agent != agent:
        raise HiloError(f"{where} is connected to {present.agent}, not {agent}.", "Leave out --agent to disconnect it.")
    _show(plan, as_json)
    made = None
    if not dry_run and (present or plan.edits):
        ask_first(f"This disconnects {where}.", yes)
        made = steps.disconnect(opened, host, project, profile)
    if as_json:
        print_json(_described(plan, made) | {"agent": present and present.agent})
    elif not (present or plan.edits):
        say(f"{where} is not connected, so nothing changed.")
    elif made:
        say(f"Disconnected {where}. The notes and the captured messages stay.", "green")
        _say_backup(made)
        for command in made.still_captured:
            say(f"A source still captures it; `{command}` stops that.")
    else:
        say(f"This would disconnect {where}. Nothing was changed.")


def _where(plan: "Plan") -> str:
    # A host without projects may have profiles, which their folders tell apart.
    place = plan.project if plan.host.has_projects else plan.location.moved_to
    return f"{plan.host.title} in {place}" if place else plan.host.title


def _show(plan: "Plan", as_json: bool) -> None:
    # With --json the diff is in the result, but a person who is about to be asked needs it now.
    if not as_json or in_terminal():
        for edit in plan.edits:
            print_unified(edit.diff, err=as_json)
        warn(plan.warnings)


def _offer(folders: list[Path], agent: "Agent", yes: bool) -> bool:
    if yes or not in_terminal():
        return False
    for folder in folders:
        say(f"  {folder}", err=True)
    return typer.confirm(f"Claude Code keeps auto-memory there. Copy it into {agent.name}'s notes?", err=True)


def _described(plan: "Plan", made: "Made | None") -> dict[str, object]:
    return {
        "harness": plan.host.name,
        "project": plan.project,
        "applied": made is not None,
        "changes": [{"file": edit.file, "diff": edit.diff} for edit in plan.edits],
        "backup": made and made.backup,
        "auto_memory": plan.auto_memory,
        "warnings": plan.warnings,
    }


def _report(plan: "Plan", made: "Made", agent: "Agent", adopted: int) -> None:
    from hilo.home.daemon_state import daemon_state

    is_new = plan.edits or made.source or not plan.present or plan.present.agent != agent.name
    say(f"{_where(plan)} is {'now' if is_new else 'already'} connected to {agent.name}.", "green")
    for excluded in made.excluded:
        print_excluded(excluded)
    _say_backup(made)
    if added := made.source:
        say(f"To capture: {count(added.taken.messages, 'message')} in {count(added.taken.conversations, 'session')}.")
        if added.older.messages:
            say(f"Left out {count(added.older.messages, 'older message')}; `hilo backfill --since all` takes them.")
    if adopted:
        say(f"Copied {count(adopted, 'file')} of auto-memory. Claude Code's own is as it was, and still on.")
    elif plan.auto_memory:
        say(f"Claude Code has auto-memory in {count(len(plan.auto_memory), 'folder')}; --adopt copies it in.")
    if is_new:
        say(plan.host.next_step)
    if not daemon_state(agent.home).running:
        say("Next: hilo daemon install", "dim")


def _say_backup(made: "Made") -> None:
    if made.backup:
        say(f"The files as they were: {made.backup}")
