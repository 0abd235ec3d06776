"""On the main node: the computers that may join it, and their tokens."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from sqlite3 import Row
from typing import Literal

from hilo import clock
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks
from hilo.home.database import Database, transaction
from hilo.home.layout import AGENT_NAME, Home
from hilo.home.settings import agent_settings

Role = Literal["client", "owner"]
_SEEN_EVERY = timedelta(minutes=1)


class NotAllowedError(HiloError):
    """The token is good, but not for that."""


@dataclass(frozen=True)
class Computer:
    name: str
    agents: dict[str, Role]
    added_at: str
    seen_at: str | None
    revoked_at: str | None

    def named(self, role: Role) -> list[str]:
        return [agent for agent, its_role in self.agents.items() if its_role == role]

    def require_client_of(self, agent: str) -> None:
        """The computer is not told whether any other agent exists."""
        if self.agents.get(agent) != "client":
            raise NotAllowedError(
                f"This token is not for an agent {agent[:80]!r} here.", "See `hilo computer list` there."
            )


def add_computer(home: Home, name: str, agents: Sequence[str]) -> tuple[Computer, str]:
    """With its token, which is not kept. It is a client of the agents that are here, and owns the others.

    For a name that is known, the new token and agents take the place of the old.
    """
    if not agents:
        raise UsageError("No agent was named.", f"Write `hilo computer add {name} AGENT...`.")
    for given in (name, *agents):
        if not AGENT_NAME.fullmatch(given):
            raise UsageError(f"{given[:80]!r} cannot be a name.", "Use up to 64 letters, digits, dots and dashes.")
    token = f"hilo_{secrets.token_urlsafe(32)}"
    with (
        locks.hold(home.lock_file("agents"), "adding or removing an agent"),
        database.connect(home) as db,
        transaction(db),
    ):
        here = {it.lower(): it for it in home.agent_names()}
        wanted = {agent.lower(): here.get(agent.lower(), agent) for agent in agents}
        db.execute(
            "INSERT INTO computers (name, digest, added_at) VALUES (?, ?, ?) ON CONFLICT (name)"
            " DO UPDATE SET digest = excluded.digest, added_at = excluded.added_at, revoked_at = NULL",
            (name, _digest(token), clock.stamp()),
        )
        for agent in _computer(db, _row(db, name)).agents.keys() - set(wanted.values()):
            db.execute("DELETE FROM computer_agents WHERE computer = ? AND agent = ?", (name, agent))
        for key, agent in wanted.items():
            if (owner := owner_of(db, agent)) and owner.lower() != name.lower():
                raise HiloError(f"{agent} is owned by {owner}.", "Choose another name, or revoke that computer first.")
            if key in here and agent_settings(home, agent).on_main_node:
                raise HiloError(f"{agent} lives on this computer's own main node.", "Add the computer there.")
            role = "client" if key in here else "owner"
            db.execute(
                "INSERT OR IGNORE INTO computer_agents (computer, agent, role) VALUES (?, ?, ?)", (name, agent, role)
            )
        return _computer(db, _row(db, name)), token


def revoke_computer(home: Home, name: str) -> Computer:
    """At once. What it has sent stays, and the agents that it owns leave the report."""
    with database.connect(home) as db, transaction(db):
        was = _computer(db, _row(db, name))
        db.execute("UPDATE computers SET revoked_at = coalesce(revoked_at, ?) WHERE name = ?", (clock.stamp(), name))
        for table in ("computer_agents", "orders"):
            db.execute(f"DELETE FROM {table} WHERE computer = ?", (was.name,))
        return was


def list_computers(home: Home) -> list[Computer]:
    with database.connect(home) as db:
        return [_computer(db, row) for row in db.execute("SELECT * FROM computers ORDER BY name").fetchall()]


def by_token(home: Home, token: str) -> Computer | None:
    with database.connect(home) as db:
        row = db.execute(
            "SELECT * FROM computers WHERE digest = ? AND revoked_at IS NULL", (_digest(token),)
        ).fetchone()
        if row and (row["seen_at"] or "") < clock.stamp(clock.now() - _SEEN_EVERY):
            db.execute("UPDATE computers SET seen_at = ? WHERE name = ?", (clock.stamp(), row["name"]))
        return _computer(db, row) if row else None


def owner_of(db: Database, agent: str) -> str | None:
    owned = "SELECT computer FROM computer_agents WHERE role = 'owner' AND agent = ? COLLATE NOCASE"
    row = db.execute(owned, (agent,)).fetchone()
    return str(row[0]) if row else None


def _row(db: Database, name: str) -> Row:
    row: Row | None = db.execute("SELECT * FROM computers WHERE name = ?", (name,)).fetchone()
    if not row:
        raise HiloError(f"There is no computer named {name[:80]!r}.", "See `hilo computer list`.")
    return row


def _computer(db: Database, row: Row) -> Computer:
    agents = db.execute("SELECT agent, role FROM computer_agents WHERE computer = ? ORDER BY agent", (row["name"],))
    return Computer(row["name"], dict(agents.fetchall()), row["added_at"], row["seen_at"], row["revoked_at"])


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
