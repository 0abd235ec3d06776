"""The owner's search of every tree that an agent may use. A session sees one workspace and one user at most."""

from dataclasses import dataclass, replace
from itertools import zip_longest

from hilo.actions.notes.search import WarmSearchers, answer_to
from hilo.actions.notes.search_request import SearchRequest
from hilo.conversations.results import ConversationHit
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.search.results import Hit


@dataclass(frozen=True)
class Found:
    hits: list[tuple[str, Hit]]  # each with its tree's id; a notes folder's has the agent's
    conversations: list[ConversationHit]
    notices: list[str]


def owners_view(agent: Agent) -> View:
    """A view that may read all of the agent's conversations."""
    return View(agent, tuple(agent.enrolments()))


def search_everywhere(agent: Agent, request: SearchRequest, warm: WarmSearchers | None = None) -> Found:
    ranked, said, notices = dict[tuple[str, str, int, str], tuple[int, Hit]](), [], []
    for view in _views(agent) if request.scope != "conversations" else ():
        answer = answer_to(view.with_folders(), replace(request, notes_only=True), warm)
        notices.append(answer.notice)
        # Scores of two searches cannot be compared. Ranks can, since the agent's own notes take part in each.
        for rank, hit in enumerate(answer.hits):
            tree = view.trees.get(hit.tree, agent.tree)
            ranked.setdefault((tree.id, hit.label, hit.start_line, hit.text), (rank, hit))
    if request.scope == "conversations" or (request.scope == "all" and agent.settings.conversation_search):
        answer = answer_to(owners_view(agent), replace(request, scope="conversations"), warm)
        said, notices = answer.conversations, [*notices, answer.notice]
    best = sorted(ranked.items(), key=lambda it: it[1][0])[: request.limit]
    return Found([(key[0], hit) for key, (_, hit) in best], said, list(dict.fromkeys(filter(None, notices))))


def _views(agent: Agent) -> list[View]:
    """As few views as cover the trees, each of which a session could have."""
    shared = agent.enrolments()
    pairs = zip_longest(*([it for it in shared if it.scope == scope] for scope in ("workspace", "user")))
    return [View(agent, tuple(filter(None, pair))) for pair in pairs] or [View(agent)]
