"""`hilo setup` and `hilo uninstall`."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli import setup_screens as screens
from hilo.cli.common import HomeOption, JsonOption, YesOption, ask_first, confirm, in_terminal
from hilo.cli.diffs import DryRunOption
from hilo.cli.output import print_error, print_json, progress, say, warn
from hilo.cli.setup_screens import Outcome, ServicePlan, tidy
from hilo.cli.spinner import typing_expected
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home

if TYPE_CHECKING:
    from hilo.actions.setup.plan import Plan

_INTERRUPTED = 130
_CANCELLED = HiloError("Cancelled.", "Nothing was changed.")


def setup_command(
    connection: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="What writes the notes: extractive, claude-code, claude-api or openai-chat."),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The connection's model.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The model's server, for openai-chat.")] = None,
    exclude: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Capture nothing there, and give no memory. Repeatable.")
    ] = None,
    all_history: Annotated[
        bool, typer.Option("--all-history", help="Also read what lies before the start of a source that you have.")
    ] = False,
    keywords_only: Annotated[
        bool, typer.Option("--keywords-only", help="Search by keywords alone, and download no model.")
    ] = False,
    no_service: Annotated[bool, typer.Option("--no-service", help="Do not install or start the daemon.")] = False,
    dry_run: DryRunOption = False,
    agent: Annotated[
        str | None,
        typer.Option("--agent", "-a", metavar="NAME", help="The agent, made if it is new. Default: the only one."),
    ] = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Connect the hosts on this computer, and make their history searchable. Asks once; safe to run again."""
    from hilo.actions.projects.exclude import checked_folder
    from hilo.actions.setup.plan import plan_setup

    asked = {"connection": connection, "model": model, "base_url": base_url, "semantic": keywords_only and "false"}
    changes = {key: str(value) for key, value in asked.items() if value}
    if connection is not None and not connection.strip():
        raise UsageError("--connection is empty.", "Name one, such as extractive.")
    located, excluded = Home.locate(home), list(map(checked_folder, exclude or ()))
    named = agent if agent is not None else os.environ.get("HILO_AGENT") or None
    plan = plan_setup(located, named, changes, excluded, all_history)
    service = "skipped" if no_service else _service_plan(plan)
    if yes and plan.choices:
        plan = plan.choosing(plan.choices[0])
    # With --json the summary is in the result, but a person who is about to be asked needs it now.
    if not as_json or (in_terminal() and not (yes or dry_run)):
        screens.print_plan(plan, service, err=as_json)
    if dry_run:
        if as_json:
            print_json(screens.described(plan, service, None))
        else:
            say("\nNothing was changed.")
        return
    with typing_expected():
        plan = _agreed(plan, yes)
    try:
        outcome = _carry_out(plan, service)
    except KeyboardInterrupt:
        say("\nStopped. What was read so far can be searched, and `hilo setup` goes on from there.", err=True)
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        print_json(screens.described(plan, service, outcome))
    else:
        screens.print_outcome(plan, service, outcome)
    _exit_with(outcome.problems)


def _service_plan(plan: "Plan") -> ServicePlan:
    from hilo.home.daemon_state import daemon_state
    from hilo.node import service

    state = daemon_state(plan.home)
    # Another connection may need a key or a PATH that the service does not have.
    if state.installed and state.running and not plan.takes_up_a_model:
        return "running"
    return "install" if service.has_manager() else "no_manager"


def _agreed(plan: "Plan", yes: bool) -> "Plan":
    """The one question. Where there is a choice of connections, choosing is the yes."""
    if yes or not in_terminal():
        confirm("Set Hilo up?", yes)
        return plan
    if len(choices := plan.choices) < 2:
        if not typer.confirm("\nGo on?", default=True, err=True):
            raise _CANCELLED
        return plan
    answers = {word: it for number, it in enumerate(choices, 1) for word in (str(number), it.connection)}
    answers |= dict.fromkeys(("y", "yes"), choices[0])

    def understood(typed: str) -> str:
        if (answer := typed.strip().lower()) in ("n", "no", "q"):
            raise _CANCELLED
        if answer not in answers:
            raise typer.BadParameter(f"Type a number from 1 to {len(choices)}, or n.")
        return answer

    return plan.choosing(answers[typer.prompt("\nGo on with which? (n stops)", "1", value_proc=understood, err=True)])


def _carry_out(plan: "Plan", service: ServicePlan) -> Outcome:
    from hilo.actions.conversations.take_in import take_in
    from hilo.actions.setup import steps
    from hilo.actions.setup.findings import findings
    from hilo.memory.agent import Agent

    steps.make_home(plan)
    outcome = Outcome(problems=list(plan.problems))
    for link in (it.link for it in plan.links):
        try:
            steps.make_link(plan.home, link, plan.all_history)
            outcome.connected.append(link)
        except (HiloError, OSError) as error:
            outcome.problems.append(f"{link.title} cannot be connected. {error}")
    agents = [Agent.load(plan.home, name) for name in plan.agents]
    # Before the daemon starts: it would do the same work, with no progress to show.
    for agent in agents:
        with progress("Reading history") as report:
            outcome.warnings += take_in(agent, progress=partial(report, stage=screens.READING)).warnings
    has_models = _download(plan, outcome)
    outcome.warnings += steps.doubts_about_connection(plan)
    if service in ("install", "running"):
        _start_service(plan, outcome)
    for agent in agents if has_models else ():
        with progress(screens.EMBEDDING) as report:
            try:
                outcome.lacks_vectors |= not steps.embed(agent, report)
            except HiloError as error:
                outcome.warnings.append(f"Search goes by keywords for now. {error}")
    outcome.found = findings(plan.home, agents)
    return outcome


def _download(plan: "Plan", outcome: Outcome) -> bool:
    from hilo.actions.setup import steps

    try:
        for model in plan.downloads:
            steps.download(model)
    except HiloError as error:
        outcome.warnings.append(f"Search goes by keywords for now. {error}")
        return False
    return True


def _start_service(plan: "Plan", outcome: Outcome) -> None:
    from hilo.node import service

    installed = service.ensure(plan.home, is_outdated=plan.takes_up_a_model)
    outcome.warnings += installed.warnings
    outcome.keys_stored = installed.keys_stored


def uninstall_command(
    dry_run: DryRunOption = False, home: HomeOption = None, yes: YesOption = False, as_json: JsonOption = False
) -> None:
    """Disconnect every host, stop the daemon and remove its service. The home stays, with its notes and history."""
    from hilo.actions.setup import removal
    from hilo.home.daemon_state import daemon_state
    from hilo.node import control, service

    located = Home.locate(home)
    places = removal.places(located)
    unit, has_daemon = service.present_file(located), daemon_state(located).pid is not None
    parts = [*(it.title for it in places), *(["the service"] if unit else ["the daemon"] if has_daemon else [])]
    done, warnings, problems = list[removal.Place](), list[str](), list[str]()
    if parts and not dry_run:
        ask_first(f"This takes out: {', '.join(parts)}. The notes stay.", yes)
        # The daemon goes first, so that it captures nothing while the sources go.
        warnings += service.uninstall(located)[1]
        control.stop(located)
        for place in places:
            try:
                removal.take_out(located, place)
                done.append(place)
            except (HiloError, OSError) as error:
                problems.append(f"{place.title} is still connected. {error}")
    if as_json:
        hosts = [{"host": it.host.name, "project": it.project} for it in (places if dry_run else done)]
        facts = {"home": located.root, "applied": not dry_run, "hosts": hosts, "service": unit}
        print_json(facts | {"warnings": warnings, "problems": problems})
    elif not parts:
        say("No host is connected and no service is installed, so nothing changed.")
    elif dry_run:
        say(f"This would take out: {', '.join(parts)}. Nothing was changed.")
    else:
        warn(warnings)
        for place in done:
            say(f"Disconnected {place.title}.", "green")
        if unit or has_daemon:
            say("Stopped the daemon" + (", and removed its service." if unit else "."), "green")
        if located.config_file.is_file():
            kept = f"Your notes, history and any stored keys stay in {tidy(located.root)}."
            say(f"{kept} `hilo setup` puts all this back.")
        say("To remove the program too: uv tool uninstall hilo, or pipx uninstall hilo", "dim")
    _exit_with(problems)


def _exit_with(problems: list[str]) -> None:
    for problem in problems:
        print_error(problem)
    if problems:
        raise typer.Exit(1)
