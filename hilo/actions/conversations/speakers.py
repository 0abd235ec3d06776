"""Who said each of some messages."""

from collections.abc import Iterable

from hilo.capture import messages
from hilo.capture.evidence import ROLES, speaker_of
from hilo.home import database
from hilo.home.shares import load_shares
from hilo.memory.agent import Agent


def names(agent: Agent, seqs: Iterable[int]) -> dict[int, str]:
    """The person's name where a host gave one, else Owner, Agent or Step."""
    shares = load_shares(agent.home)
    with database.connect(agent.home) as db:
        said = [messages.get(db, seq) for seq in seqs]
        return {it.seq: speaker_of(db, agent, shares, it) or ROLES[it.role] for it in said}
