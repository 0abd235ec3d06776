"""What a search asks for, in plain values that can be sent to the daemon."""

from dataclasses import dataclass, replace

from hilo.capture.projects import chosen_or_general
from hilo.conversations.window import Window
from hilo.errors import UsageError
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from hilo.search.budget import DEFAULT_LIMIT
from hilo.search.focus import Focus, focus_of

SCOPES = ("all", "knowledge", "history", "conversations")


@dataclass(frozen=True)
class SearchRequest:
    query: str
    scope: str = "all"
    limit: int | None = DEFAULT_LIMIT
    # A name, a folder or "general". Nothing else is searched.
    project: str | None = None
    since: str | None = None
    until: str | None = None
    # General notes are searched beside the project's, since they hold there too.
    with_general: bool = False
    notes_only: bool = False

    def __post_init__(self) -> None:
        if self.scope not in SCOPES:
            raise UsageError(f"There is no scope {self.scope[:40]!r}.", "Use all, knowledge, history or conversations.")

    def window(self, view: View) -> Window:
        return Window.parse(self.since, self.until, view.agent.settings.zone)

    def focus(self, view: View, projects: Projects) -> tuple[Focus, str]:
        """What to search and favour among the notes, and the words to look for."""
        chosen = [chosen_or_general(view, self.project)] if self.project else None
        if chosen and self.with_general:
            chosen.append(None)
        (focus, words), window = focus_of(self.query, projects, view.project), self.window(view)
        return replace(focus, only=chosen, since=window.first_day, until=window.last_day), words
