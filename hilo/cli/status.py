"""`hilo status`, `report` and `usage`."""

import shlex
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from hilo.cli.common import HomeOption, JsonOption
from hilo.cli.output import Cell, outcome_style, print_json, print_table, say
from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.text.display import count, local_time, money, short_age

if TYPE_CHECKING:
    from hilo.actions.health.agent_status import AgentStatus
    from hilo.actions.health.status import Status

OnlyAgentOption = Annotated[str | None, typer.Option("--agent", "-a", help="Only this agent.")]


def status_command(agent: OnlyAgentOption = None, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Show each agent's last run, backlog and problems. Exits 1 if something needs you."""
    from hilo.actions.health.status import status
    from hilo.actions.projects.exclude import exclusion_at

    now = status(opened := Home.open(home), [agent] if agent else None)
    excluded = None
    with suppress(HiloError, FileNotFoundError):  # the status names a lost database, and this folder may be deleted
        excluded = exclusion_at(opened, str(Path.cwd()))
    if as_json:
        print_json(asdict(now) | {"excluded_here": excluded and excluded.name})
    else:
        _print_status(now)
        if excluded:
            say(f"{excluded.name} is excluded: nothing is captured here, and sessions are given no memory.", "yellow")
            say(f"To end it: hilo project include {shlex.quote(excluded.name)}", "dim")
    if now.needs_owner:
        raise typer.Exit(1)


def report_command(
    send: Annotated[bool, typer.Option("--send", help="Also put it in the inbox and send it to `notify`.")] = False,
    show_inbox: Annotated[bool, typer.Option("--inbox", help="Show past reports and alerts instead.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many inbox entries.")] = 5,
    agent: OnlyAgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the report on every agent, which the daemon also makes every morning."""
    from hilo.actions import review
    from hilo.actions.health import delivery, inbox, report
    from hilo.actions.health.status import status

    opened = Home.open(home)
    if show_inbox:
        _print_inbox(opened, limit, as_json)
        return
    if send:
        inbox.post_report(opened)
        sent, failures = delivery.deliver(opened)
        say(f"Put the report in the inbox, and sent {count(sent, 'message')}.", err=True)
    now = status(opened, [agent] if agent else None)
    findings = review.counts(opened, [it.name for it in now.agents if it.available])
    text = report.body(now, findings)
    if as_json:
        print_json(asdict(now) | {"title": report.title(now), "text": text, "review_findings": findings})
    else:
        say(report.title(now) + "\n", "bold")
        say(text)
    if send and failures:
        raise HiloError(" ".join(failures), "The daemon tries again.")


def usage_command(
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How many days, today included.")] = 30,
    agent: OnlyAgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show model tokens and estimated cost by agent and day, failed calls included."""
    from hilo.actions.runs.usage import usage

    used = usage(Home.open(home), days, agent)
    if as_json:
        print_json(used)
        return
    if not used.days:
        say(f"No model was called in the last {count(days, 'day')}.")
        return
    rows = (
        (str(it.day), it.agent, it.calls, it.failed_calls, it.input, it.cached, it.output, it.tokens, money(it.dollars))
        for it in used.days
    )
    print_table(("Day", "Agent", "Calls", "Failed", "In", "Cached", "Out", "Tokens", "Cost"), rows)
    say(f"\n{used.tokens:,} tokens; estimated cost {money(used.dollars)}.")
    say(f"The node's cap is {used.node_daily_tokens:,} tokens a day.", "dim")
    if used.dollars is None:
        say("Give a model's price with `hilo agent set NAME price_in=N price_out=N`.", "dim")


def _print_status(now: "Status") -> None:
    zone = ZoneInfo(now.timezone)
    if now.agents:
        columns = ("Agent", "Last run", "Backlog", "Captured", "Index", "Schedule", "Renewal", "Tokens 24h")
        print_table(columns, (_row(agent, zone) for agent in now.agents))
    else:
        say("There are no agents yet. Run `hilo setup`, or add one with `hilo agent add NAME`.")
    say()
    if now.daemon.running:
        say(f"The daemon is running (pid {now.daemon.pid}).", "dim")
    elif not any(problem.kind == "daemon" for problem in now.problems):
        say("The daemon is not running. `hilo daemon install` has it work every night.", "dim")
    for problem in now.problems:
        say(problem.text if problem.kind == "database" else f"{problem.text} Next: {problem.command}", "red")
    for agent in now.agents:
        for problem in agent.problems:
            say(f"{agent.name}: {problem.text}", "red")
        if agent.run and agent.run.reason and not any(problem.kind == "run" for problem in agent.problems):
            say(f"{agent.name}: {agent.run.reason}", "yellow")
        if agent.next_command:
            say(f"Next{f', on {agent.computer}' if agent.reported_at else ''}: {agent.next_command}")


def _row(agent: "AgentStatus", zone: ZoneInfo) -> list[Cell]:
    from hilo.actions.health import report

    name: Cell = (report.name_and_place(agent), "red" if agent.problems else "")
    if not agent.available:
        return [name, ("Unavailable", "red"), *["unknown"] * 6]
    last: Cell = "unknown" if agent.generation is None else "none yet"
    if run := agent.run:
        words = f"{report.run_in_words(run, zone)} {run.batches_verified}/{run.batches_total}"
        when = f", {short_age(run.finished_at)} ago" if run.finished_at else ""
        last = (words + when, outcome_style(run.outcome))
    return [
        name,
        last,
        f"{agent.pending_messages:,}, {short_age(agent.oldest_pending_at)} old" if agent.oldest_pending_at else "none",
        f"{short_age(agent.last_capture_at)} ago" if agent.last_capture_at else "never",
        report.index_in_words(agent.index),
        report.schedule_in_words(agent, zone),
        "unknown" if agent.generation is None else f"{agent.generation}{' queued' * agent.renewal_queued}",
        f"{agent.tokens_24h:,}, {money(agent.dollars_24h)}"
        if agent.tokens_24h
        else "unknown"
        if agent.tokens_24h is None
        else "0",
    ]


def _print_inbox(home: Home, limit: int, as_json: bool) -> None:
    from hilo.actions.health import inbox
    from hilo.home.settings import node_settings

    entries = inbox.entries(home, limit)
    if as_json:
        print_json({"inbox": entries})
        return
    for entry in reversed(entries):
        say(f"{local_time(entry.at, node_settings(home).zone)}  {entry.title}", "bold")
        say(f"{entry.body}\n")
    if not entries:
        say("The inbox is empty. The daemon puts a report there every morning.")
