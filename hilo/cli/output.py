"""Printing. Notes, paths and a model's words pass through here, so nothing is ever read as markup."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from datetime import datetime
from typing import TextIO

from hilo.home.layout import Home

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_LISTED = 20

Cell = str | int | tuple[str, str]


def say(text: str = "", style: str = "", *, err: bool = False) -> None:
    """Print a line, never wrapped, so that paths and commands can be copied. `style` is a colour, `bold` or `dim`."""
    if stream := sys.stderr if err else sys.stdout:
        _write(_styled(_harmless(text), style * _has_colour(stream)), stream)


def outcome_style(outcome: str) -> str:
    return {"saved": "green", "failed": "red", "nothing_new": "", "working": "", "rebuilt": "dim"}.get(
        outcome, "yellow"
    )


def exit_by_outcome(outcome: str) -> None:
    """End the command with the exit code of a run that failed or paused."""
    if code := {"failed": 1, "paused": 3}.get(outcome):
        sys.exit(code)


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
    import shutil

    from hilo.cli.tables import RULE, lines_of

    rows, coloured = list(rows), _has_colour(sys.stdout)
    numeric = [bool(rows) and all(isinstance(row[place], int) for row in rows) for place in range(len(columns))]
    # In a pipe, a folded path or id would be no use to the program that reads it.
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    lines = lines_of(columns, [list(map(_cell, row)) for row in rows], numeric, room)
    styled = ("".join(_styled(text, style * coloured) for text, style in line).rstrip(" ") for line in lines)
    rule = RULE if RULE.encode(sys.stdout.encoding or "utf-8", "ignore") else "-"
    _write("\n".join(styled).replace(RULE, rule), sys.stdout)


def tell_of_upgrade(home: Home) -> None:
    # A command that never opened the database has upgraded nothing, and stays quick.
    if "hilo.home.database" in sys.modules:
        from hilo.home import upgrade_notices

        for notice in upgrade_notices.take(home):
            say(f"note: {notice}", err=True)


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


def _cell(cell: Cell) -> tuple[str, str]:
    text, style = cell if isinstance(cell, tuple) else (f"{cell:,}" if isinstance(cell, int) else cell, "")
    return _harmless(text).expandtabs(), style


def _has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def _styled(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style in _STYLES else text


def _write(line: str, stream: TextIO) -> None:
    """A character that the terminal's encoding lacks becomes a question mark."""
    encoding = stream.encoding or "utf-8"
    stream.write(line.encode(encoding, "replace").decode(encoding) + "\n")
    stream.flush()


def _harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _jsonable(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, datetime) else str(value)
