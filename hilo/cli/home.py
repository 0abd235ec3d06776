"""`hilo init` and `hilo config`."""

from dataclasses import asdict
from typing import Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, assignments, command_group
from hilo.cli.output import print_json, print_table, say
from hilo.errors import UsageError
from hilo.home.layout import Home

config_app = command_group("Show and change this computer's settings.")


_AFTER_A_LOSS = {
    "sound": "The database is sound, so nothing was changed.",
    "older": "Went on with the older database. The notes are as they were. Repeat what you have purged, forgotten, "
    "connected or revoked since that copy.",
    "new": "Made a new database. The notes and settings are as they were; messages, history, sources and computers' "
    "tokens are gone. Connect each host again, and repeat your purges and forgettings before you capture old sessions.",
}


def init_command(
    home: HomeOption = None,
    as_json: JsonOption = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Go on with the notes, though the database is lost or an older copy.")
    ] = False,
) -> None:
    """Make the home, the folder where Hilo keeps everything. Running it again changes nothing."""
    from hilo.actions.agents.home_setup import init_home

    located = Home.locate(home)
    loss = None
    if accept_loss and located.root.is_dir():
        from hilo.actions.backup import lost_database

        loss = lost_database.accept_loss(located)
    created = init_home(located)
    if as_json:
        print_json({"home": located.root, "created": created, **(asdict(loss) if loss else {})})
        return
    if loss:
        say(_AFTER_A_LOSS[loss.database] + (f" The damaged file is in {loss.set_aside}." if loss.set_aside else ""))
        return
    say(f"Made a Hilo home at {located.root}." if created else f"{located.root} is already a Hilo home.")
    if not located.agent_names():
        say("Next: hilo setup, or step by step from hilo agent add NAME", "dim")


@config_app.command("show")
def show(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Show this computer's settings."""
    from hilo.home.settings import node_settings

    settings = node_settings(Home.open(home))
    if as_json:
        print_json(settings.as_json())
    else:
        print_table(("Setting", "Value", "Meaning"), settings.described())


@config_app.command("set")
def set_(
    changes: Annotated[list[str], typer.Argument(metavar="KEY=VALUE")],
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change this computer's settings."""
    from hilo.actions.agents.home_setup import set_node_settings

    if any("=" not in word for word in changes):
        raise UsageError("Each setting needs a value.", "Write it as key=value, such as daily_tokens=500000.")
    changed = set_node_settings(Home.open(home), assignments(changes))
    if as_json:
        print_json({"changed": changed})
    else:
        say(f"Set {', '.join(changed)}.")
