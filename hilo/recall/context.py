"""What a session starts with, whole or in parts that each fit a host's cap. Every entry point asks here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from hilo.capture import places
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.memory.view import View
from hilo.recall import file_sections
from hilo.recall.frames import FRAME_LENGTH, as_data, framed, length, one_line
from hilo.recall.sections import SMALLEST_LIMIT, Fitted, Section, fit, joined

SECTIONS = (
    "health",
    "handover",
    "others",
    "identity",
    "agent",
    "profile",
    "lessons",
    "instructions",
    "contents",
    "shared",
)
# Claude Code moves a hook's output to a file above 10,000 UTF-16 code units.
PART_LENGTH = 9_900
PARTS = {
    "handover": ("health", "handover", "others"),
    "profile": ("identity", "agent", "profile"),
    "profile-2": ("identity", "agent", "profile"),
    "lessons": ("lessons", "shared"),
    "contents": ("instructions", "contents"),
    "contents-2": ("contents",),
    "contents-3": ("contents",),
}
_INSTRUCTIONS_ROOM = 900
# Seconds. A hook has one second in all, so it does not wait long for a busy database.
DATABASE_WAIT = 0.2


@dataclass(frozen=True)
class Start:
    """A session that is starting, or that goes on after a resume or a compaction."""

    view: View
    # Finds the line that tells of a problem. Only a higher layer knows of problems.
    health: Callable[[], Section | None]
    harness: str | None = None
    conversation: str | None = None
    # A new session takes up its folder's open work. One that goes on gets only its own handover.
    is_new: bool = True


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
    fitted = fit(list(_sections(start, dict.fromkeys(names))), total, limits)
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
    """Record which lines of the profile the session got with `text`, so that its prompts bring only the others."""
    from hilo.recall import agreements

    if view.session:
        with database.connect(view.home, wait) as db:
            agreements.record_start(db, view, view.session, part, text)


def warning_line(text: str, command: str) -> str:
    fix = f" Tell the owner; the fix is `{command}`."
    return as_data(one_line(f"Hilo needs its owner: {text}", 600 - length(fix)) + fix)


def _sections(start: Start, names: Iterable[str]) -> Iterator[Section]:
    handovers = cache(lambda: _handovers(start))
    for name in names:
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
            return _lessons(view)
        case "shared":
            return file_sections.shared_contents(view)
        case "instructions":
            return file_sections.memory_instructions(view.agent)
        case _:
            return file_sections.contents(view)


def _lessons(view: View) -> Section | None:
    from hilo.recall import lessons

    return lessons.section(lessons.strongest(view, lessons.IN_CONTEXT))


def _handovers(start: Start) -> dict[str, Section]:
    # Imported here, since only one of a start's seven hooks reads handovers.
    from hilo.consolidate import handovers
    from hilo.consolidate.live_handovers import open_in
    from hilo.recall import open_work

    view, conversation, zone = start.view, start.conversation, start.view.agent.settings.zone
    folder = places.locate(view.folder).workspace if view.folder else None
    with database.connect(view.home, DATABASE_WAIT) as db:
        own = handovers.latest(db, view.agent.name, conversation, person=view.person) if conversation else None
        others = [it for it in open_in(db, view, folder, open_work.FOR_A_SESSION) if it.conversation != conversation]
    found = {}
    if own and own.text:
        found["handover"] = open_work.handover_section(own, True, zone)
    elif start.is_new and others:
        found["handover"] = open_work.handover_section(others.pop(0), False, zone)
    if others:
        found["others"] = open_work.pointers_section(others, zone)
    return found
