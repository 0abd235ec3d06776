"""Which agent a host's session belongs to. Hooks and capture both ask here, so the one that serves it captures it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hilo import clock
from hilo.capture.workspaces import Place
from hilo.home.database import Database, transaction


@dataclass(frozen=True)
class Connected:
    agent: str
    harness: str
    project: Path | None
    ended_at: datetime | None = None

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
    """The narrowest first; of equals, the one that ended first."""
    rows = db.execute(
        "SELECT agent, harness, project, ended_at FROM connected WHERE ended_at IS NULL OR ?"
        " ORDER BY length(project) DESC, ended_at NULLS LAST, id",
        (ended_too,),
    )
    return [
        Connected(agent, harness, Path(project) if project else None, datetime.fromisoformat(ended) if ended else None)
        for agent, harness, project, ended in rows
    ]


def connect(db: Database, agent: str, harness: str, project: Path | None) -> None:
    """It takes over from whichever agent had that place."""
    with transaction(db):
        if Connected(agent, harness, project) not in connected(db):
            disconnect(db, harness, project)
            db.execute(
                "INSERT INTO connected (agent, harness, project) VALUES (?, ?, ?)",
                (agent, harness, project and str(project)),
            )


def disconnect(db: Database, harness: str, project: Path | None) -> None:
    db.execute(
        "UPDATE connected SET ended_at = ? WHERE harness = ? AND project IS ? AND ended_at IS NULL",
        (clock.stamp(), harness, project and str(project)),
    )


def gives_way(every: list[Connected], agent: str, harness: str, place: Place | None, at: datetime) -> bool:
    """Whether another agent's connection outranks this one's. An agent that was never connected keeps its sources."""
    ours = [it for it in every if it.harness == harness and it.covers(place)]
    in_charge = next((it.agent for it in ours if it.ended_at is None or at <= it.ended_at), agent)
    return in_charge != agent and any(it.agent == agent for it in ours)


def chat_sessions(db: Database) -> dict[str, ChatSession]:
    """By the host's id, oldest first."""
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
    """Its past sessions stay nobody's: under a name that no agent can have."""
    db.execute(
        "UPDATE connected SET agent = '', ended_at = coalesce(ended_at, ?) WHERE agent = ?", (clock.stamp(), agent)
    )
    db.execute("UPDATE chat_sessions SET agent = '' WHERE agent = ?", (agent,))
