"""Which messages a view may read."""

from hilo.capture.messages import Message
from hilo.home.database import Database
from hilo.home.shares import load_shares
from hilo.memory.view import View

# In these hosts only the owner speaks.
_OWNERS_HOSTS = ("claude-code", "codex", "jsonl")


class Audience:
    """The owner's own conversations, for an agent that shares no tree and keeps no people apart."""

    def __init__(self, db: Database, view: View) -> None:
        shares = load_shares(view.home)
        self._is_owners = not (shares.problems or shares.users or shares.of_agent(view.agent.name))

    def may_read(self, message: Message) -> bool:
        return self._is_owners and message.user is None and message.harness in _OWNERS_HOSTS
