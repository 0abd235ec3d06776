"""On a joined computer: joining, and the regular exchange with the main node."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from hilo.actions.agents.home_setup import init_home, set_node_settings
from hilo.actions.agents.keys import set_key
from hilo.actions.agents.roster import add_agent
from hilo.actions.client import segments
from hilo.actions.conversations.capture import capture
from hilo.actions.fleet.departure import unsent_by_client
from hilo.actions.fleet.owner import carry_out
from hilo.actions.fleet.statuses import Sync
from hilo.actions.health.status import status
from hilo.errors import HiloError, UsageError
from hilo.home import database, failures, orders
from hilo.home.computers import Role
from hilo.home.database import Database
from hilo.home.files import read_text, write_atomically
from hilo.home.layout import MAIN_NODE_TOKEN, Home
from hilo.home.main_node import API, MainNode, certificate_file
from hilo.home.orders import Order
from hilo.home.settings import NodeSettings
from hilo.home.settings_file import with_changes
from hilo.memory.agent import Agent

T = TypeVar("T")


@dataclass(frozen=True)
class Membership:
    computer: str
    agents: dict[str, Role]
    # The number of the main node's last segment, for each agent that this computer uses.
    segments: dict[str, int]


@dataclass(frozen=True)
class Synced:
    reported: list[str]
    warnings: list[str]


def join(home: Home, url: str, token: str, certificate: Path | None, private_network: bool) -> Membership:
    """Join a main node. Nothing on this computer changes until the main node has accepted the token."""
    token, url = token.removeprefix("\ufeff").strip(), url.strip().rstrip("/")
    if not (token.startswith("hilo_") and token.isascii() and token.isprintable()):
        raise UsageError("That is not a computer's token.", "Get one on the main node, with `hilo computer add`.")
    with_changes(NodeSettings, {"main_node": url or "no address"})
    main = MainNode(url, token, read_text(certificate) if certificate else None, private_network)
    member, here = _membership(main), home.agent_names()
    for name, role in member.agents.items():
        if name in here and Agent.load(home, name).settings.on_main_node != (role == "client"):
            raise HiloError(
                f"{name} is here already, and an agent has one owner.",
                f"Nothing was changed. Remove it with `hilo agent remove {name}`, or get a token without it.",
            )
    init_home(home)
    set_key(home, MAIN_NODE_TOKEN, token)
    if main.certificate:
        write_atomically(certificate_file(home), main.certificate.encode())
    else:
        certificate_file(home).unlink(missing_ok=True)
    set_node_settings(home, {"main_node": url} | ({"private_network": True} if private_network else {}))
    for name, role in member.agents.items():
        if name not in here:
            add_agent(home, name, settings={"on_main_node": role == "client"})
    return member


def sync(home: Home) -> Synced:
    """Send the waiting messages and the owned agents' statuses, and fetch the main node's orders."""
    main, warnings = MainNode.of(home), list[str]()
    with failures.kept(home, failures.SYNCING), database.connect(home) as db:
        # Read first, so that a segment that is confirmed meanwhile does not look lost.
        confirmed = segments.confirmed(db)
        member, clients = _membership(main), unsent_by_client(home)
        failures.clear(db, failures.SYNCING)  # or the status below would report this very failure
        used = [name for name in clients if name in member.segments]
        for name in used:
            if member.segments[name] < confirmed.get(name, 0):
                warnings.append(segments.start_over(Agent.load(home, name), member.segments[name]))
                warnings += capture(Agent.load(home, name)).warnings
            elif clients[name]:
                warnings += capture(Agent.load(home, name), only=()).warnings
        warnings += _note_orphans(db, sorted(clients.keys() - used))
        owned = [name for name in home.agent_names() if member.agents.get(name) == "owner" and name not in clients]
        now, held = status(home, [*owned, *used]), orders.held_here(db)
        of_clients = [
            replace(problem, kind=f"{problem.kind} for {it.name}", text=f"{it.name}: {problem.text}")
            for it in now.agents
            if it.name in used
            for problem in it.problems
        ]
        own = [it for it in now.agents if not it.computer]
        body = Sync(agents=own, problems=[*now.problems, *of_clients], orders=held)
        answer = main.ask(f"{API}/sync", body.model_dump(mode="json"))
        new = _parsed(list[Order], answer.get("orders"))
        orders.take(db, held, [it for it in new if it.agent in owned])
    return Synced(owned, warnings)


def sync_and_obey(home: Home) -> tuple[Synced, list[str]]:
    """Sync, carry out the main node's orders, and report their results, which are also returned."""
    synced = sync(home)
    if results := carry_out(home):
        sync(home)
    return synced, results


def _note_orphans(db: Database, names: list[str]) -> list[str]:
    if not names:
        failures.clear(db, failures.ORPHANS)
        return []
    warning = (
        f"This computer's token is no longer for {', '.join(names)}. Join with one that is, or remove that agent here."
    )
    failures.note(db, failures.ORPHANS, warning)
    return [warning]


def _membership(main: MainNode) -> Membership:
    return _parsed(Membership, main.ask(f"{API}/me"))


def _parsed(kind: type[T], answer: object) -> T:
    try:
        return TypeAdapter(kind).validate_python(answer)
    except ValidationError:
        raise HiloError(
            "That is not a Hilo node's answer.", "Check the address, and run the same Hilo on both."
        ) from None
