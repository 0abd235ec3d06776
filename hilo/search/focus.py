"""What a search is narrowed to, and which projects it favours."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from hilo.memory.projects.catalog import Project, Projects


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
