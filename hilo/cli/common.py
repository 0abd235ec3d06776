"""The options and questions that commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.spinner import typing_expected
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home
from hilo.host_registry import HOSTS

if TYPE_CHECKING:
    from hilo.actions.client.remote import Remote
    from hilo.memory.agent import Agent
    from hilo.memory.view import View

CHOSEN_HOME = "hilo.home"


def _known_host(name: str | None) -> str | None:
    if name is not None and name.lower() not in HOSTS:
        raise UsageError(f"There is no host named {name[:40]!r}.", f"Use one of {', '.join(HOSTS)}.")
    return name and name.lower()


def _either_home(context: typer.Context, given: Path | None) -> Path | None:
    """`--home` may stand before the command or after it. The later one wins."""
    context.meta[CHOSEN_HOME] = chosen = given or context.find_root().params.get("home")
    return chosen


HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", metavar="DIR", help="Hilo's folder. Default: HILO_HOME, else ~/.hilo.", callback=_either_home
    ),
]
AgentOption = Annotated[
    str | None,
    typer.Option(
        "--agent", "-a", metavar="NAME", help="The agent. Default: HILO_AGENT, this folder's, or the only one."
    ),
]
WorkspaceOption = Annotated[
    str | None,
    typer.Option("--workspace", metavar="NAME", help="The workspace. Default: HILO_WORKSPACE, else this folder's."),
]
UserOption = Annotated[
    str | None,
    typer.Option("--user", metavar="NAME", help="The user. Default: HILO_USER, else the agent's `user` setting."),
]
TreeOption = Annotated[
    str | None, typer.Option("--tree", metavar="WHOSE", help="Whose notes: agent, workspace, user or folder.")
]
HostOption = Annotated[
    str | None,
    typer.Option(
        "--host",
        "--harness",
        metavar="HOST",
        help="As this host gets it; each may have its own identity mode.",
        callback=_known_host,
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Answer yes to confirmations.")]


def command_group(help_text: str) -> typer.Typer:
    return typer.Typer(help=help_text, no_args_is_help=True, rich_markup_mode=None)


def load_agent(home: Path | None, name: str | None) -> "Agent":
    from hilo.actions.agents.choice import owned

    return owned(load_agent_or_client(home, name))


def load_agent_or_client(home: Path | None, name: str | None) -> "Agent":
    from hilo.actions.agents.choice import choose_agent, refuse_if_elsewhere

    refuse_if_elsewhere(opened := Home.open(home), name)
    return choose_agent(opened, name)


def load_remote(home: Path | None, name: str | None, workspace: str | None, user: str | None) -> "Remote | None":
    """The link to the main node for an agent that lives there; None for an agent of this computer."""
    if not (agent := load_agent_or_client(home, name)).settings.on_main_node:
        return None
    from hilo.actions.client.remote import Remote

    return Remote.here(agent, workspace, user)


def load_view(home: Path | None, name: str | None, workspace: str | None = None, user: str | None = None) -> "View":
    """The trees that the agent sees here."""
    from hilo.actions.agents.choice import choose_view

    return choose_view(load_agent(home, name), workspace, user)


def in_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def piped_text() -> str:
    try:
        with typing_expected():
            return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The input is not UTF-8 text.", "Nothing was changed; save it as UTF-8.") from None


def confirm(question: str, yes: bool) -> None:
    """Go on only with a yes. Without a terminal, only `--yes` can give one."""
    if yes:
        return
    if not in_terminal():
        raise UsageError(f"This needs a confirmation: {question}", "Nothing was changed; add --yes to go on.")
    with typing_expected():
        agreed = typer.confirm(question, err=True)
    if not agreed:
        raise HiloError("Cancelled.", "Nothing was changed or queued.")


def ask_first(what: str, yes: bool) -> None:
    """Ask a person at a terminal to confirm. A script is not asked: giving the command was its choice."""
    if in_terminal():
        confirm(f"{what} Go on?", yes)


def assignments(words: list[str]) -> dict[str, str]:
    """The `key=value` words of a command line."""
    pairs = dict(word.split("=", 1) for word in words if "=" in word)
    if not pairs:
        raise UsageError("No setting was given.", "Write each as key=value, such as batch_limit=4.")
    return pairs
