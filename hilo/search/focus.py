"""What a search is narrowed to, and which projects it favours."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.mentions import mentioned, named_in
from hilo.memory.scopes import Scope
from hilo.text.patterns import regex
from hilo.text.terms import content_words

_PREFERRED, _ASKED_ABOUT = 1.15, 1.5
_KIND = r"(?:repo|repos|repository|repositories|projects?|code ?bases?)"
_OTHER_PROJECT = regex(
    rf"\b(?:(?:in|from|for|on) )?(?:(?:the|that|a|my|our|some|any) )?(?:other|another|different|previous) {_KIND}\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Focus:
    # Labels count only if they name one of these. With none, every passage is general.
    projects: Projects = field(default_factory=lambda: Projects({}, {}))
    # Their passages come first among equals.
    preferred: Collection[Project] = ()
    # The query asks about these, so their passages also come before somewhat better ones.
    asked_about: Collection[Project] = ()
    # No other passages are searched. None among them stands for what is general.
    only: Collection[Project | None] | None = None
    # The first and the last day. Either leaves out what has no date.
    since: date | None = None
    until: date | None = None
    # No other kind of tree is searched.
    tree: Scope | None = None

    @property
    def factors(self) -> dict[int, float]:
        """What the scores of a project's passages are multiplied by, under the project's id."""
        return {it.id: _PREFERRED for it in self.preferred} | {it.id: _ASKED_ABOUT for it in self.asked_about}


def focus_of(query: str, projects: Projects, current: Project | None) -> tuple[Focus, str]:
    """The projects that a query leans towards, and the query without words such as "in the other repo".

    A name that may be an ordinary word, as in "the api key", only puts its project on a par with the current one.
    """
    if not projects.by_id:
        return Focus(projects), query
    preferred = [it for it in (current, *named_in(query, projects)) if it]
    asked_about = mentioned(query, projects)
    rest = query if '"' in query else _OTHER_PROJECT.sub("", query)
    if rest != query:
        asked_about = [it for it in asked_about or projects if it != current]
    return Focus(projects, preferred, asked_about), rest if rest == query or content_words(rest) else query
