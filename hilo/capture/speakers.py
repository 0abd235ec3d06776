"""Who said a message, by name."""

from hilo import clock
from hilo.capture import audience
from hilo.capture.messages import Message
from hilo.home.database import Database
from hilo.home.shares import Shares
from hilo.memory.agent import Agent

ROLES = {"user": "Owner", "assistant": "Agent", "tool": "Step"}


def speaker_of(db: Database, agent: Agent, shares: Shares, message: Message) -> str | None:
    """The person's name. None for the agent's messages, and where nothing names a person, which means the owner."""
    if message.role != "user":
        return None
    stated = audience.stated(db, agent.name, message.conversation, clock.stamp(message.at))
    _, user = audience.named_for(agent, shares, message.harness, (message.workspace, message.user), stated)
    if user:
        return known.name if (known := audience.user_for(shares, user)) else user
    if message.user:  # a display name, which anyone can choose
        return f"{message.user} (unconfirmed)"
    return "someone unnamed" if user == audience.NOBODY else None
