"""`hilo init` and `hilo config`."""

from typing import Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, assignments, command_group
from hilo.cli.output import print_json, print_table, say
from hilo.errors import UsageError
from hilo.home.layout import Home

config_app = command_group("Show and change the node's settings.")


def init_command(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Make the home. Running it again changes nothing."""
    from hilo.actions.setup import init_home

    located = Home.locate(home)
    created = init_home(located)
    if as_json:
        print_json({"home": located.root, "created": created})
        return
    say(f"Made a Hilo home at {located.root}." if created else f"{located.root} is already a Hilo home.")
    if not located.agent_names():
        say("Next: hilo agent add NAME", "dim")


@config_app.command("show")
def show(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Show the node's settings."""
    from hilo.home.settings import node_settings

    settings = node_settings(Home.open(home))
    if as_json:
        print_json(settings.model_dump(mode="json"))
    else:
        print_table(("Setting", "Value", "Meaning"), settings.described())


@config_app.command("set")
def set_(
    changes: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...")],
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change the node's settings."""
    from hilo.actions.setup import set_node_settings

    if any("=" not in word for word in changes):
        raise UsageError("Each setting needs a value.", "Write it as key=value, such as daily_tokens=500000.")
    changed = set_node_settings(Home.open(home), assignments(changes))
    if as_json:
        print_json({"changed": changed})
    else:
        say(f"Set {', '.join(changed)}.")
