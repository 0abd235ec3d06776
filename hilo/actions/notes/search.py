"""Searching an agent's notes and conversations: through the daemon's warm model if it runs, else here."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any

from hilo.actions.notes.citations import citation
from hilo.actions.notes.said_by import Speakers
from hilo.actions.notes.search_answer import SearchAnswer
from hilo.actions.notes.search_request import SearchRequest
from hilo.conversations import audience
from hilo.conversations.results import Excerpts
from hilo.errors import HiloError
from hilo.home import daemon_link
from hilo.memory.agent import Agent
from hilo.memory.projects.catalog import Project
from hilo.memory.view import View
from hilo.recall import strength
from hilo.search import stamps
from hilo.search.budget import DEFAULT_LIMIT
from hilo.search.focus import Focus
from hilo.search.results import SearchResult

if TYPE_CHECKING:
    from hilo.actions.client.remote import Remote
    from hilo.search.searcher import Searcher

# Long enough for the daemon to load its model or give up on a remote embedder.
_DAEMON_WAIT = 5
_NOT_PLAIN = ("agent", "shared", "chosen_tree", "project", "notes_folders")


class WarmSearchers:
    """For long-lived processes: one searcher per agent, replaced when the settings that it depends on change."""

    def __init__(self) -> None:
        self._searchers: dict[tuple[str, str, bool], tuple[object, Searcher]] = {}
        self._lock = threading.Lock()

    def search(self, view: View, request: SearchRequest) -> SearchAnswer:
        return _search_with(self.searcher(view), view, request)

    def searcher(self, view: View) -> "Searcher":
        # The inode tells an agent from an earlier one of the same name.
        basis = (view.tree, view.agent.settings, view.tree.root.stat().st_ino)
        key = (view.agent.name, view.tree.id, view.agent.settings.semantic)
        with self._lock:
            held_basis, searcher = self._searchers.get(key, (None, None))
            if searcher is None or held_basis != basis:
                if searcher:
                    searcher.close()
                searcher = _searcher(view, watch=True)
                self._searchers[key] = (basis, searcher)
            return searcher

    def close(self) -> None:
        with self._lock:
            while self._searchers:
                self._searchers.popitem()[1][1].close()


def search(
    view: View,
    query: str,
    scope: str = "all",
    limit: int | None = DEFAULT_LIMIT,
    warm: WarmSearchers | None = None,
    *,
    project: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> SearchAnswer:
    """Search all of the view's trees and the conversations that it may read, in every project unless one is named."""
    return answer_to(view, SearchRequest(query, scope, limit, project, since, until), warm)


def answer_to(view: View, request: SearchRequest, warm: WarmSearchers | None = None) -> SearchAnswer:
    asker = {it.name: getattr(view, it.name) for it in fields(view) if it.name not in _NOT_PLAIN}
    asker["notes_folders"] = [it.name for it in view.notes_folders]
    sent = {"trees": view.tree_ids, "project": view.project and asdict(view.project), "asker": asker}
    if answer := daemon_link.ask(view.home, "find", _DAEMON_WAIT, agent=view.agent.name, asked=asdict(request), **sent):
        return SearchAnswer.from_json(answer)
    if warm:
        return warm.search(view, request)
    with closing(_searcher(view, watch=False)) as searcher:
        return _search_with(searcher, view, request)


def sent_view(agent: Agent, trees: Sequence[str], project: Mapping[str, Any] | None, asker: Mapping[str, Any]) -> View:
    """The view that `answer_to` sent to the daemon, less any tree that the agent has lost since."""
    view = View(agent) if trees == [agent.tree.id] else View(agent).seeing(trees)
    asker = {**asker, "user_is_unknown": asker["user_is_unknown"] or view.user_is_unknown}
    names = asker.get("notes_folders")  # a process of an earlier release names none
    asker["notes_folders"] = tuple(it for it in agent.notes_folders() if it.name in names) if names else ()
    return replace(view, project=Project(**project) if project else None, **asker)


def search_main_node(remote: "Remote", request: SearchRequest, tree: str | None) -> SearchAnswer:
    # An older main node refuses a null, and passes over keys that it does not know.
    asked = {key: value for key, value in asdict(request).items() if value not in (None, "") and value is not False}
    answer = remote.ask("search", {"query": ""} | remote.fit_arguments(asked) | {"tree": tree})
    if "conversations" not in answer and (request.project or request.since or request.until):
        raise HiloError("The main node's Hilo cannot narrow a search to a project or a time.", "Update it.")
    return SearchAnswer.from_json(answer)


def _search_with(searcher: "Searcher", view: View, request: SearchRequest) -> SearchAnswer:
    from hilo.search.searcher import TRY_UNQUOTED, check_request

    check_request(request.query, request.limit)
    with stamps.reading(view) as stamper:
        focus, words = request.focus(view, stamper.projects)
        focus = replace(focus, tree="folder") if view.only_notes_folders else focus
        notes, beside = SearchResult("keyword", None, []), (*view.shared, *view.notes_folders)
        if request.scope != "conversations":
            boosts = stamper.ask(lambda db: strength.boosts(db, *view.tree_ids), dict[str, float]())
            notes = searcher.search(words, request.scope, request.limit, boosts, beside, focus)
        notes = replace(notes, hits=list(map(Speakers(view, stamper).named, stamper.stamped(notes.hits))))
        has_messages = stamper.ask(lambda db: audience.has_messages(db, view.agent), None)
    said, notes_only = Excerpts(), request.notes_only or view.only_notes_folders
    if request.scope == "conversations":
        said = _in_conversations(view, request, words, focus, notes)
    elif request.scope == "all" and not notes_only and view.agent.settings.conversation_search:
        said = _beside_notes(view, request, words, focus, notes, has_messages)
    if said.hits and notes.notice:  # a conversation has the phrase, so there is no need to try again
        notes = replace(notes, notice=notes.notice.replace(f" {TRY_UNQUOTED}", ""))
    mode = said.mode if request.scope == "conversations" else notes.mode
    return SearchAnswer(mode, " ".join(filter(None, (notes.notice, said.notice))) or None, notes.hits, said.hits)


def _beside_notes(
    view: View, request: SearchRequest, words: str, focus: Focus, notes: SearchResult, has_messages: bool | None
) -> Excerpts:
    """The notes need no database to be searched, so trouble with it costs only the conversations."""
    if has_messages is None:
        return Excerpts([], "Conversations were not searched, since the database is busy or cannot be read.")
    try:
        return _in_conversations(view, request, words, focus, notes) if has_messages else Excerpts()
    except HiloError as error:
        return Excerpts([], f"Conversations were not searched. {error}")


def _in_conversations(view: View, request: SearchRequest, words: str, focus: Focus, notes: SearchResult) -> Excerpts:
    from hilo.conversations import searcher
    from hilo.conversations.ranking.relevance import Notes

    if not view.agent.settings.conversation_search:
        return Excerpts([], "Conversations are not searched, since the agent's setting conversation_search is false.")
    if request.scope == "conversations" and (reason := audience.why_none(view)):
        return Excerpts([], str(reason))
    project, window = next((it.id if it else 0 for it in focus.only or ()), None), request.window(view)
    return searcher.search(
        view,
        words,
        project=project,
        since=window.since,
        until=window.until,
        limit=request.limit,
        favoured=focus.factors,
        beside=Notes([(citation(hit), hit) for hit in notes.hits], notes.notice),
    )


def _searcher(view: View, watch: bool) -> "Searcher":
    from hilo.index.embedders import embedder_for
    from hilo.search.searcher import Searcher

    return Searcher(view.tree, embedder_for(view.home, view.agent.settings), watch=watch, zone=view.agent.settings.zone)
