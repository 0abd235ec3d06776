"""`hilo recall`, and the searchers that a prompt may be given to."""

from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from hilo.home import database
from hilo.memory.view import View
from hilo.recall.menu import Menu
from hilo.recall.prompt import may_embed_prompts, recall

if TYPE_CHECKING:
    from hilo.actions.notes.search import WarmSearchers
    from hilo.search.searcher import Searcher


def menu_for(view: View, prompt: str, session: str | None = None, record: bool = True) -> Menu:
    """With a session, what it was shown lately is left out, and `record` counts this as one of its turns."""
    view, judgement = replace(view, session=session or ""), None
    if view.agent.settings.formation:
        from hilo.formation.judgement import Judgement

        judgement = Judgement(view, prompt, ask_model=False)
    with database.connect(view.home) as db, closing(searcher_for_prompts(view)) as searcher:
        recalled = recall(db, view, prompt, lambda _: searcher, judgement, with_profile=False)
        if record:
            recalled.record(db)
    return recalled.menu


def searcher_for_prompts(view: View, by_meaning: bool = True) -> "Searcher":
    from hilo.index.embedders import embedder_for
    from hilo.search.searcher import Searcher

    embedder = embedder_for(view.home, view.agent.settings) if by_meaning and may_embed_prompts(view.agent) else None
    return Searcher(view.tree, embedder, zone=view.agent.settings.zone)


def warm_searcher(view: View, warm: "WarmSearchers") -> "Searcher":
    if not may_embed_prompts(agent := view.agent):
        view = replace(view, agent=replace(agent, settings=replace(agent.settings, semantic=False)))
    return warm.searcher(view)
