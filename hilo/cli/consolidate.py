"""`hilo consolidate` and `hilo backfill`."""

from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import AgentOption, HomeOption, JsonOption, YesOption, ask_first, in_terminal, load_agent
from hilo.cli.output import (
    exit_by_outcome,
    outcome_style,
    print_error,
    print_json,
    print_table,
    progress,
    say,
    warn,
)
from hilo.consolidate.cost.payer import payer
from hilo.text.display import count, money, outcome_name, zoned_time

if TYPE_CHECKING:
    from hilo.actions.runs.consolidate import Consolidation
    from hilo.actions.runs.estimate import Estimate
    from hilo.memory.agent import Agent

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show the work and its estimated cost; call no model.")]


def consolidate_command(
    marked: Annotated[bool, typer.Option("--marked", help="Only conversations marked as worth saving.")] = False,
    dry_run: DryRunOption = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Capture, turn the pending messages into notes, and refresh the index.

    Continues a failed or paused run if there is one. Exits 1 if the run fails, 3 if it is paused or stopped.
    """
    from hilo.actions.runs.estimate import estimate
    from hilo.consolidate.runs import FORMATION, NIGHTLY

    chosen, kind = load_agent(home, agent), FORMATION if marked else NIGHTLY
    if dry_run:
        (print_json if as_json else _print_estimate)(estimate(chosen, kind))
        return
    _ask_before_run(chosen, kind, yes)
    run_and_report(chosen, as_json, marked)


def backfill_command(
    since: Annotated[str, typer.Option(help="How far back: 90d, a date, or all.")],
    redo: Annotated[bool, typer.Option("--redo", help="Also redo what another connection or model did.")] = False,
    dry_run: DryRunOption = False,
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Take in older sessions and consolidate the whole backlog. Run it again to resume."""
    from hilo.actions.runs.backfill import backfill, estimate_backfill
    from hilo.actions.runs.estimate import cost_in_words, nights_in_words
    from hilo.host_registry import HOSTS

    chosen = load_agent(home, agent)
    planned = estimate_backfill(chosen, since, redo)
    # Whoever backfills their coding sessions may not think of the private chats that they imported.
    exported = " and ".join(f"{number:,} from {HOSTS[it].title}" for it, number in planned.exported_messages.items())
    work = (
        f"{count(planned.older_messages, 'older message')}, {planned.redone_messages:,} to redo and "
        f"{planned.pending_messages:,} pending make about {count(planned.batches_total, 'batch')}. "
        + (f"That includes {exported}. " if exported else "")
        + cost_in_words(planned.connection, planned.estimated_tokens, planned.estimated_dollars, planned.payer)
        + nights_in_words(planned.nights)
        + (" Run this command again each day." if planned.nights and planned.held_messages else "")
    )
    if dry_run:
        print_json(planned) if as_json else say(work)
    else:
        if planned.payer and planned.batches_total:
            if exported and (yes or not in_terminal()):
                warn([work])
            ask_first(work, yes)
        with progress("Consolidating") as on_batch:
            result = backfill(chosen, since, redo, on_batch)
        report(chosen, result, as_json)
    if planned.redoable_messages and not redo and not as_json:
        say(
            f"Another connection or model did {count(planned.redoable_messages, 'message')}; --redo redoes them.", "dim"
        )


def _ask_before_run(agent: "Agent", kind: str, yes: bool) -> None:
    if yes or not (in_terminal() and payer(agent)):
        return
    from hilo.actions.runs.previews import of_consolidating

    if (preview := of_consolidating(agent, kind)).paid_turns:
        warn(preview.warnings)
        ask_first(" ".join(preview.lines), yes)


def run_and_report(agent: "Agent", as_json: bool, marked: bool = False) -> None:
    from hilo.actions.runs.consolidate import consolidate

    with progress("Consolidating") as report_progress:
        result = consolidate(
            agent,
            on_batch=report_progress,
            on_index=lambda done, total: report_progress(done, total, "Embedding"),
            marked=marked,
        )
    report(agent, result, as_json)


def report(agent: "Agent", result: "Consolidation", as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        _print_result(agent, result)
    exit_by_outcome("paused" if result.stopped and result.outcome == "unfinished" else result.outcome)


def _print_result(agent: "Agent", result: "Consolidation") -> None:
    warn(result.warnings)
    label, style = outcome_name(result.outcome), outcome_style(result.outcome)
    if result.run is None:
        say("Nothing new to consolidate.")
        return
    if result.resume_at:
        label += f", waiting until {zoned_time(result.resume_at, agent.settings.zone)}"
    say(
        f"{label}: {result.batches_verified} of {count(result.batches_total, 'batch')} verified (run {result.run}).",
        style,
    )
    if result.connection == "extractive":
        say("By the extractive connection: the owner's own sentences, chosen by rules, with no model.", "dim")
    elif result.tokens:
        say(f"By {agent.settings.model}: {result.tokens:,} tokens, estimated cost {money(result.dollars)}.", "dim")
    for path in result.notes[:20]:
        say(f"  {path}")
    if len(result.notes) > 20:
        say(f"  …and {len(result.notes) - 20} more")
    for error in result.errors:
        print_error(error)
    if result.pending_messages and not result.errors:
        say(f"{count(result.pending_messages, 'message')} still pending; `hilo consolidate` takes the next of them.")


def _print_estimate(planned: "Estimate") -> None:
    from hilo.actions.runs.estimate import cost_in_words, nights_in_words, review_in_words, upkeep_in_words

    warn(planned.warnings)
    review = review_in_words(planned.review_tokens) + upkeep_in_words(planned.upkeep_tokens)
    if not planned.batches:
        say(f"Nothing new to consolidate.{review}")
        return
    if planned.run:
        say(f"Run {planned.run} is unfinished and would go on with:")
    rows = (
        (
            number,
            f"{it.first_at:%F %R}",
            f"{it.last_at:%F %R}",
            it.conversations,
            it.messages,
            it.chars,
            it.estimated_tokens,
        )
        for number, it in enumerate(planned.batches, 1)
    )
    print_table(("Batch", "From", "To", "Conversations", "Messages", "Characters", "Estimated tokens"), rows)
    cost = cost_in_words(planned.connection, planned.estimated_tokens, planned.estimated_dollars, planned.payer)
    say(f"\n{cost}{nights_in_words(planned.nights)}{review}")
    if planned.left_pending:
        say(f"{count(planned.left_pending, 'message')} would stay pending for another run.")
