"""`hilo run`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import AgentOption, HomeOption, JsonOption, YesOption, ask_first, command_group, load_agent
from hilo.cli.consolidate import report, run_and_report
from hilo.cli.diffs import print_diff
from hilo.cli.output import outcome_style, print_json, print_table, say, warn
from hilo.home.layout import Home
from hilo.memory.scopes import labelled, of_tree
from hilo.text.display import count, money, outcome_name, zoned_time

if TYPE_CHECKING:
    from hilo.actions.runs.consolidate import Consolidation
    from hilo.consolidate.runs import BatchRecord, Run
    from hilo.consolidate.runs.set_aside import SetAside
    from hilo.memory.agent import Agent
    from hilo.memory.changes import Change

app = command_group("Inspect runs, and recover one that failed or paused.")
RunArgument = Annotated[str | None, typer.Argument(metavar="RUN", help="Default: the newest.")]
ConversationArgument = Annotated[
    str | None, typer.Argument(metavar="CONVERSATION", help="Default: all that are set aside.")
]


@app.command("list")
def list_(
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="The most runs.")] = 20,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """List runs, newest first."""
    from hilo.actions.runs.manage import list_runs, state_of

    chosen = load_agent(home, agent)
    found = list_runs(chosen, limit)
    if as_json:
        print_json({"runs": [_as_json(*pair) for pair in found]})
    elif not found:
        say(f"{chosen.name} has had no run yet. Start one with `hilo consolidate`.")
    else:
        rows = (
            (
                run.id,
                run.kind_in_words,
                zoned_time(run.started_at, chosen.settings.zone),
                (outcome_name(state := state_of(chosen, run)), outcome_style(state)),
                f"{it.batches_verified}/{it.batches_total}",
                len(it.notes),
                it.tokens,
                money(it.dollars),
            )
            for run, it in found
        )
        print_table(("Run", "Kind", "Started", "Outcome", "Verified", "Notes", "Tokens", "Cost"), rows)


@app.command()
def show(
    run: RunArgument = None, agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False
) -> None:
    """Show a run's batches and their checks."""
    from hilo.actions.runs.manage import show_run, state_of

    chosen = _agent_of(run, home, agent)
    found, result = show_run(chosen, run)
    if as_json:
        print_json(_as_json(found, result))
        return
    label, style = outcome_name(state := state_of(chosen, found)), outcome_style(state)
    started = zoned_time(found.started_at, chosen.settings.zone)
    say(f"Run {found.id} of {found.agent} ({found.kind_in_words}), started {started}", "bold")
    say(f"{label}: {result.batches_verified} of {count(result.batches_total, 'batch')} verified.", style)
    say(f"{result.tokens:,} tokens, {money(result.dollars)}. Notes changed: {', '.join(result.notes) or 'none'}.")
    for error in result.errors:
        say(error, "red")
    for notice in found.set_aside_notices if found.set_aside and not found.saved_nothing else []:
        say(notice, "yellow")
    say()
    print_checks(found.batches)


@app.command()
def stop(agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Stop the run that is at work, after the batch in hand. The next start goes on from there."""
    from hilo.actions.runs.manage import stop_run

    stop_run(chosen := load_agent(home, agent))
    if as_json:
        print_json({"stopping": chosen.name})
    else:
        say(f"{chosen.name} stops after the batch in hand. `hilo consolidate`, or the schedule, goes on from there.")


@app.command()
def rebuild(
    run: RunArgument = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Start a failed or paused run again. It goes from the last checkpoint, with today's settings. Saved notes stay."""
    from hilo.actions.runs.manage import rebuild_run
    from hilo.actions.runs.previews import of_rebuilding

    chosen = _agent_of(run, home, agent)

    def approve(old: "Run") -> None:
        if (preview := of_rebuilding(chosen, old)).paid_turns:
            warn(preview.warnings)
            ask_first(" ".join(preview.lines), yes)

    rebuild_run(chosen, run, approve)
    run_and_report(chosen, as_json)


@app.command()
def skip(
    run: RunArgument = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Pass over the batch at which a run stands. The run records that, and renews no sessions."""
    from hilo.actions.runs.manage import skip_batch

    def approve(batch: "BatchRecord") -> None:
        ask_first(f"Nothing of batch {batch.label} will reach the notes.", yes)

    chosen = _agent_of(run, home, agent)
    report(chosen, skip_batch(chosen, run, approve), as_json)


@app.command()
def accept(
    run: RunArgument = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Publish a batch that was stopped only for lost lines. Shows its diff first."""
    from hilo.actions.runs.manage import accept_batch

    def approve(changes: "list[Change]") -> None:
        for change in changes:
            print_diff(labelled(of_tree(change.tree), change.path), change.before, change.after, err=as_json)
        ask_first("This is what will be published.", yes)

    chosen = _agent_of(run, home, agent)
    report(chosen, accept_batch(chosen, run, approve), as_json)


@app.command()
def requeue(
    conversation: ConversationArgument = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Queue a conversation that was set aside, for the next run."""
    from hilo.actions.runs.manage import requeue_set_aside
    from hilo.consolidate.runs.set_aside import in_words

    queued = requeue_set_aside(load_agent(home, agent), conversation)
    if as_json:
        print_json({"requeued": [asdict(it) for it in queued]})
    else:
        say(f"Queued {in_words(queued)} for the next run. `hilo consolidate` starts one.")


@app.command()
def dismiss(
    conversation: ConversationArgument = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Do without a conversation that was set aside. `hilo status` then stops naming it."""
    from hilo.actions.runs.manage import dismiss_set_aside
    from hilo.consolidate.runs.set_aside import in_words

    def approve(chosen: "list[SetAside]") -> None:
        ask_first(f"{in_words(chosen)} will not reach the notes.", yes)

    dismissed = dismiss_set_aside(load_agent(home, agent), conversation, approve)
    if as_json:
        print_json({"dismissed": [asdict(it) for it in dismissed]})
    else:
        say(f"Dismissed {in_words(dismissed)}. `hilo backfill --redo` also reads what was dismissed.")


def print_checks(batches: Sequence["BatchRecord"]) -> None:
    from hilo.consolidate.verify.findings import CHECKS, Level

    for batch in batches:
        tries = f" after {count(batch.attempts, 'failed attempt')}" if batch.attempts else ""
        state = "set aside" if batch.set_aside_for else "undone" if batch.undone else batch.state
        say(f"Batch {batch.label}: {state}{tries}" + (f", by {batch.connection}" if batch.connection else ""), "bold")
        if remark := batch.summary or batch.set_aside_for:
            say(f"  {remark}", "dim")
        for check, meaning in CHECKS.items():
            found = [finding for finding in batch.findings if finding.check == check]
            for finding in found:
                stops = finding.level is Level.STOP
                say(f"  {'✗' if stops else '!'} {finding.detail}", "red" if stops else "yellow")
            # An early stop leaves later checks unmade, so only a verified batch shows passes.
            if not found and batch.state == "verified":
                say(f"  ✓ {meaning}", "green")


def _agent_of(run: str | None, home: Path | None, agent: str | None) -> "Agent":
    from hilo.actions.runs.manage import agent_of_run

    return load_agent(home, agent_of_run(Home.open(home), run) if run else agent)


def _as_json(run: "Run", result: "Consolidation") -> dict[str, object]:
    times = {"started_at": run.started_at, "finished_at": run.finished_at}
    of_a_start = ("connection", "pending_messages", "stopped")
    described = {key: value for key, value in asdict(result).items() if key not in of_a_start}
    about = {"agent": run.agent, "kind": run.kind, "started_by": run.started_by, "renewed": run.renewed}
    return described | about | {"undone": run.is_undone} | times
