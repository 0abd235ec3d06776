"""The menu for one prompt."""

from contextlib import closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database, transaction
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.recall import menu, strength, turns
from hilo.recall.menu import Menu

if TYPE_CHECKING:
    from collections.abc import Callable

    from hilo.actions.notes.search import WarmSearchers
    from hilo.formation.judgement import Judgement
    from hilo.search.searcher import Searcher

_CANDIDATES = 20


def recall(view: View, prompt: str, session: str | None = None, record: bool = True) -> Menu:
    """With a session, what it was shown lately is left out, and `record` counts this as one of its turns."""
    with database.connect(view.home) as db, closing(searcher_for_prompts(view)) as searcher:
        chosen = menu_for(db, view, lambda: searcher, prompt, session, _by_rules(view, prompt))
        if session and record:
            record_menu(db, view, session, chosen)
    return chosen


def may_embed_prompts(agent: Agent) -> bool:
    return agent.settings.embedder == "local" or agent.settings.recall_remote


def searcher_for_prompts(view: View, by_meaning: bool = True) -> "Searcher":
    from hilo.index.embedders import embedder_for
    from hilo.search.searcher import Searcher

    embedder = embedder_for(view.home, view.agent.settings) if by_meaning and may_embed_prompts(view.agent) else None
    return Searcher(view.tree, embedder, zone=view.agent.settings.zone)


def warm_searcher(view: View, warm: "WarmSearchers") -> "Searcher":
    if not may_embed_prompts(agent := view.agent):
        view = replace(view, agent=replace(agent, settings=agent.settings.model_copy(update={"semantic": False})))
    return warm.searcher(view)


def menu_for(
    db: Database,
    view: View,
    searcher: "Callable[[], Searcher]",
    prompt: str,
    session: str | None,
    judgement: "Judgement | None" = None,
) -> Menu:
    if not judgement:
        return _searched(db, view, searcher, prompt, session)
    found = _searched(db, view, searcher, prompt, session) if judgement.may_need_recall else None
    decision = judgement.in_time()
    return replace(
        found if found and decision.recall else Menu("", [], "The prompt needs no recall."), decision=decision
    )


def _searched(db: Database, view: View, searcher: "Callable[[], Searcher]", prompt: str, session: str | None) -> Menu:
    settings = view.agent.settings
    if silence := menu.reason_for_silence(prompt, settings):
        return Menu("", [], silence)
    query = menu.query_of(prompt.strip())
    revisions.recover(view.home, db, view.tree_ids)
    result = searcher().search(
        query, "all", max(_CANDIDATES, settings.recall_entries), strength.boosts(db, *view.tree_ids), view.shared
    )
    seen = turns.turns_since_shown(db, view.agent.name, session) if session else {}
    text, entries = menu.render(menu.choose(query, result.hits, settings, seen), settings.recall_chars)
    withheld = settings.semantic and not may_embed_prompts(view.agent)
    notice = (
        "Keywords only: prompts go to a remote embedder only with recall_remote=true." if withheld else result.notice
    )
    return Menu(text, entries, notice, result.mode)


def _by_rules(view: View, prompt: str) -> "Judgement | None":
    if not view.agent.settings.formation:
        return None
    from hilo.formation.judgement import Judgement

    return Judgement(view, prompt, ask_model=False)


def record_menu(db: Database, view: View, session: str, shown: Menu) -> None:
    entries = [entry for entry in shown.entries if entry.shown]
    with transaction(db):
        turns.record_turn(db, view.agent.name, session, (entry.digest for entry in entries))
        for scope, tree in view.trees.items():
            strength.record_shown(db, tree.id, (entry.hit.path for entry in entries if entry.hit.tree == scope))


def record_read(view: View, path: str) -> None:
    """An agent opened this note. The count is not worth making it wait for a busy database."""
    with suppress(HiloError), database.connect(view.home, wait=1) as db:
        strength.record_read(db, view.tree.id, path)
