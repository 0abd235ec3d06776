"""What a session is given with one prompt. The hook, `hilo recall`, HTTP and Python all ask here."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from hilo.errors import HiloError
from hilo.home.database import Database, transaction
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.mentions import mentioned
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.recall import agreements, context, menu, project_sections, strength, turns
from hilo.recall.frames import length
from hilo.recall.menu import Menu
from hilo.recall.sections import SMALLEST_LIMIT
from hilo.recall.surroundings import Surroundings
from hilo.review.checkouts import gone_files
from hilo.search.focus import Focus
from hilo.text.private import without_private

if TYPE_CHECKING:
    from hilo.formation.judgement import Judgement
    from hilo.search.searcher import Searcher

_CANDIDATES = 20

# Called only for a prompt that is searched, since making a searcher may load a model.
SearcherFor = Callable[[View], "Searcher"]


@dataclass(frozen=True)
class Recalled:
    view: View
    menu: Menu
    # The standing agreements that the session lacks.
    news: agreements.News | None = None
    # The whole context, for a host that takes it with a session's first prompt.
    opening: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, (self.opening, self.news.text if self.news else "", self.menu.text)))

    def record(self, db: Database) -> None:
        """Count the text as shown. Call this only once the session is known to have it."""
        view = self.view
        if not view.session or view.is_excluded:
            return
        if self.news:
            agreements.record_news(db, view.agent.name, view.session, self.news)
        if view.agent.settings.recall:
            record_menu(db, view, self.menu)
        if self.opening:
            with suppress(HiloError):  # without this record, the next prompt only brings the profile once more
                agreements.record_start(db, view, view.session, "profile", self.opening)


def recall(
    db: Database,
    view: View,
    prompt: str,
    searcher_for: SearcherFor,
    judgement: "Judgement | None" = None,
    *,
    start: context.Start | None = None,
    with_profile: bool = True,
    in_hook: bool = False,
) -> Recalled:
    """The prompt's menu, with what the view's session lacks of the profile, or with the context of `start`.

    A hook's whole output must fit one cap, and an unreadable profile must not cost it the menu. Nothing is stored.
    """
    if view.is_excluded:
        return Recalled(view, Menu("", [], "This project is excluded, so it is given no memory."))
    around = Surroundings(view, Projects.load(db))
    shown = _menu(db, around, without_private(prompt), searcher_for, judgement)
    room = context.PART_LENGTH - (length(shown.text) + 1 if in_hook else 0)
    if start:
        return Recalled(view, shown, opening=context.context(start, total=max(room, SMALLEST_LIMIT)).text)
    if view.session and with_profile:
        with suppress(*([HiloError] if in_hook else [])):
            return Recalled(view, shown, agreements.news(db, around, view.session, room))
    return Recalled(view, shown)


def may_embed_prompts(agent: Agent) -> bool:
    return agent.settings.embedder == "local" or agent.settings.recall_remote


def record_menu(db: Database, view: View, shown: Menu) -> None:
    entries = [entry for entry in shown.entries if entry.shown]
    with transaction(db):
        turns.record_turn(db, view.agent.name, view.session, (entry.digest for entry in entries))
        for scope, tree in view.trees.items():
            strength.record_shown(db, tree.id, (entry.hit.path for entry in entries if entry.hit.tree == scope))


def _menu(
    db: Database, around: Surroundings, prompt: str, searcher_for: SearcherFor, judgement: "Judgement | None"
) -> Menu:
    if not judgement:
        return _searched(db, around, prompt, searcher_for)
    # The search runs while a decision model thinks.
    found = _searched(db, around, prompt, searcher_for) if judgement.may_need_recall else None
    decision = judgement.in_time()
    chosen = found if found and decision.recall else Menu("", [], "The prompt needs no recall.")
    return replace(chosen, decision=decision)


def _searched(db: Database, around: Surroundings, prompt: str, searcher_for: SearcherFor) -> Menu:
    view, settings = around.view, around.view.agent.settings
    if silence := menu.reason_for_silence(prompt, settings):
        return Menu("", [], silence)
    query = menu.query_of(prompt.strip())
    revisions.recover(view.home, db, view.tree_ids)
    result = searcher_for(view).search(
        query,
        "all",
        max(_CANDIDATES, settings.recall_entries),
        strength.boosts(db, *view.tree_ids),
        (*view.shared, *_offered_folders(around)),
        _focus(around, query),
    )
    seen = turns.turns_since_shown(db, view.agent.name, view.session) if view.session else {}
    # Only a session is kept up to date with its project's instructions.
    held = project_sections.instruction_notes(around) if view.session else []
    chosen = [_with_gone_files(db, around, it) for it in menu.choose(query, result.hits, settings, seen, held)]
    text, entries = menu.render(chosen, settings.recall_chars, view.project.name if view.project else None)
    withheld = settings.semantic and not may_embed_prompts(view.agent)
    notice = (
        "Keywords only: prompts go to a remote embedder only with recall_remote=true." if withheld else result.notice
    )
    return Menu(text, entries, notice, result.mode)


def _offered_folders(around: Surroundings) -> Iterator[Tree]:
    """Unless the owner says otherwise, only a project's own folder: its sessions could read those files anyway."""
    for folder in around.view.notes_folders:
        project, wish = around.projects.get(folder.project), folder.settings.recall
        if folder.project and not (project and project == around.projects.named(folder.settings.project_name or "")):
            continue  # after a lost database the id is no project's, or another's
        if around.is_here(project) if wish is None else wish:
            yield folder


def _with_gone_files(db: Database, around: Surroundings, entry: menu.Entry) -> menu.Entry:
    # Another computer's session has a checkout of its own, of which this disk says nothing.
    if not (entry.shown and "/" in entry.hit.text) or around.view.is_remote:
        return entry
    project = around.projects.named(entry.hit.project or "")
    return replace(entry, gone=gone_files(db, around.projects, project, entry.hit.text)) if project else entry


def _focus(around: Surroundings, query: str) -> Focus:
    """Inside a project: its notes, the general ones, and those of projects that the prompt names. Outside: all."""
    projects, here = around.projects, around.view.project
    named = [it for it in mentioned(query, projects) if not (it.excluded or around.is_here(it))]
    allowed = [it for it in projects if around.is_here(it) or not (here or it.excluded)]
    return Focus(projects, allowed if here else (), named, only=[None, *allowed, *named])
