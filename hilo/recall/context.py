"""What a session starts with, whole or in parts that each fit a host's cap. Nothing is stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.memory.agent import Agent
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
_DATABASE_WAIT = 0.2
PING_WAIT = 2


@dataclass(frozen=True)
class Session:
    harness: str | None = None
    conversation: str | None = None
    workspace: str | None = None
    # A new one takes up its workspace's open work. One that goes on has only its own.
    is_new: bool = True
    ping_wait: float = PING_WAIT
    # On a client, whose token is not for the whole node.
    is_remote: bool = False


@dataclass(frozen=True)
class Context:
    text: str
    sections: list[Fitted]


def context(
    view: View,
    session: Session,
    names: Sequence[str] = SECTIONS,
    total: int | None = None,
    limits: Mapping[str, int] | None = None,
) -> Context:
    limits = limits or {}
    if unknown := [name for name in (*names, *limits) if name not in SECTIONS]:
        raise UsageError(f"There is no section {unknown[0][:40]!r}.", f"Choose from {', '.join(SECTIONS)}.")
    if any(limit is not None and limit < SMALLEST_LIMIT for limit in (total, *limits.values())):
        raise UsageError(f"A limit under {SMALLEST_LIMIT} leaves no room to say what is left out.", "Raise it.")
    fitted = fit(list(_sections(view, session, dict.fromkeys(names))), total, limits)
    return Context(framed(joined(fitted)), fitted)


def context_part(view: View, session: Session, part: str) -> str:
    """A host may deliver the parts in any order, so each stands by itself."""
    sections = list(_sections(view, session, PARTS[part]))
    if part == "profile-2":
        sections = file_sections.rest_of_profile(sections, fit(sections, PART_LENGTH, {}))
    if part.startswith("contents") and sections and sections[-1].name == "contents":
        room = PART_LENGTH - FRAME_LENGTH
        piece = file_sections.piece_of(
            sections.pop(), int(part.partition("-")[2] or 1), [room - _INSTRUCTIONS_ROOM, room, room]
        )
        sections += filter(None, [piece])
    return framed(joined(fit(sections, PART_LENGTH, {})))


def warning_line(text: str, command: str) -> str:
    fix = f" Tell the owner; the fix is `{command}`."
    return as_data(one_line(f"Hilo needs its owner: {text}", 600 - length(fix)) + fix)


def _sections(view: View, session: Session, names: Iterable[str]) -> Iterator[Section]:
    handovers = cache(lambda: _handovers(view, session))
    for name in names:
        try:
            if section := _section(view, session, name, handovers):
                yield section
        except HiloError as error:
            yield Section(name, "", as_data(f"[The {name} section could not be loaded. {error}]"), "`hilo doctor`")


def _section(view: View, session: Session, name: str, handovers: Callable[[], dict[str, Section]]) -> Section | None:
    match name:
        case "health":
            return _health(view.agent, session)
        case "handover" | "others":
            return handovers().get(name)
        case "identity":
            return file_sections.identity(view.agent, session.harness)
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


def _health(agent: Agent, session: Session) -> Section | None:
    from hilo.actions.health.problems import agent_problems, node_problems
    from hilo.home.daemon_state import daemon_state

    daemon = daemon_state(agent.home, session.ping_wait)
    with database.connect(agent.home, _DATABASE_WAIT) as db:
        problems = [*node_problems(agent.home, db, daemon), *agent_problems(db, agent, daemon.running)]
    if not problems:
        return None
    if session.is_remote:
        line = warning_line("The main node needs its owner, who has to look at it there.", "hilo status")
        return Section("health", "", line, "`hilo status`")
    first = min(problems, key=lambda problem: problem.kind not in ("daemon", "run"))
    more = f" `hilo status` shows {len(problems) - 1} more." if len(problems) > 1 else ""
    return Section("health", "", warning_line(first.text, first.command) + more, "`hilo status`")


def _lessons(view: View) -> Section | None:
    from hilo.actions.notes.browse import strongest_lessons
    from hilo.recall import lessons

    return lessons.section(strongest_lessons(view, lessons.IN_CONTEXT))


def _handovers(view: View, session: Session) -> dict[str, Section]:
    from hilo.consolidate import handovers
    from hilo.recall import open_work

    zone = view.agent.settings.zone
    with database.connect(view.home, _DATABASE_WAIT) as db:
        own = (
            handovers.latest(db, view.agent.name, session.conversation, person=view.person)
            if session.conversation
            else None
        )
        here = open_work.open_in(db, view, session.workspace)
        others = [it for it in here if it.conversation != session.conversation]
    found = {}
    if own and own.text:
        found["handover"] = open_work.handover_section(own, True, zone)
    elif session.is_new and others:
        found["handover"] = open_work.handover_section(others.pop(0), False, zone)
    if others:
        found["others"] = open_work.pointers_section(others, zone)
    return found
