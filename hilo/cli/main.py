"""The `hilo` command."""

import atexit
import gc
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from hilo.cli.commands import GROUPS, LazyCommands
from hilo.cli.common import HomeOption
from hilo.cli.dashed_text import with_text_apart
from hilo.cli.output import print_error, say
from hilo.errors import HiloError, UsageError


class _Hilo(TyperGroup):
    def __init__(self, **options: Any) -> None:
        options["commands"] = LazyCommands()
        super().__init__(**options)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), entry.summary) for name, entry in group.items()])

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        return name, command, with_text_apart(command, words) if command else words


app = typer.Typer(
    cls=_Hilo,
    help="Long-term memory for AI agents that their owner can read, trust and undo.\n\n"
    "New here? `hilo demo` shows it at work. `hilo COMMAND --help` says more.",
    epilog="Exit codes: 0 done (warnings included), 1 failed, 2 wrong usage, 3 paused by a token cap or usage limit.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"hilo {version('hilo')}")
        raise typer.Exit


@app.callback()
def _root(
    home: HomeOption = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Declares the options before the command. Each command's own `--home` falls back on the one here."""


def main(arguments: list[str] | None = None) -> None:
    # Garbage collection of every imported module at exit would take a sixth of a short command's time.
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="hilo")
    except HiloError as error:
        if error.details:
            say(error.details.rstrip("\n"))
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except UnicodeEncodeError as error:
        if error.encoding != "utf-8":
            raise
        _fail("An argument is not UTF-8 text. Check the terminal's encoding, and type it again.", 2)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        _fail(f"{error.strerror or error}{place}. Check the path, its permissions and the disk's free space.", 1)


def _fail(message: str, code: int) -> None:
    print_error(message)
    sys.exit(code)
