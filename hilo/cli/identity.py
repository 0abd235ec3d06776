"""`hilo identity`."""

import sys
from typing import Annotated

import typer

from hilo.cli.common import AgentOption, HomeOption, HostOption, JsonOption, command_group, load_agent, piped_text
from hilo.cli.output import print_json, say, warn
from hilo.home.layout import Home

app = command_group("Write the sections that every session gets word for word.")


@app.command()
def show(
    host: HostOption = None, agent: AgentOption = None, home: HomeOption = None, as_json: JsonOption = False
) -> None:
    """Show an agent's sections, and where each comes from."""
    from hilo.recall.identity import identity_of

    chosen = load_agent(home, agent)
    found = identity_of(chosen, host)
    if as_json:
        print_json(found)
        return
    warn(found.warnings)
    say(f"The identity mode of {chosen.name} is {found.mode}.", "dim")
    for section in found.sections:
        say(f"\n{section.name} ({section.origin}: {section.file})", "cyan")
        say(section.text.rstrip("\n"))
    if not found.sections and found.mode != "off":
        say("There are no sections. Write one with `hilo identity edit NAME`.")


@app.command()
def edit(
    name: Annotated[str, typer.Argument(help="The section, such as voice.")],
    agent: Annotated[
        str | None, typer.Option("--agent", "-a", help="This agent's own section. Default: the global one.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Edit a section in your editor. Text that is piped in replaces it instead."""
    from hilo.actions.agents.identity import open_in_editor, replace_section, section_file

    opened = Home.open(home)
    file = section_file((opened.agent_folder(agent) if agent else opened.root) / "identity", name)
    if sys.stdin.isatty():
        open_in_editor(file)
    else:
        replace_section(file, piped_text())
    say(f"Saved {file}." if file.exists() else "Nothing was saved.")
    if agent and (mode := load_agent(home, agent).settings.identity) in ("global", "off"):
        warn([f"It is not used in the identity mode {mode}. Run `hilo agent set {agent} identity=override`."])
