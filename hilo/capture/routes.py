"""Which agent a host's session belongs to. Hooks and capture both ask here, so they always agree."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hilo import clock
from hilo.capture.places import Place, locate
from hilo.home.database import Database, transaction

_THERE = "harness = ? AND project IS ? AND ended_at IS NULL"


@dataclass(frozen=True)
class Connected:
    agent: str
    harness: str
    project: Path | None
    ended_at: datetime | None = None
    moved_to: Path | None = None
    source: int | None = None
    settings_file: Path | None = None

    def covers(self, place: Place | None) -> bool:
        return self.project is None or (place is not None and place.is_within(self.project))


@dataclass(frozen=True)
class ChatSession:
    session: str
    agent: str
    conversation: str
    folder: str
    generation: int


def connected(db: Database, *, ended_too: bool = False) -> list[Connected]:
    """The connected hosts, narrowest project first. For one project, they come in the order in which they ended."""
    rows = db.execute(
        "SELECT agent, harness, project, ended_at, moved_to, source, settings_file FROM connected"
        " WHERE ended_at IS NULL OR ? ORDER BY length(project) DESC, ended_at NULLS LAST, id",
        (ended_too,),
    )
    return [
        Connected(agent, harness, _path(project), _moment(ended), _path(moved_to), source, _path(settings_file))
        for agent, harness, project, ended, moved_to, source, settings_file in rows
    ]


def agent_for(db: Database, harness: str, folder: str, session: str) -> str | None:
    """The agent that serves a session that starts in this folder."""
    if chat := chat_session(db, session):
        return chat.agent or None
    place = locate(folder) if folder else None
    return next((it.agent for it in connected(db) if it.harness == harness and it.covers(place)), None)


def connect(db: Database, new: Connected) -> None:
    """Connect an agent to a host and project, in place of any other agent that was connected there."""
    row = (_stored(new.moved_to), _stored(new.settings_file), new.agent, new.harness, _stored(new.project))
    with transaction(db):
        update = f"UPDATE connected SET moved_to = ?, settings_file = ? WHERE agent = ? AND {_THERE}"
        if not db.execute(update, row).rowcount:
            disconnect(db, new.harness, new.project)
            db.execute(
                "INSERT INTO connected (moved_to, settings_file, agent, harness, project) VALUES (?, ?, ?, ?, ?)", row
            )


def own_source(db: Database, harness: str, project: Path | None, source: int | None) -> None:
    db.execute(f"UPDATE connected SET source = ? WHERE {_THERE}", (source, harness, _stored(project)))


def disconnect(db: Database, harness: str, project: Path | None) -> None:
    db.execute(f"UPDATE connected SET ended_at = ? WHERE {_THERE}", (clock.stamp(), harness, _stored(project)))


def gives_way(every: list[Connected], agent: str, harness: str, place: Place | None, at: datetime) -> bool:
    """Whether another agent was in charge there at that time. An agent never connected there does not give way."""
    ours = [it for it in every if it.harness == harness and it.covers(place)]
    in_charge = next((it.agent for it in ours if it.ended_at is None or at <= it.ended_at), agent)
    return in_charge != agent and any(it.agent == agent for it in ours)


def chat_sessions(db: Database) -> dict[str, ChatSession]:
    """The sessions of `hilo chat` by the host's id, oldest first."""
    rows = db.execute("SELECT session, agent, conversation, folder, generation FROM chat_sessions ORDER BY seq")
    return {row["session"]: ChatSession(*row) for row in rows}


def chat_session(db: Database, session: str) -> ChatSession | None:
    row = db.execute(
        "SELECT session, agent, conversation, folder, generation FROM chat_sessions WHERE session = ?", (session,)
    ).fetchone()
    return ChatSession(*row) if row else None


def add_chat_session(db: Database, new: ChatSession) -> None:
    db.execute(
        "INSERT INTO chat_sessions VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        (new.session, new.agent, new.conversation, new.folder, new.generation),
    )


def forget_agent(db: Database, agent: str) -> None:
    """Give the agent's past sessions an empty name, so that no other agent captures them."""
    db.execute(
        "UPDATE connected SET agent = '', ended_at = coalesce(ended_at, ?) WHERE agent = ?", (clock.stamp(), agent)
    )
    db.execute("UPDATE chat_sessions SET agent = '' WHERE agent = ?", (agent,))


def _stored(path: Path | None) -> str | None:
    return str(path) if path else None


def _moment(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored) if stored else None


def _path(stored: str | None) -> Path | None:
    return Path(stored) if stored else None
