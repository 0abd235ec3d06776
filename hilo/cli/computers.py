"""`hilo computer`, `join` and `serve`."""

import os
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hilo.cli.common import (
    HomeOption,
    JsonOption,
    YesOption,
    ask_first,
    command_group,
    confirm,
    in_terminal,
    piped_text,
)
from hilo.cli.output import print_json, print_table, say, warn
from hilo.home.layout import MAIN_NODE_TOKEN, Home
from hilo.text.display import ago, count

if TYPE_CHECKING:
    from hilo.home.computers import Role

app = command_group("Let other computers own agents or use this node's, and look after them.")

PrivateOption = Annotated[bool, typer.Option("--private-network", help="Allow plain HTTP beyond this machine.")]


@app.command()
def add(
    name: str,
    agents: Annotated[list[str] | None, typer.Argument(metavar="AGENT")] = None,
    more: Annotated[list[str] | None, typer.Option("--agent", "-a", help="The same as naming it.")] = None,
    conversations: Annotated[bool, typer.Option("--conversations", help="Let it search conversations too.")] = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Issue a token for these agents only. The computer uses those that are here, and owns the others."""
    from hilo.home.computers import add_computer
    from hilo.home.settings import node_settings

    computer, token = add_computer(opened := Home.open(home), name, [*(agents or ()), *(more or ())], conversations)
    if as_json:
        print_json(asdict(computer) | {"token": token})
        return
    say(token)
    say(f"That is the token of {computer.name}, shown only now. It {_roles(computer.agents)}.", err=True)
    if computer.named("client"):
        gets = "notes and conversations" if conversations else "notes only; --conversations adds conversations"
        say(f"It can search {gets}.", "dim", err=True)
    if not node_settings(opened).listen:
        say("This node does not listen yet: set `listen` with `hilo config set`, or run `hilo serve`.", "dim", err=True)
    say(f"Next, on {computer.name}: hilo join URL", "dim", err=True)


@app.command("list")
def list_(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """List the computers."""
    from hilo.home.computers import list_computers

    found = list_computers(Home.open(home))
    if as_json:
        print_json({"computers": found})
    elif found:
        rows = (
            (
                it.name,
                ", ".join(it.named("owner")),
                ", ".join(it.named("client")) + " (with conversations)" * (it.conversations and not it.revoked_at),
                "revoked" if it.revoked_at else ago(it.seen_at),
            )
            for it in found
        )
        print_table(("Computer", "Owns", "Uses", "Last seen"), rows)
    else:
        say("There are none. `hilo computer add NAME AGENT...` issues a token.")


@app.command()
def revoke(name: str, home: HomeOption = None, _yes: YesOption = False, as_json: JsonOption = False) -> None:
    """End a computer's token at once. What it has sent stays."""
    from hilo.home.computers import revoke_computer

    computer = revoke_computer(Home.open(home), name)
    print_json({"revoked": computer.name}) if as_json else say(f"Revoked the token of {computer.name}.")


@app.command()
def ask(
    agent: str,
    operation: Annotated[str | None, typer.Argument(help="consolidate, index, rebuild or skip.")] = None,
    home: HomeOption = None,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Have the computer that owns an agent do something. With no operation, show how the last ones went."""
    from hilo.actions.fleet import statuses
    from hilo.actions.runs import operations

    status, asked = statuses.with_orders(opened := Home.open(home), agent)
    if operation:
        ask_first(statuses.order_in_words(status, wanted := operations.checked(operation)), yes)
        statuses.order(opened, agent, wanted)
        _, asked = statuses.with_orders(opened, agent)
    if as_json:
        print_json({"orders": asked})
    elif operation:
        say(f"Queued. {status.computer} takes it up within a minute; `hilo computer ask {agent}` shows how it went.")
    else:
        print_table(
            ("Operation", "Asked", "State", "Result"),
            ((it.operation, ago(it.at), it.state, it.result or "") for it in asked),
        )


@app.command()
def sync(home: HomeOption = None, as_json: JsonOption = False) -> None:
    """Sync this computer with the main node now. Also carries out its orders, as the daemon does every minute."""
    from hilo.actions.fleet import membership

    synced, results = membership.sync_and_obey(Home.open(home))
    if as_json:
        print_json(asdict(synced) | {"orders": results})
        return
    warn(synced.warnings)
    say("\n".join([*results, f"In touch with the main node. Reported: {', '.join(synced.reported) or 'no agents'}."]))


@app.command()
def leave(home: HomeOption = None, yes: YesOption = False, as_json: JsonOption = False) -> None:
    """Take this computer off the main node. Drops the token and the main node's agents; its own agents stay."""
    from hilo.actions.fleet import departure

    unsent = departure.unsent_by_client(opened := Home.open(home))
    if waiting := sum(unsent.values()):
        confirm(f"Leave, and drop {count(waiting, 'message')} that `hilo computer sync` has not sent?", yes)
    departure.leave(opened)
    if as_json:
        print_json({"removed": list(unsent)})
    else:
        say(f"Left the main node{', and removed ' + ', '.join(unsent) + ' here' if unsent else ''}.")
        say("Next, on the main node: hilo computer revoke NAME", "dim")


def join_command(
    url: str,
    token: Annotated[str | None, typer.Option(help="Default: asked for, or read from stdin.")] = None,
    ca: Annotated[Path | None, typer.Option(help="The main node's certificate, if it is self-signed.")] = None,
    private_network: PrivateOption = False,
    home: HomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Enrol this computer with a main node, by a token from `hilo computer add`."""
    from hilo.actions.fleet import membership

    if not (token := token or os.environ.get(MAIN_NODE_TOKEN)):
        asked = typer.prompt("Token (not shown)", hide_input=True, err=True) if in_terminal() else ""
        token = asked or ("" if sys.stdin.isatty() else piped_text())
    member = membership.join(located := Home.locate(home), url, token, ca, private_network)
    warn(membership.sync(located).warnings)
    if as_json:
        print_json(member)
        return
    say(f"Joined as {member.computer}, which {_roles(member.agents)}.", "green")
    first = next(iter(member.segments or member.agents), "NAME")
    say(f"Next: hilo connect claude-code -a {first}, then hilo daemon install", "dim")


def serve_command(
    listen: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Default: the `listen` setting.")] = None,
    tls_cert: Annotated[Path | None, typer.Option(help="Default: the setting.")] = None,
    tls_key: Annotated[Path | None, typer.Option(help="Default: the setting.")] = None,
    private_network: PrivateOption = False,
    home: HomeOption = None,
) -> None:
    """Serve the API and MCP to other computers, in the foreground. With `listen` set, the daemon does this."""
    from hilo.home.settings import NodeSettings, node_settings
    from hilo.home.settings_file import with_changes
    from hilo.web.server import serve_fleet

    files = {key: file and str(file.absolute()) for key, file in (("tls_cert", tls_cert), ("tls_key", tls_key))}
    given = {
        key: value for key, value in (files | {"listen": listen, "private_network": private_network}).items() if value
    }
    wanted = with_changes(NodeSettings, given)
    checked = {key: getattr(wanted, key) for key in given}
    with suppress(KeyboardInterrupt):
        opened = Home.open(home)
        serve_fleet(opened, replace(node_settings(opened), **checked), lambda url: say(f"Serving at {url}"))


def _roles(agents: "dict[str, Role]") -> str:
    named = {role: ", ".join(name for name in agents if agents[name] == role) for role in ("owner", "client")}
    said = (named["owner"] and f"owns {named['owner']}", named["client"] and f"uses the main node's {named['client']}")
    return " and ".join(filter(None, said))
