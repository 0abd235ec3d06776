"""On the main node: the computers that may join it, their tokens, and what each last sent."""

import hashlib
import secrets
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from hilo import clock
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks, orders
from hilo.home.database import Database, transaction
from hilo.home.layout import AGENT_NAME, Home
from hilo.home.settings import agent_settings

Role = Literal["client", "owner"]
_SEEN_EVERY = timedelta(minutes=1)


class NotAllowedError(HiloError):
    """The token is valid, but does not cover the request."""


@dataclass(frozen=True)
class Computer:
    name: str
    agents: dict[str, Role]
    added_at: str
    seen_at: str | None
    revoked_at: str | None
    conversations: bool = False  # whether its token may read them

    def named(self, role: Role) -> list[str]:
        return [agent for agent, its_role in self.agents.items() if its_role == role]

    def require_client_of(self, agent: str) -> None:
        """Refuse an agent that the token does not cover, without telling whether that agent exists."""
        if self.agents.get(agent) != "client":
            raise NotAllowedError(
                f"This token is not for an agent {agent[:80]!r} here.", "See `hilo computer list` there."
            )


@dataclass(frozen=True)
class StoredStatus:
    """What an agent's owner last sent about it. `text` is JSON, or None if the owner left the agent out."""

    computer: str
    agent: str
    text: str | None
    at: str | None
    added_at: str


def add_computer(home: Home, name: str, agents: Sequence[str], conversations: bool = False) -> tuple[Computer, str]:
    """Add a computer, and return it with its token, of which only a digest is kept.

    The computer is a client of the named agents that exist here, and owns the others. A known name gets a new token
    and the new list of agents, and keeps conversations only if they are given again.
    """
    if not agents:
        raise UsageError("No agent was named.", f"Write `hilo computer add {name} AGENT...`.")
    for given in (name, *agents):
        if not AGENT_NAME.fullmatch(given):
            raise UsageError(f"{given[:80]!r} cannot be a name.", "Use up to 64 letters, digits, dots and dashes.")
    token = f"hilo_{secrets.token_urlsafe(32)}"
    with (
        locks.changing_agents(home),
        database.connect(home) as db,
        transaction(db),
    ):
        here = {it.lower(): it for it in home.agent_names()}
        wanted = {agent.lower(): here.get(agent.lower(), agent) for agent in agents}
        db.execute(
            "INSERT INTO computers (name, digest, added_at, conversations) VALUES (?, ?, ?, ?) ON CONFLICT (name)"
            " DO UPDATE SET digest = excluded.digest, added_at = excluded.added_at, revoked_at = NULL,"
            " conversations = excluded.conversations",
            (name, _digest(token), clock.stamp(), conversations),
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
    """Revoke the token at once. What the computer has sent stays, and the agents that it owns leave the report."""
    with database.connect(home) as db, transaction(db):
        was = _computer(db, _row(db, name))
        db.execute("UPDATE computers SET revoked_at = coalesce(revoked_at, ?) WHERE name = ?", (clock.stamp(), name))
        db.execute("DELETE FROM computer_agents WHERE computer = ?", (was.name,))
        orders.forget_computer(db, was.name)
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


def last_segments(db: Database, computer: str) -> dict[str, int]:
    """The number of the last segment received, for each agent that the computer is a client of."""
    rows = db.execute("SELECT agent, segment FROM computer_agents WHERE computer = ? AND role = 'client'", (computer,))
    return dict(rows.fetchall())


def last_segment_times(db: Database, agent: str) -> list[str | None]:
    """When each of the agent's clients last sent a segment."""
    rows = db.execute("SELECT status_at FROM computer_agents WHERE agent = ? AND role = 'client'", (agent,))
    return [at for (at,) in rows]


def note_segment(db: Database, computer: str, agent: str, number: int) -> None:
    row = (number, clock.stamp(), computer, agent)
    db.execute("UPDATE computer_agents SET segment = ?, status_at = ? WHERE computer = ? AND agent = ?", row)


def note_statuses(db: Database, computer: Computer, statuses: Mapping[str, str], problems: str) -> None:
    """Store a computer's JSON: the status of each agent that it owns, and its own problems."""
    db.executemany(
        "UPDATE computer_agents SET status = ?, status_at = ? WHERE computer = ? AND agent = ?",
        [(statuses.get(agent), clock.stamp(), computer.name, agent) for agent in computer.named("owner")],
    )
    db.execute("UPDATE computers SET problems = ? WHERE name = ?", (problems, computer.name))


def stored_statuses(db: Database, agent: str | None) -> list[StoredStatus]:
    rows = db.execute(
        "SELECT name, agent, status, status_at, added_at FROM computer_agents JOIN computers ON name = computer"
        " WHERE role = 'owner' AND agent = coalesce(?, agent) ORDER BY agent",
        (agent,),
    )
    return [StoredStatus(*row) for row in rows]


def stored_problems(db: Database, seen_since: str) -> dict[str, str]:
    rows = db.execute(
        "SELECT name, problems FROM computers WHERE problems <> '[]' AND revoked_at IS NULL AND seen_at >= ?",
        (seen_since,),
    )
    return dict(rows.fetchall())


def copy_tokens(old: Database, db: Database, agents_here: Collection[str]) -> set[str]:
    """Give a restored database the tokens of the one that it replaces. Returns the computers' names."""
    try:
        # The replaced database may be from before tokens could read conversations.
        is_new = old.execute("SELECT 1 FROM pragma_table_info('computers') WHERE name = 'conversations'").fetchone()
        columns = f"name, digest, added_at, revoked_at, {'conversations' if is_new else 0}"
        tokens = old.execute(f"SELECT {columns} FROM computers").fetchall()
        roles = old.execute("SELECT computer, agent, role FROM computer_agents").fetchall()
    except sqlite3.Error:
        return set()
    with transaction(db):
        # Segments stay as the backup has them, which tells each client what to send again.
        segments = {row[:2]: row[2] for row in db.execute("SELECT computer, agent, segment FROM computer_agents")}
        db.executemany("DELETE FROM computers WHERE name = ?", [row[:1] for row in tokens])
        db.executemany(
            "INSERT INTO computers (name, digest, added_at, revoked_at, conversations) VALUES (?, ?, ?, ?, ?)", tokens
        )
        db.executemany(
            "INSERT OR REPLACE INTO computer_agents (computer, agent, role, segment) VALUES (?, ?, ?, ?)",
            [(*row, segments.get(row[:2], 0)) for row in roles if (row[1] in agents_here) == (row[2] == "client")],
        )
    return {row[0] for row in tokens}


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM computer_agents WHERE agent = ?", (agent,))
    orders.forget_agent(db, agent)


def _row(db: Database, name: str) -> sqlite3.Row:
    row: sqlite3.Row | None = db.execute("SELECT * FROM computers WHERE name = ?", (name,)).fetchone()
    if not row:
        raise HiloError(f"There is no computer named {name[:80]!r}.", "See `hilo computer list`.")
    return row


def _computer(db: Database, row: sqlite3.Row) -> Computer:
    agents = db.execute("SELECT agent, role FROM computer_agents WHERE computer = ? ORDER BY agent", (row["name"],))
    times = row["added_at"], row["seen_at"], row["revoked_at"]
    return Computer(row["name"], dict(agents.fetchall()), *times, conversations=bool(row["conversations"]))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
