"""`hilo demo`."""

import shlex
import sys
from dataclasses import asdict
from shutil import get_terminal_size
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import JsonOption
from hilo.cli.output import exit_by_outcome, print_error, print_json, progress, say, warn
from hilo.text.display import count, money

if TYPE_CHECKING:
    from hilo.actions.demo.run import Demo


def demo_command(
    connection: Annotated[
        str, typer.Option(metavar="NAME", help="What writes the notes. claude-api is billed to ANTHROPIC_API_KEY.")
    ] = "extractive",
    keep: Annotated[bool, typer.Option("--keep", help="Keep the temporary home, to try commands on it.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Turn a sample week of transcripts into notes, and search them. Your own home is not touched."""
    from hilo.actions.demo.run import PAST_ERROR, run_demo

    with progress("Embedding") as report:
        demo = run_demo(connection, keep=keep, on_index=report)
    if as_json:
        searches = [{"query": query, **result.as_json()} for query, result in demo.searches.items()]
        print_json(
            asdict(demo) | {"searches": searches, "past_error": {"query": PAST_ERROR, **demo.past_error.as_json()}}
        )
    else:
        _show(demo)
    exit_by_outcome(demo.consolidation.outcome)


def _show(demo: "Demo") -> None:
    from hilo.actions.demo.run import PAST_ERROR
    from hilo.cli.hits import print_answer
    from hilo.cli.runs import print_checks
    from hilo.memory.paths import is_contents_page

    result = demo.consolidation
    _step("1. A week of work")
    _text("Robin builds a bakery's pre-order site with Claude Code. The week is made up; the pipeline is the real one.")
    _text(f"Captured {count(demo.messages, 'message')} from {count(demo.sessions, 'session')}, commands included.")
    warn(result.warnings)
    if result.errors:
        for error in result.errors:
            print_error(error)
        _text("`hilo demo` with no --connection needs no model or key.")
        _ending(demo)
        return

    _step("\n2. The notes")
    if result.connection == "extractive":
        _text("By the extractive connection: Robin's own sentences, chosen by rules, with no model.")
    else:
        _text(f"By {result.connection}: {result.tokens:,} tokens, estimated cost {money(result.dollars)}.")
    for path, note in demo.notes.items():
        if not is_contents_page(path):
            say(f"\n{path}", "cyan")
            _markdown(note)

    _step("\n3. The checks that the notes passed before they were saved")
    print_checks(result.batches)
    if demo.last_handover:
        _step("\n4. Where the last session left off")
        _markdown(demo.last_handover)

    _step(f"\n{5 if demo.last_handover else 4}. Searching, as an agent does")
    for query, found in (demo.searches | {PAST_ERROR: demo.past_error}).items():
        say(f'\n$ hilo search "{query}"')
        print_answer(found)
    _ending(demo)


def _ending(demo: "Demo") -> None:
    if demo.home:
        say(f"\nThe demo's home is kept. Try: hilo --home {shlex.quote(str(demo.home))} search allergens", "dim")
    else:
        say("\nThe demo's home is deleted; --keep keeps it.", "dim")
    say("For your own history: hilo setup", "dim")


def _step(title: str) -> None:
    say(title, "bold")


def _markdown(note: str) -> None:
    """Print a note without its title, comments and blank lines, to save room."""
    for line in note.splitlines():
        if line.strip() and not line.startswith(("# ", "<!--")):
            _text(line, "dim" if line.startswith("#") else "")


def _text(line: str, style: str = "") -> None:
    width = min(get_terminal_size().columns, 110) if sys.stdout.isatty() else 110
    hanging = "    " if line.startswith("- ") else "  "
    say(fill(line, width, initial_indent="  ", subsequent_indent=hanging, break_on_hyphens=False), style)
