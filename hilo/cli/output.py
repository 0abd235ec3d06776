"""Printing. Notes, paths and a model's words pass through here, so nothing is ever read as markup."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_COLOURS = ("green", "yellow", "red", "cyan")
_LISTED = 20

Cell = str | int | tuple[str, str]


def say(text: str = "", style: str = "", *, err: bool = False) -> None:
    """Print a line, never wrapped, so that paths and commands can be copied. `style` is a colour, `bold` or `dim`."""
    colour = style if style in _COLOURS else None
    typer.secho(_harmless(text), fg=colour, bold=style == "bold" or None, dim=style == "dim" or None, err=err)


def outcome_style(outcome: str) -> str:
    return {"saved": "green", "failed": "red", "nothing_new": "", "working": "", "rebuilt": "dim"}.get(
        outcome, "yellow"
    )


def exit_by_outcome(outcome: str) -> None:
    """End the command with the exit code of a run that failed or paused."""
    if code := {"failed": 1, "paused": 3}.get(outcome):
        raise typer.Exit(code)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", "yellow", err=True)


def print_error(message: str) -> None:
    say(f"error: {' '.join(message.splitlines())}", "red", err=True)


def say_indented(text: str) -> None:
    say("\n".join(f"  {line}" for line in text.split("\n")))


def print_list(title: str, items: list[str], err: bool = False, most: int | None = _LISTED) -> None:
    if items:
        say(title, "bold", err=err)
        for item in items[:most]:
            say(f"  {item}", err=err)
        if most and len(items) > most:
            say(f"  and {len(items) - most:,} more, which --json lists", err=err)


def print_json(value: object) -> None:
    sys.stdout.write(json.dumps(value, indent=2, default=_jsonable) + "\n")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """A cell is text, a number, or text with a style."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, column in enumerate(columns):
        numeric = rows and all(isinstance(row[place], int) for row in rows)
        table.add_column(column, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    # In a pipe, a folded path or id would be no use to the program that reads it.
    Console(width=None if sys.stdout.isatty() else 10_000).print(table)


@contextmanager
def progress(description: str) -> Iterator[Callable[..., None]]:
    """Yield a function that takes (done, total). In a terminal, its first call shows a bar, erased at the end."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn

    columns = (SpinnerColumn(), *Progress.get_default_columns()[:2], MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(description)

    def report(done: int, total: int, stage: str = description) -> None:
        bar.update(task, completed=done, total=total, description=stage)
        if sys.stderr.isatty():
            bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()


def _cell(cell: Cell) -> "Text":
    from rich.text import Text

    text, style = cell if isinstance(cell, tuple) else (f"{cell:,}" if isinstance(cell, int) else cell, "")
    return Text(_harmless(text), style)


def _harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _jsonable(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, datetime) else str(value)
