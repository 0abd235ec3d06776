"""`hilo workspace` and `hilo user`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import HomeOption, JsonOption, command_group
from hilo.cli.output import print_json, print_table, say, warn
from hilo.home.layout import Home
from hilo.memory.scopes import FOLDERS, Scope

if TYPE_CHECKING:
    from hilo.actions.agents.shares import ShareSummary

workspace_app = command_group("Share notes among several agents.")
user_app = command_group("Share one person's notes with the agents that they authorise.")

Agents = Annotated[list[str], typer.Argument(metavar="AGENT")]
_CLAIMS = {"workspace": "projects", "user": "host_ids"}


@workspace_app.command("add")
def add_workspace(
    name: str,
    agents: Agents,
    project: Annotated[list[Path] | None, typer.Option(help="A folder whose sessions belong to it.")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a workspace, or enrol more agents and folders in one."""
    from hilo.actions.agents import shares

    share = shares.add_workspace(Home.open(home), name, agents, project or [])
    if as_json:
        print_json(_as_json("workspace", share))
        return
    say(f"The workspace {share.name} is shared by {', '.join(share.agents)}. Its notes are in {share.folder}/memory.")
    if share.claims:
        say(f"Their sessions reach it in {', '.join(share.claims)}.", "dim")
    else:
        say(f"No folder leads to it: add one with --project DIR, or give hosts HILO_WORKSPACE={share.name}.", "dim")


@workspace_app.command("leave")
def leave(name: str, agents: Agents, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Take agents out of a workspace. Its notes stay."""
    _remove("workspace", name, agents, home, as_json)


@workspace_app.command("list")
def list_workspaces(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the workspaces."""
    _list("workspace", home, as_json)


@user_app.command("add")
def add_user(
    name: str,
    agents: Agents,
    host_id: Annotated[list[str] | None, typer.Option(help="What a host calls this person, if not NAME.")] = None,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a user, or have one authorise more agents."""
    from hilo.actions.agents import shares

    share = shares.add_user(Home.open(home), name, agents, host_id or [])
    if as_json:
        print_json(_as_json("user", share))
        return
    say(f"The user {share.name} has authorised {', '.join(share.agents)}. The notes are in {share.folder}/memory.")
    say("These agents now save preferences and pass handovers on only where they know who is talking.", "dim")
    say(f"If that is always {share.name}: hilo agent set {' '.join(agents)} user={share.name}", "dim")


@user_app.command("revoke")
def revoke(name: str, agents: Agents, home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Take a user's memory away from agents. Its notes stay."""
    _remove("user", name, agents, home, as_json)


@user_app.command("list")
def list_users(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the users."""
    _list("user", home, as_json)


def _remove(scope: Scope, name: str, agents: list[str], home: Path | None, as_json: bool) -> None:
    from hilo.actions.agents import shares

    share = shares.remove_agents(Home.open(home), scope, name, agents)
    if as_json:
        print_json(_as_json(scope, share))
    else:
        say(f"{', '.join(agents)} can no longer use it. Still in {share.name}: {', '.join(share.agents) or 'nobody'}.")


def _list(scope: Scope, home: Path | None, as_json: bool) -> None:
    from hilo.actions.agents import shares

    found, problems = shares.list_shares(Home.open(home), scope)
    if as_json:
        print_json({FOLDERS[scope]: [_as_json(scope, it) for it in found], "warnings": problems})
        return
    warn(problems)
    if found:
        columns = (scope.capitalize(), "Agents", _CLAIMS[scope].replace("_", " ").capitalize(), "Notes")
        print_table(columns, ((it.name, ", ".join(it.agents), ", ".join(it.claims), it.notes) for it in found))
    else:
        say(f"There are none. `hilo {scope} add NAME AGENT...` makes one.")


def _as_json(scope: Scope, share: "ShareSummary") -> dict[str, object]:
    return {_CLAIMS[scope] if key == "claims" else key: value for key, value in vars(share).items()}
