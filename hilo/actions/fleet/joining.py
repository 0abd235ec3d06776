"""On a joined computer: joining, and the regular exchange with the main node."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from hilo.actions import failures
from hilo.actions.agents import add_agent
from hilo.actions.capture import capture
from hilo.actions.fleet import orders
from hilo.actions.fleet.computers import Role
from hilo.actions.fleet.orders import Order
from hilo.actions.fleet.statuses import Sync
from hilo.actions.keys import set_key
from hilo.actions.setup import init_home, set_node_settings
from hilo.actions.status import status
from hilo.capture.messages import pending_count
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.files import read_text, write_atomically
from hilo.home.layout import MAIN_NODE_TOKEN, Home
from hilo.home.main_node import API, MainNode, certificate_file
from hilo.home.settings import NodeSettings
from hilo.home.settings_file import with_changes
from hilo.memory.agent import Agent

T = TypeVar("T")


@dataclass(frozen=True)
class Membership:
    computer: str
    agents: dict[str, Role]


@dataclass(frozen=True)
class Synced:
    reported: list[str]
    warnings: list[str]


def join(home: Home, url: str, token: str, certificate: Path | None, private_network: bool) -> Membership:
    """Nothing here changes until the main node has taken the token."""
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
    """Send what waits and how the owned agents stand, and fetch the main node's orders."""
    main, warnings = MainNode.of(home), list[str]()
    with failures.kept(home, failures.SYNCING), database.connect(home) as db:
        member, here = _membership(main), home.agent_names()
        failures.clear(db, failures.SYNCING)  # or it would report that it cannot report
        for name in (it for it, role in member.agents.items() if role == "client" and it in here):
            with suppress(HiloError):  # status names broken settings
                warnings += capture(Agent.load(home, name), only=()).warnings if pending_count(db, name) else []
        owned = [name for name, role in member.agents.items() if role == "owner" and name in here]
        now, held = status(home, owned), orders.held_here(db)
        body = Sync(agents=[it for it in now.agents if not it.computer], problems=now.problems, orders=held)
        answer = main.ask(f"{API}/sync", body.model_dump(mode="json"))
        new = _parsed(list[Order], answer.get("orders"))
        orders.take(db, held, [it for it in new if it.agent in owned])
    return Synced(owned, warnings)


def _membership(main: MainNode) -> Membership:
    return _parsed(Membership, main.ask(f"{API}/me"))


def _parsed(kind: type[T], answer: object) -> T:
    try:
        return TypeAdapter(kind).validate_python(answer)
    except ValidationError:
        raise HiloError(
            "That is not a Hilo node's answer.", "Check the address, and run the same Hilo on both."
        ) from None
