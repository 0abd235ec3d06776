"""Sorting messages by the shared trees that they reach. Only messages with the same reach may share a batch."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from sqlite3 import Row
from typing import NamedTuple

from hilo.capture import audience
from hilo.home.database import Database
from hilo.home.shares import load_shares
from hilo.memory.agent import Agent


class Reach(NamedTuple):
    """The ids of two trees."""

    workspace: str | None = None
    user: str | None = None


def by_reach(db: Database, agent: Agent, messages: Iterable[Row]) -> dict[Reach, list[int]]:
    """The messages, which come in time order, by their `seq`."""
    shares = load_shares(agent.home)
    if shares.problems:
        # It may be this agent's, and facts would go to the wrong tree.
        raise shares.problems[0]
    if not shares.of_agent(agent.name):
        return {Reach(): [row["seq"] for row in messages]}

    @cache
    def reach(workspace: str | None, user: str | None) -> Reach:
        return Reach(**{tree.scope: tree.id for tree in audience.seen_from(agent, workspace, user, shares).shared})

    stated, lanes = audience.stated(db, agent.name), defaultdict[Reach, list[int]](list)
    speakers: dict[str, str | None] = {}
    for row in messages:
        conversation = row["conversation"]
        if row["role"] == "user" or row["user"]:
            speakers[conversation] = row["user"]
        elif conversation not in speakers:
            speakers[conversation] = _last_speaker(db, agent.name, row)
        workspace, user = stated.get(conversation, (None, None))
        if (speaker := speakers[conversation]) and row["harness"] == "openclaw":
            # Its senders are display names, read from the message. They can rule a user out, never in.
            user = agent.settings.user if user is None else user
            speaker = user if audience.user_for(shares, speaker) == audience.user_for(shares, user) else audience.NOBODY
        lanes[reach(workspace or row["workspace"], user if speaker is None else speaker)].append(row["seq"])
    return lanes


def _last_speaker(db: Database, agent: str, reply: Row) -> str | None:
    """A reply goes with the person whom it answers."""
    row = db.execute(
        "SELECT user FROM messages WHERE agent = ? AND conversation = ? AND (at, seq) < (?, ?) AND role = 'user'"
        " ORDER BY at DESC, seq DESC LIMIT 1",
        (agent, reply["conversation"], reply["at"], reply["seq"]),
    ).fetchone()
    return row[0] if row else None
