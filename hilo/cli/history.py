"""`hilo log`, `diff`, `undo` and `why`."""

from dataclasses import asdict, replace
from datetime import tzinfo
from itertools import groupby
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import JsonOption, YesOption, ask_first, load_agent
from hilo.cli.diffs import DryRunOption, day_and_time, print_unified
from hilo.cli.output import print_json, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.home.layout import Home
from hilo.memory.scopes import labelled, unlabelled
from hilo.text.display import count, money

if TYPE_CHECKING:
    from hilo.actions.history.log import Entry, Log
    from hilo.actions.history.undo import Undoing
    from hilo.actions.history.why import Why
    from hilo.memory.agent import Agent
    from hilo.memory.history.diffs import NoteChange
    from hilo.memory.view import View

app = typer.Typer()
TargetArgument = Annotated[str | None, typer.Argument(metavar="REVISION or RUN", help="Default: the newest.")]
_NOTES_LISTED = 8
_SPEAKERS = {"user": "owner", "assistant": "agent", "tool": "agent's step"}


@app.command("log")
@with_whose
def log_command(
    path: Annotated[str | None, typer.Argument(metavar="PATH", help="A note or a folder.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=100_000, help="The most revisions.")] = 20,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """List the changes to the notes, newest first."""
    from hilo.actions.history.log import log

    scope, path = unlabelled(path or "", whose.tree)
    chosen = replace(whose, tree=scope).named_or_own()
    _print_log(log(chosen, path, limit), chosen, as_json)


@app.command("diff")
@with_whose
def diff_command(target: TargetArgument = None, *, whose: Whose, as_json: JsonOption = False) -> None:
    """Show what a revision or a run changed, line by line."""
    from hilo.actions.history.log import diff

    chosen = _view_of(target, whose)
    _print_log(diff(chosen, target), chosen, as_json)


@app.command("undo")
@with_whose
def undo_command(
    target: TargetArgument = None,
    requeue: Annotated[bool, typer.Option("--requeue", help="Have the run's messages consolidated again.")] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Leave the lines that later edits touched, and take back the rest.")
    ] = False,
    dry_run: DryRunOption = False,
    *,
    whose: Whose,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Take back a revision or a whole run. Later edits stay, and an undo can be undone."""
    from hilo.actions.history.undo import undo

    def approve(preview: "Undoing") -> None:
        _print_undoing(preview, chosen.agent.name, err=as_json)
        ask_first(f"This undoes {preview.extent}.", yes)

    chosen = _view_of(target, whose)
    result = undo(chosen, target, requeue=requeue, partial=partial, dry_run=dry_run, approve=approve)
    if as_json:
        print_json(asdict(result) | {"dry_run": dry_run})
    elif dry_run:
        _print_undoing(result, chosen.agent.name)
        say(f"That would undo {result.extent}. Nothing was changed.")
    else:
        say(f"Undid {result.extent}. `hilo undo {result.revision}` brings it back.", "green")


@app.command("why")
@with_whose
def why_command(
    place: Annotated[str, typer.Argument(metavar="PATH:LINE", help="A line of a note, as `hilo search` cites it.")],
    context: Annotated[int, typer.Option(min=0, max=100, help="Messages to show on each side of a quote.")] = 2,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Show who wrote a line and when, and the words that it rests on."""
    from hilo.actions.history.why import why
    from hilo.memory.references import locate

    found = locate(chosen := whose.view(), place, whose.tree)
    answers = why(found.view, found.path, found.start_line, found.end_line, context)
    if as_json:
        print_json({"lines": answers})
        return
    for number, answer in enumerate(answers):
        if number:
            say()
        _print_why(answer, chosen.agent.settings.zone)


def _view_of(target: str | None, whose: Whose) -> "View":
    """A revision's number finds its agent. For a revision of a shared tree, any agent that uses the tree will do."""
    from hilo.actions.history.log import agent_of, trees_of
    from hilo.home.shares import load_share
    from hilo.memory.view import View

    opened = Home.open(whose.home)
    trees = trees_of(opened, target) if target else []
    if target and trees and not (owner := agent_of(opened, target)):
        user_of_tree = next(iter(load_share(opened.root / trees[0]).agents), None)
        return View(load_agent(whose.home, whose.agent or user_of_tree)).seeing(trees[:1])
    agent = whose.agent or (owner if trees else None)
    return replace(whose, agent=agent, tree=None if target else whose.tree).named_or_own()


def _print_log(log: "Log", view: "View", as_json: bool) -> None:
    if as_json:
        print_json(log)
        return
    warn(log.warnings)
    for number, entry in enumerate(log.revisions):
        if number:
            say()
        _print_entry(entry, view.agent)
    if not log.revisions:
        say("Nothing has been saved yet.")


def _print_entry(entry: "Entry", agent: "Agent") -> None:
    zone = agent.settings.zone
    name = f"Revision {entry.revision}" if entry.revision else "No note changed"
    say(" · ".join([name, day_and_time(entry.at, zone), entry.author, *["undone"] * entry.undone]), "bold")
    if entry.run:
        passed = f"{list(entry.checks.values()).count('passed')} of {len(entry.checks)} checks passed"
        cost = f"{entry.tokens:,} tokens, {money(entry.dollars)}" if entry.model else "no cost"
        say(f"  Run {entry.run}, batch {entry.batch} · {entry.model or entry.connection} · {passed} · {cost}")
    if entry.summary:
        say(f"  {'Its own account: ' if entry.run else ''}{' '.join(entry.summary.split())}", "dim")
    for warning in entry.warnings:
        say(f"  ! {warning}", "yellow")
    if entry.notes and entry.notes[0].diff:
        _print_diffs(entry.notes, agent.name)
        return
    for note in entry.notes[:_NOTES_LISTED]:
        whose = f"  ({note.tree} {note.tree_name})" if _is_anothers(note, agent.name) else ""
        say(f"  {note.change} {note.label}  +{note.added} -{note.removed}{whose}", "cyan")
    if (more := len(entry.notes) - _NOTES_LISTED) > 0:
        say(f"  and {count(more, 'more note')}", "cyan")


def _print_diffs(notes: "list[NoteChange]", agent: str, err: bool = False) -> None:
    """The agent's own notes come first, and then each other tree's under its name."""
    in_order = sorted(notes, key=lambda it: (_is_anothers(it, agent), it.tree, it.tree_name))
    for (scope, name), group in groupby(in_order, lambda it: (it.tree, it.tree_name)):
        if (scope, name) != ("agent", agent):
            say(f"In the notes of the {scope} {name}:", "cyan", err=err)
        for note in group:
            print_unified(note.diff, err=err)


def _is_anothers(note: "NoteChange", agent: str) -> bool:
    return (note.tree, note.tree_name) != ("agent", agent)


def _print_undoing(undoing: "Undoing", agent: str, err: bool = False) -> None:
    _print_diffs(undoing.notes, agent, err)
    effects = {
        "Withdraws {}.": (undoing.handovers_withdrawn, "handover"),
        "Restores {}.": (undoing.handovers_restored, "handover"),
        "Makes {} pending again.": (undoing.messages_requeued, "message"),
    }
    said = [sentence.format(count(*counted)) for sentence, counted in effects.items() if counted[0]]
    say(" ".join([f"Changes {count(len(undoing.notes), 'note')}.", *said]), err=err)
    warn([*undoing.warnings, *(f"Left as it is: {it}" for it in undoing.conflicts)])


def _print_why(answer: "Why", zone: tzinfo) -> None:
    from hilo.actions.notes.citations import SOURCE_LABELS, marks

    where = f"{labelled(answer.tree, answer.path)}:{answer.line}"
    source = f"said by {answer.speaker}" if answer.speaker else SOURCE_LABELS[answer.source]
    say(" · ".join((where, *marks(None, answer.in_conflict), source)), "cyan")
    say(f"  {answer.text}")
    writer = f"run {answer.run} ({answer.model or answer.connection})" if answer.run else answer.author
    moved = f", in {answer.first_path}" if answer.first_path != answer.path else ""
    say(f"Written {day_and_time(answer.at, zone)} by {writer}, revision {answer.revision}{moved}.")
    for it in answer.evidence:
        who = it.speaker or f"The {_SPEAKERS[it.role]}"
        say(f"{who} said on {day_and_time(it.at, zone)}: “{it.quote}”", "green")
        say(" · ".join(filter(None, (f"Conversation {it.conversation}", it.harness, it.workspace))), "dim")
        for said in it.context:
            text = indent("[pruned]" if said.text is None else said.text, " " * 9).lstrip()
            who = said.speaker or _SPEAKERS[said.role]
            say(f"{'>' if said.cited else ' '} {who}: {text}", "" if said.cited else "dim")
