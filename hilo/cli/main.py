"""The `hilo` command."""

import atexit
import gc
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from hilo.cli.commands import GROUPS, LazyCommands
from hilo.cli.common import CHOSEN_HOME, HomeOption
from hilo.cli.dashed_text import with_text_apart
from hilo.cli.output import print_error, say
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home

# Hosts and services run these commands, or they work on a home of their own, so a notice would reach nobody.
_UNWATCHED = ("mcp", "serve", "daemon", "update", "demo")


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
    context: typer.Context,
    home: HomeOption = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Declares the options before the command. Each command's own `--home` falls back on the one here."""
    if context.invoked_subcommand not in _UNWATCHED:
        context.call_on_close(lambda: _tell_of_upgrade(Home.locate(context.meta.get(CHOSEN_HOME))))


def _tell_of_upgrade(home: Home) -> None:
    # A command that never opened the database has upgraded nothing, and stays quick.
    if "hilo.home.database" in sys.modules:
        from hilo.home import upgrade_notices

        for notice in upgrade_notices.take(home):
            say(f"note: {notice}", err=True)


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
