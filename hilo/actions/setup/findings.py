"""What a set-up has found, and a search that shows it."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hilo.actions.conversations.browse import list_conversations
from hilo.actions.notes.search import search
from hilo.actions.projects.listing import Listed, list_projects
from hilo.conversations.audience import why_none
from hilo.conversations.timeline import Summary
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.text.terms import is_function_word

_CONVERSATIONS_TRIED = 8
_QUERY_WORDS = 4
# Only these, so that no shell finds anything to expand between the quotes.
_WORD = re.compile(r"[^\W\d_]\w{2,23}")


@dataclass(frozen=True)
class Findings:
    conversations: int
    messages: int
    first_at: str | None
    projects: list[Listed]
    # A command that has just found a conversation.
    search: str | None


def findings(home: Home, agents: Sequence[Agent]) -> Findings:
    with database.connect(home) as db:
        totals = db.execute(
            "SELECT count(DISTINCT conversation), count(*), min(at) FROM messages"
            " WHERE role <> 'tool' AND pruned IS NULL"
        ).fetchone()
    projects = [it for it in list_projects(home).projects if it.conversations and not it.excluded]
    searches = (it for agent in agents if not agent.settings.on_main_node for it in _searches(agent))
    return Findings(totals[0], totals[1], totals[2], projects, next(searches, None))


def _searches(agent: Agent) -> Iterator[str]:
    """Searches for the subjects of recent conversations, each tried. A long conversation has the most to show."""
    if why_none(view := View(agent)) or not agent.settings.conversation_search:
        return
    whose = f" -a {agent.name}" if len(agent.home.agent_names()) > 1 else ""
    where = f" --home {shlex.quote(str(agent.home.root))}" if agent.home != Home.locate() else ""
    recent = list_conversations(view, _CONVERSATIONS_TRIED).conversations
    for conversation in sorted(recent, key=lambda it: -it.messages):
        # Conversations alone: a search of the notes could send these words to a remote embedder.
        hits = search(view, query, "conversations").conversations if (query := _query_for(conversation)) else []
        if any(it.conversation == conversation.conversation for it in hits):
            yield f'hilo search "{query}"{whose}{where}'


def _query_for(conversation: Summary) -> str:
    words = dict.fromkeys(_WORD.findall(conversation.subject.lower()))
    return " ".join([it for it in words if not is_function_word(it)][:_QUERY_WORDS])
