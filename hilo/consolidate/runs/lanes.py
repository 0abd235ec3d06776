"""Sorting messages by the shared trees that they reach. Only messages with the same reach may share a batch."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from sqlite3 import Row
from typing import NamedTuple

from hilo.capture import audience
from hilo.capture.messages import Message
from hilo.home.database import Database
from hilo.home.shares import load_shares
from hilo.memory.agent import Agent
from hilo.memory.view import View


class Reach(NamedTuple):
    """The id of a workspace's tree, and the speaker (`View.person`)."""

    workspace: str | None = None
    user: str | None = None


def by_reach(db: Database, agent: Agent, messages: Iterable[Row]) -> dict[Reach, list[int]]:
    """The `seq` of each message, grouped by reach. The messages must come in time order."""
    shares = load_shares(agent.home)
    if shares.problems:
        # A workspace file that does not load may be this agent's, so stop before facts are filed wrongly.
        raise shares.problems[0]
    if not (shares.users or shares.of_agent(agent.name)):
        return {Reach(): [row["seq"] for row in messages]}

    @cache
    def reach(workspace: str | None, user: str | None) -> Reach:
        seeing = audience.seen_from(agent, workspace, user, shares)
        return Reach(seeing.workspace_id, seeing.person)

    def reach_of(said: Row) -> Reach:
        stated = audience.stated(db, agent.name, said["conversation"], said["at"])
        return reach(*audience.named_for(agent, shares, said["harness"], (said["workspace"], said["user"]), stated))

    lanes, latest = defaultdict[Reach, list[int]](list), dict[str, Reach]()
    for row in messages:
        if row["role"] == "user" or row["user"]:
            latest[row["conversation"]] = reach_of(row)
        elif row["conversation"] not in latest:
            latest[row["conversation"]] = reach_of(_answered(db, agent.name, row) or row)
        lanes[latest[row["conversation"]]].append(row["seq"])
    return lanes


def from_strangers(agent: Agent, messages: Iterable[Row]) -> set[int]:
    """The prompts that came through a chat channel of Claude Code from someone whom the settings do not name."""
    relayed = [row for row in messages if row["harness"] == "claude-code" and row["user"]]
    shares = load_shares(agent.home) if relayed else None
    return {
        row["seq"]
        for row in relayed
        if shares and row["user"] != agent.settings.user and not audience.user_for(shares, row["user"])
    }


def waiting_in(db: Database, view: View, conversation: str) -> list[Message]:
    """A conversation's uncovered messages, oldest first. If the view has a speaker, only those filed as theirs."""
    rows = db.execute(
        "SELECT * FROM messages WHERE agent = ? AND conversation = ? AND state IN ('pending', 'frozen')"
        " ORDER BY at, seq",
        (view.agent.name, conversation),
    ).fetchall()
    if view.person:
        lanes = by_reach(db, view.agent, rows)
        theirs = {seq for reach, seqs in lanes.items() if reach.user == view.person for seq in seqs}
        rows = [row for row in rows if row["seq"] in theirs]
    return list(map(Message.from_row, rows))


def _answered(db: Database, agent: str, reply: Row) -> Row | None:
    """The user's message that a reply answers. The reply is filed in the same trees."""
    row: Row | None = db.execute(
        "SELECT * FROM messages WHERE agent = ? AND conversation = ? AND (at, seq) < (?, ?) AND role = 'user'"
        " ORDER BY at DESC, seq DESC LIMIT 1",
        (agent, reply["conversation"], reply["at"], reply["seq"]),
    ).fetchone()
    return row
