"""`hilo review`."""

import shlex
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import JsonOption
from hilo.cli.diffs import print_unified
from hilo.cli.output import print_json, say, warn
from hilo.cli.whose import Whose, with_whose
from hilo.text.display import count, place

if TYPE_CHECKING:
    from hilo.memory.view import View
    from hilo.review.findings import Finding

_OF_A_KIND = 5
_SHOWN_LINES = 12

app = typer.Typer(
    help="List what in the notes needs a look. It calls no model and changes nothing.", rich_markup_mode=None
)


@app.callback(invoke_without_command=True)
@with_whose
def review_command(
    context: typer.Context,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="A name, a folder or `general`. Default: all.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help=f"More than {_OF_A_KIND} of each kind.")] = False,
    dismissed: Annotated[bool, typer.Option("--dismissed", help="List the dismissed findings instead.")] = False,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    from hilo.actions.review import review
    from hilo.errors import UsageError

    if context.invoked_subcommand:
        if whose != Whose(home=context.find_root().params.get("home")) or as_json:
            raise UsageError("An option stands too early.", f"Put it after `{context.invoked_subcommand}`.")
        return
    found = review(view := whose.named_or_own(), project)
    listed, options = found.dismissed if dismissed else found.findings, _options(whose, view)
    if as_json:
        findings = [_as_json(it, options) for it in listed]
        print_json({"findings": findings, "dismissed": len(found.dismissed), "warnings": found.warnings})
        return
    warn(found.warnings)
    _print_findings(listed, options, None if everything else _OF_A_KIND)
    if dismissed:
        say(f"{count(len(listed), 'finding')} dismissed. `hilo review dismiss --undo ID` lists one again.")
    elif listed:
        say(f"{count(len(listed), 'finding')}. If one is fine as it is: {_command(options, 'review dismiss', 'ID')}")
    else:
        say("Nothing needs a look." + f" ({len(found.dismissed)} dismissed)" * bool(found.dismissed), "green")


@app.command()
@with_whose
def settle(
    finding: Annotated[str, typer.Argument(metavar="ID", help="From `hilo review`.")],
    how: Annotated[str, typer.Argument(metavar="HOW", help="keep-1, keep-2, keep-both, reword, unlink or drop.")],
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Make the edit that settles a finding. `hilo undo` takes it back."""
    from hilo.actions.review import settle as settle_finding

    done = settle_finding(whose.named_or_own(), finding, how)
    if as_json:
        print_json(done)
    else:
        print_unified(done.diff)
        say(f"Settled. `hilo undo {done.revision}` takes it back.", "green")


@app.command()
@with_whose
def dismiss(
    findings: Annotated[list[str], typer.Argument(metavar="ID", help="From `hilo review`.")],
    undo: Annotated[bool, typer.Option("--undo", help="List them again.")] = False,
    *,
    whose: Whose,
    as_json: JsonOption = False,
) -> None:
    """Keep lines as they are, and stop listing them."""
    from hilo.actions.review import dismiss as dismiss_findings

    ids = dismiss_findings(whose.named_or_own(), findings, undo=undo)
    if as_json:
        print_json({"restored" if undo else "dismissed": ids})
    elif undo:
        say(f"Restored {count(len(ids), 'finding')}.")
    else:
        say(f"Dismissed {count(len(ids), 'finding')}. `hilo review --dismissed` lists what you have dismissed.")


def _options(whose: Whose, view: "View") -> dict[str, object]:
    """The options with which a printed command reaches the same notes from any folder."""
    agent = view.agent.name if len(view.home.agent_names()) > 1 else None
    options: dict[str, object] = {"--home": whose.home and view.home.root.absolute(), "--agent": agent}
    if (scope := view.tree.scope) != "agent":
        options |= {"--tree": scope, f"--{scope}": view.tree.root.name}
    return options


def _command(options: dict[str, object], name: str, *arguments: str) -> str:
    given = [str(word) for option in options.items() if option[1] for word in option]
    if any(it.startswith("-") for it in arguments):
        return shlex.join(["hilo", *name.split(), *given, "--", *arguments])
    return shlex.join(["hilo", *name.split(), *arguments, *given])


def _commands(finding: "Finding", options: dict[str, object]) -> dict[str, str]:
    """Each command that settles the finding, with what it does. The usual one comes first."""
    if finding.handover:
        return {_command(options, "handover close", finding.handover.conversation): "marks it finished"}
    return {_command(options, "review settle", finding.id, it.name): it.effect for it in finding.remedies}


def _as_json(finding: "Finding", options: dict[str, object]) -> dict[str, object]:
    commands = _commands(finding, options)
    return {
        "id": finding.id,
        "kind": finding.kind,
        "project": finding.project and finding.project.name,
        "reason": finding.reason,
        "lines": [asdict(it) for it in finding.lines],
        "conversation": finding.handover and finding.handover.conversation,
        "command": next(iter(commands)),
        "choices": [{"command": command, "effect": effect} for command, effect in commands.items()],
    }


def _print_findings(findings: "list[Finding]", options: dict[str, object], most: int | None) -> None:
    from hilo.review.findings import KINDS

    for kind, group in groupby(findings, key=lambda it: it.kind):
        of_kind = list(group)
        say(KINDS[kind], "bold")
        for finding in of_kind[:most]:
            project = [finding.project.name] if finding.project else []
            say(" · ".join([finding.id, *project, finding.reason]), "cyan")
            for it in finding.lines:
                say(f"  {place(it.path, it.start_line, it.end_line)}", "dim")
                lines = it.text.split("\n")
                say("\n".join(f"    {line}" for line in lines[:_SHOWN_LINES] + ["…"] * (len(lines) > _SHOWN_LINES)))
            for command, effect in _commands(finding, options).items():
                say(f"  {command}  # {effect}", "green")
            say()
        if most and len(of_kind) > most:
            say(f"and {len(of_kind) - most:,} more, which --all lists\n", "dim")
