"""`hilo key`."""

import sys
from typing import Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, command_group
from hilo.cli.output import print_json, say
from hilo.home.layout import Home

app = command_group("Keep API keys where the daemon's service can read them.")
Variable = Annotated[str, typer.Argument(metavar="NAME", help="The environment variable that the key stands in for.")]


@app.command("set")
def set_(variable: Variable = "ANTHROPIC_API_KEY", home: HomeOption = None) -> None:
    """Store a key, read from stdin or a hidden prompt. An exported variable of that name still wins."""
    from hilo.actions.agents.keys import MAX_KEY_CHARS, set_key

    opened = Home.open(home)
    key = typer.prompt("Key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read(2 * MAX_KEY_CHARS)
    set_key(opened, variable, key)
    say(f"Stored {variable} in {opened.root / 'keys'}, which only you can read.")


@app.command("list")
def list_(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the names of the stored keys."""
    from hilo.actions.agents.keys import stored_keys

    names = stored_keys(Home.open(home))
    if as_json:
        print_json({"keys": names})
    else:
        say("\n".join(names) or "No key is stored.")


@app.command()
def remove(variable: Variable, home: HomeOption = None) -> None:
    """Delete a stored key."""
    from hilo.actions.agents.keys import remove_key

    remove_key(Home.open(home), variable)
    say(f"Removed {variable}.")
