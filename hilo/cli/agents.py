"""`hilo agent`."""

from pathlib import Path
from typing import Annotated

import typer

from hilo.cli.common import (
    AgentOption,
    HomeOption,
    JsonOption,
    YesOption,
    ask_first,
    assignments,
    command_group,
    confirm,
    load_agent_or_client,
)
from hilo.cli.output import print_json, print_table, say, warn
from hilo.errors import UsageError
from hilo.home.layout import Home
from hilo.text.display import count

app = command_group("Add, inspect, change and remove agents.")


@app.command()
def add(
    name: str,
    adopt: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy in this folder of markdown notes, unchanged.")
    ] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add an agent, with an empty memory or a copy of an existing one."""
    from hilo.actions.agents.roster import add_agent

    added = add_agent(Home.open(home), name, adopt)
    if as_json:
        print_json(added)
        return
    warn(added.warnings)
    say(f"Added {name} at {added.folder}.")
    if adopt:
        say(f"Copied {count(added.files_adopted, 'file')} from {adopt}, which is left as it was.")
    say(f"Next: hilo connect claude-code -a {name}", "dim")


@app.command("list")
def list_(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the agents."""
    from hilo.actions.agents.roster import list_agents

    agents = list_agents(Home.open(home))
    if as_json:
        print_json({"agents": agents})
    elif not agents:
        say("There are no agents yet. Run `hilo setup`, or add one with `hilo agent add NAME`.")
    else:
        rows = ((it.name, it.connection or "unknown", it.schedule or "unknown", it.notes) for it in agents)
        print_table(("Agent", "Connection", "Schedule", "Notes"), rows)
        warn(it.error for it in agents if it.error)


@app.command()
def show(
    name: Annotated[str | None, typer.Argument()] = None,
    agent: AgentOption = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show an agent's folder and settings."""
    chosen = load_agent_or_client(home, name or agent)
    if as_json:
        print_json({"name": chosen.name, "folder": chosen.tree.root, "settings": chosen.settings.as_json()})
        return
    say(f"{chosen.name}: {chosen.tree.root}\n", "bold")
    print_table(("Setting", "Value", "Meaning"), chosen.settings.described())


@app.command("set")
def set_(
    words: Annotated[list[str], typer.Argument(metavar="NAME... KEY=VALUE")],
    agent: AgentOption = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Change the settings of the named agents. An empty value restores the default."""
    from hilo.actions.agents.settings import set_agent_settings
    from hilo.home.settings_file import as_written

    def disclose(disclosure: str) -> None:
        say(disclosure, "yellow", err=True)
        ask_first("That starts at once.", yes)

    changes = assignments(words)
    if not (names := [word for word in words if "=" not in word] + ([agent] if agent else [])):
        raise UsageError("No agent was named.", "Write `hilo agent set NAME key=value`.")
    changed = set_agent_settings(Home.open(home), names, changes, disclose)
    if as_json:
        print_json({"changed": changed})
        return
    for name, values in changed.items():
        say(f"{name}: {', '.join(f'{key} = {as_written(value)}' for key, value in values.items())}")


@app.command()
def remove(name: str, home: HomeOption = None, yes: YesOption = False, as_json: JsonOption = False) -> None:
    """Remove an agent with its messages and history. Its notes are moved to backups/, not deleted."""
    from hilo.actions.agents.roster import remove_agent, unsaved_messages

    waiting = unsaved_messages(opened := Home.open(home), name)
    unsaved = f" {count(waiting, 'message')} not yet in any notes would be lost." if waiting else ""
    confirm(f"Remove {name}, with its captured messages, runs and history?{unsaved}", yes)
    kept = remove_agent(opened, name)
    if as_json:
        print_json({"removed": name, "notes_kept_in": kept})
    else:
        say(f"Removed {name}. Its notes and settings are kept in {kept}.")
