"""`hilo backup` and `hilo restore`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, YesOption, confirm
from hilo.cli.output import print_json, say, warn
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home
from hilo.text.display import count

if TYPE_CHECKING:
    from hilo.actions.backup.restoration import Restored

app = typer.Typer()


@app.command()
def backup(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder to write to. Default: the home's backups/.")
    ] = None,
    stdout: Annotated[bool, typer.Option("--stdout", help="Write the archive to standard output.")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write notes, settings and the database to one verified tar.gz, without keys or indexes."""
    from rich.filesize import decimal

    from hilo.actions.backup.take import back_up, back_up_to_stream

    if stdout and (out or as_json):
        raise UsageError(f"--stdout cannot go with {'--out' if out else '--json'}.", "Leave one of them out.")
    if stdout and sys.stdout.isatty():
        raise UsageError("An archive cannot be written to a terminal.", "Redirect it: hilo backup --stdout > FILE")
    opened = Home.open(home)
    taken = back_up_to_stream(opened, sys.stdout.buffer) if stdout else back_up(opened, out)
    if as_json:
        print_json(taken)
        return
    warn(taken.warnings)
    place = taken.archive or "standard output"
    say(f"Backed up {count(taken.files, 'file')} to {place} ({decimal(taken.size)}, verified).", err=stdout)


@app.command()
def restore(
    archive: Annotated[str, typer.Argument(metavar="ARCHIVE", help="A file from `hilo backup`, or - for stdin.")],
    check: Annotated[bool, typer.Option("--check", help="Only verify the archive.")] = False,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Verify an archive and make a home of it. A home that it replaces is kept aside."""
    from hilo.actions.backup import restoration

    target = Home.locate(home)

    def agree(found: "Restored") -> None:
        loss = "All since then is undone, forgetting too, but purged text stays out; the present home is kept aside."
        confirm(f"Replace {target.root} with {_described(found)}? {loss}", yes)

    file = None if archive == "-" else Path(archive).expanduser()
    with _reading(file) as source:
        done = restoration.check(source) if check else restoration.restore(source, target, agree, file)
    if as_json:
        print_json(done)
        return
    warn(done.warnings)
    if check:
        say(f"Verified {_described(done)}. Nothing was changed.")
        return
    say(f"Restored {_described(done)} to {done.home}.")
    if done.old_home:
        say(f"The home it replaced is kept in {done.old_home}. Its keys and backups were carried over.")
    say("Next:", "bold")
    if target != Home.locate():
        say(f"  Set HILO_HOME to {target.root}, or give each command --home.")
    for step in done.next_steps:
        say(f"  {step}")


@contextmanager
def _reading(file: Path | None) -> Iterator[IO[bytes]]:
    if not file:
        if sys.stdin.isatty():
            raise UsageError("An archive cannot be read from a terminal.", "Pipe it in, or name its file.")
        yield sys.stdin.buffer
        return
    if file.is_dir() or not file.exists():
        raise HiloError(f"There is no archive at {file}.", "Name a .tar.gz file; a home keeps its own in backups/.")
    with file.open("rb") as source:
        yield source


def _described(found: "Restored") -> str:
    taken = found.created[:16].replace("T", " ")
    return f"the backup of {taken} UTC ({count(len(found.agents), 'agent')}, {count(found.files, 'file')})"
