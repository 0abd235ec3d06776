"""What a session starts with, whole or in parts that each fit a host's cap. Every entry point asks here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.memory.view import View
from hilo.recall import file_sections
from hilo.recall.frames import FRAME_LENGTH, as_data, framed, length, one_line
from hilo.recall.sections import SMALLEST_LIMIT, Fitted, Section, fit, joined
from hilo.recall.surroundings import Surroundings

# Claude Code moves a hook's output to a file above 10,000 UTF-16 code units.
PART_LENGTH = 9_900
# Hosts' settings name these parts, so a new section joins one of them. The first has all that is the project's.
PARTS = {
    "handover": (
        "health",
        "project",
        "handover",
        "recent",
        "others",
        "project-lessons",
        "project-contents",
        "projects",
    ),
    "profile": ("identity", "agent", "profile"),
    "profile-2": ("identity", "agent", "profile"),
    "lessons": ("lessons", "shared"),
    "contents": ("instructions", "contents"),
    "contents-2": ("contents",),
    "contents-3": ("contents",),
}
SECTIONS = (*PARTS["handover"], *PARTS["profile"], "lessons", *PARTS["contents"], "shared")
# Whoever asks for a general section also gets the project's own, as they did before the two were told apart.
_OF_THE_PROJECT = {"profile": "project", "lessons": "project-lessons", "contents": "project-contents"}
_INSTRUCTIONS_ROOM = 900


@dataclass(frozen=True)
class Start:
    """A session that is starting, or that goes on after a resume or a compaction."""

    view: View
    # Finds the line that tells of a problem. Only a higher layer knows of problems.
    health: Callable[[], Section | None]
    harness: str | None = None
    conversation: str | None = None
    # A new session takes up its project's open work. One that goes on gets only its own handover.
    is_new: bool = True

    @cached_property
    def around(self) -> Surroundings:
        return Surroundings.of(self.view)


@dataclass(frozen=True)
class Context:
    text: str
    sections: list[Fitted]


def context(
    start: Start,
    names: Sequence[str] = SECTIONS,
    total: int | None = None,
    limits: Mapping[str, int] | None = None,
) -> Context:
    """The named sections as one text, within `total` characters and each section's own limit."""
    limits = limits or {}
    if unknown := [name for name in (*names, *limits) if name not in SECTIONS]:
        raise UsageError(f"There is no section {unknown[0][:40]!r}.", f"Choose from {', '.join(SECTIONS)}.")
    if any(limit is not None and limit < SMALLEST_LIMIT for limit in (total, *limits.values())):
        raise UsageError(f"A limit under {SMALLEST_LIMIT} leaves no room to say what is left out.", "Raise it.")
    wanted = dict.fromkeys(it for name in names for it in (_OF_THE_PROJECT.get(name, name), name))
    limits = {_OF_THE_PROJECT.get(name, name): limit for name, limit in limits.items()} | dict(limits)
    fitted = fit(list(_sections(start, wanted)), total, limits)
    return Context(framed(joined(fitted)), fitted)


def context_part(start: Start, part: str) -> str:
    """One of PARTS. A host may deliver the parts in any order, so each stands by itself."""
    sections = list(_sections(start, PARTS[part]))
    if part == "profile-2":
        sections = file_sections.rest_of_profile(sections, fit(sections, PART_LENGTH, {}))
    if part.startswith("contents") and sections and sections[-1].name == "contents":
        room = PART_LENGTH - FRAME_LENGTH
        piece = file_sections.piece_of(
            sections.pop(), int(part.partition("-")[2] or 1), [room - _INSTRUCTIONS_ROOM, room, room]
        )
        sections += filter(None, [piece])
    return framed(joined(fit(sections, PART_LENGTH, {})))


def record_start(view: View, text: str, part: str = "profile", wait: float = 60) -> None:
    """Record which standing agreements the session got with `text`, so that its prompts bring only the others."""
    from hilo.recall import agreements

    if view.session:
        with database.connect(view.home, wait) as db:
            agreements.record_start(db, view, view.session, part, text)


def warning_line(text: str, command: str) -> str:
    fix = f" Tell the owner; the fix is `{command}`."
    return as_data(one_line(f"Hilo needs its owner: {text}", 600 - length(fix)) + fix)


def _sections(start: Start, names: Iterable[str]) -> Iterator[Section]:
    handovers = cache(lambda: _handovers(start))
    for name in () if start.view.is_excluded else names:
        try:
            if section := _section(start, name, handovers):
                yield section
        except HiloError as error:
            yield Section(name, "", as_data(f"[The {name} section could not be loaded. {error}]"), "`hilo doctor`")


def _section(start: Start, name: str, handovers: Callable[[], dict[str, Section]]) -> Section | None:
    view = start.view
    match name:
        case "health":
            return start.health()
        case "handover" | "others":
            return handovers().get(name)
        case "identity":
            return file_sections.identity(view.agent, start.harness)
        case "agent":
            return file_sections.agent_instructions(view)
        case "profile":
            return file_sections.profile(view)
        case "lessons":
            return _lessons(start.around, of_project=False)
        case "project-lessons":
            return _lessons(start.around, of_project=True) if view.project else None
        case "project" | "project-contents" | "projects" | "recent":
            return _project_section(start, name)
        case "shared":
            return file_sections.shared_contents(start.around)
        case "instructions":
            return file_sections.memory_instructions(view.agent)
        case _:
            return file_sections.contents(start.around)


# Each of a start's seven hooks imports only what its own sections need.
def _project_section(start: Start, name: str) -> Section | None:
    from hilo.recall import project_sections

    if name == "projects":
        return project_sections.recent_projects(start.view)
    if not start.view.project:
        return None
    if name == "recent":
        from hilo.recall import recent_work

        return recent_work.section(start.around, start.conversation)
    return project_sections.instructions(start.around) if name == "project" else project_sections.contents(start.around)


def _lessons(around: Surroundings, *, of_project: bool) -> Section | None:
    from hilo.recall import lessons

    return lessons.project_section(around) if of_project else lessons.general_section(around)


def _handovers(start: Start) -> dict[str, Section]:
    from hilo.recall import open_work

    return open_work.sections(start.around, start.conversation, is_new=start.is_new)
