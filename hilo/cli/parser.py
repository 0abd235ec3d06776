"""The parser. Only the command that runs is imported."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from hilo.cli.commands import PLACES, overview
from hilo.cli.common import CHOSEN_HOME, HomeOption
from hilo.cli.dashed_text import with_text_apart
from hilo.cli.help import complete_help
from hilo.cli.output import say, tell_of_upgrade
from hilo.home.layout import Home

# Hosts, services and shells run these commands, or they work on a home of their own, so a notice would reach nobody.
_UNWATCHED = ("mcp", "serve", "daemon", "update", "demo", "completion")
_WELCOME = """\
Hilo gives your coding agents a long-term memory. It is not set up here yet.

  hilo setup     Connect your hosts, and make their history searchable
  hilo demo      See it work on a sample week first
  hilo --help    List every command"""


class _LazyCommands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _built(name)

    def __contains__(self, name: object) -> bool:
        return name in PLACES

    def __iter__(self) -> Iterator[str]:
        return iter(PLACES)

    def __len__(self) -> int:
        return len(PLACES)


class _Hilo(TyperGroup):
    def __init__(self, **options: Any) -> None:
        options["commands"] = _LazyCommands()
        super().__init__(**options)

    def get_help(self, ctx: Any) -> str:
        return overview()

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        return name, command, with_text_apart(command, words) if command else words


app = typer.Typer(
    cls=_Hilo,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"hilo {version('hilo')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _before_command(
    context: typer.Context,
    home: HomeOption = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Declares the options before the command. Each command's own `--home` falls back on the one here."""
    if context.invoked_subcommand is None:
        say(overview() if Home.locate(home).agent_names() else _WELCOME, err=True)
        raise typer.Exit(2)
    if context.invoked_subcommand not in _UNWATCHED:
        context.call_on_close(lambda: tell_of_upgrade(Home.locate(context.meta.get(CHOSEN_HOME))))


@cache
def root() -> Any:
    return typer.main.get_command(app)


def prepare(names: Iterable[str]) -> None:
    """Do now what the parser leaves until these commands' first use."""
    waiting = [root(), *map(_built, names)]
    for command in waiting:
        # A command keeps the help option that it first makes, so it must be made with the root's spellings.
        for parameter in command.get_params(typer.Context(command, **root().context_settings)):
            parameter.get_runtime_param()
        if command is not root():
            waiting += getattr(command, "commands", {}).values()


@cache
def _built(name: str) -> Any:
    found, holder = resolve_name(f"hilo.cli.{PLACES[name]}"), typer.Typer(rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name if isinstance(found.info.help, str) else None)
    else:
        holder.command(name)(found)
    command = typer.main.get_group(holder).commands[name]
    complete_help(command, name)
    return command
