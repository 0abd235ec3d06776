"""`hilo purge`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, YesOption, confirm, in_terminal
from hilo.cli.diffs import DryRunOption
from hilo.cli.output import print_error, print_json, print_list, say, warn
from hilo.cli.spinner import typing_expected
from hilo.errors import UsageError
from hilo.home.layout import Home
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.purge.steps import Purging

app = typer.Typer()
_RECORDS = {"messages": "message", "handovers": "handover", "revision_files": "note version", "line_sources": "quote"}


@app.command("purge", context_settings={"allow_extra_args": True})
def purge_command(
    context: typer.Context,
    each_line: Annotated[bool, typer.Option("--each-line", help="Take each line as a text of its own.")] = False,
    finish: Annotated[bool, typer.Option("--finish", help="Complete a purge that was cut off.")] = False,
    dry_run: DryRunOption = False,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Remove the text on standard input from the whole home, history included. This cannot be undone."""
    from hilo.actions.purge import steps

    if context.args:
        raise UsageError(
            "The text is read from standard input, since arguments are kept in your shell's history.",
            "Run `hilo purge` and type it, or use `hilo purge --yes < FILE`.",
        )
    if finish and (dry_run or each_line):
        raise UsageError("--finish takes no text and has no preview.", "Give it alone.")

    def approve(found: "Purging") -> None:
        if not yes:
            _print_found(found, err=True)
        confirm("Purge it for good, from every agent?", yes)

    opened = Home.open(home)
    if finish:
        result = steps.finish(opened)
    else:
        text = _secret_text(steps.MAX_BYTES)
        result = steps.purge(opened, text.splitlines() if each_line else [text], dry_run=dry_run, approve=approve)
    if as_json:
        print_json(asdict(result) | {"dry_run": dry_run})
    else:
        _print_purging(result, dry_run)
    if result.remains and not dry_run:
        raise typer.Exit(1)


def _secret_text(most_bytes: int) -> str:
    if in_terminal():
        with typing_expected():
            return str(typer.prompt("Text to purge (not shown)", hide_input=True, err=True))
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(most_bytes + 1)
    if len(given) > most_bytes:
        raise UsageError(f"The text is above {most_bytes:,} bytes.", "Purge the part that matters.")
    try:
        return given.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The text is not UTF-8.", "Save it as UTF-8.") from None


def _print_found(found: "Purging", err: bool = False) -> None:
    named = [count(found.records[table], noun) for table, noun in _RECORDS.items() if table in found.records]
    others = sum(rows for table, rows in found.records.items() if table not in _RECORDS)
    in_database = ", ".join([*named, *([count(others, "other record")] if others else [])])
    print_list("Found in:", [*found.files, *([f"the database: {in_database}"] if in_database else [])], err)
    if not (found.files or found.records or found.remains):
        say("The home does not hold that text. Purging it keeps it out of later captures.", err=err)
    print_list("It goes from these surroundings:", _counted(found.surroundings), err, most=None)
    print_list("Its letters are part of other words here, which stay:", _counted(found.left_alone), err)
    print_list("These lines cite it in other words, and stay. Purge or forget them too:", found.reworded, err)
    print_list("Hilo does not change these:", found.remains, err)
    print_list("A purge deletes these copies of the database from before an upgrade:", found.upgrade_copies, err, None)
    warn(found.warnings)


def _counted(surroundings: dict[str, int]) -> list[str]:
    return [f"{words}  ({count(places, 'place')})" for words, places in surroundings.items()]


def _print_purging(result: "Purging", dry_run: bool) -> None:
    _print_found(result)
    print_list("Backups that may still hold it:", result.backups, most=None)
    print_list("Host transcripts that may still hold it:", result.transcripts, most=None)
    if dry_run:
        say("Nothing was changed.")
    elif result.remains:
        print_error(f"Purged, except from {count(len(result.remains), 'place')} named above.")
    else:
        say("Purged. Capture will not take it in again.", "green")
