"""Answering a host's hook, in the daemon or in a process of the hook's own."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hilo import clock
from hilo.actions import context, hook_dialects
from hilo.actions.choosing import choose_agent, connected_agent
from hilo.actions.hook_dialects import HookInput
from hilo.capture import routing, workspaces
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.recall import turns
from hilo.recall.framing import framed, length
from hilo.recall.sections import SMALLEST_LIMIT

if TYPE_CHECKING:
    from hilo.search.searcher import Searcher

_DATABASE_WAIT = 0.2


@dataclass(frozen=True)
class Helpers:
    """What the daemon does better than a lone process."""

    searcher: Callable[[Agent], "Searcher"]
    capture: Callable[[Agent], object]
    warm_up: Callable[[Agent], object] = lambda _: None
    # A daemon that is busy with a session's hooks must not take itself for hung.
    ping_wait: float = context.PING_WAIT


@dataclass(frozen=True)
class _Call:
    agent: Agent
    harness: str
    said: HookInput
    folder: str
    part: str | None
    conversation: str | None
    helpers: Helpers


def answer(home: Home, arguments: Sequence[str], payload: bytes, helpers: Helpers, send: Callable[[str], None]) -> None:
    """`send` is called once, as early as can be. If it raises, the host has gone, and nothing counts as shown."""
    event, flags = arguments[0], dict(zip(arguments[1::2], arguments[2::2], strict=False))
    harness = flags.get("--connected") or flags.get("--harness", "claude-code")
    said, part = hook_dialects.parse(harness, payload), flags.get("--part")
    # Another host that was started from within Claude Code inherits that one's project folder.
    folder = (harness == "claude-code" and flags.get("--folder")) or said.folder or flags.get("--cwd", "")

    def reply(text: str) -> None:
        send(hook_dialects.render(harness, event, text))

    try:
        if "--connected" in flags:
            agent = connected_agent(home, harness, folder, said.session, _DATABASE_WAIT)
        else:
            agent = choose_agent(home, flags.get("--agent"), folder)
    except HiloError as error:
        warns = event == "session-start" and part in (None, "handover")
        reply(framed(context.warning_line(str(error), "hilo doctor")) if warns else "")
        return
    if not agent:
        send("")
        return
    call = _Call(agent, harness, said, folder, part, flags.get("--conversation"), helpers)
    if event == "prompt":
        _prompt(call, reply)
    elif event == "session-start":
        _session_start(call, reply)
    else:
        send("")
        try:
            if event == "pre-compact":
                _forget_shown(call)
        finally:
            if event in ("pre-compact", "session-end"):
                helpers.capture(agent)


def _prompt(call: _Call, reply: Callable[[str], None]) -> None:
    from hilo.actions import recall

    agent, said = call.agent, call.said
    with database.connect(agent.home, _DATABASE_WAIT) as db:
        if not _serves(db, call):
            reply("")
            return
        menu = recall.menu_for(db, agent, lambda: call.helpers.searcher(agent), said.prompt, said.session)
        opening = _opening(call, context.PART_LENGTH - length(menu.text) - 1) if said.opens_session else ""
        reply("\n".join(filter(None, (opening, menu.text))))
        if said.session and agent.settings.recall:
            db.execute("PRAGMA busy_timeout = 5000")
            recall.record_menu(db, agent, said.session, menu)


def _session_start(call: _Call, reply: Callable[[str], None]) -> None:
    agent, conversation, serves = call.agent, call.conversation or call.said.session, True
    # With the database locked or damaged, the parts that come from files are still worth having.
    with suppress(HiloError), database.connect(agent.home, _DATABASE_WAIT) as db:
        serves = _serves(db, call)
        if not call.conversation and (chat := routing.chat_session(db, call.said.session)):
            conversation = chat.conversation
    if not serves:
        reply("")
        return
    try:
        reply(_part(call, conversation, call.part) if call.part else _whole_context(call, conversation))
    finally:
        # The session has begun, even if the host stopped waiting for us.
        if call.part in (None, "handover"):
            if call.conversation and call.said.session:
                _join_conversation(call, call.conversation)
            if call.said.source != "resume":
                _forget_shown(call)
            call.helpers.warm_up(agent)


def _opening(call: _Call, room: int) -> str:
    """For a host that takes the session's context with its first prompt, under one cap."""
    return context.context(call.agent, _session(call, call.said.session), total=max(room, SMALLEST_LIMIT)).text


def _whole_context(call: _Call, conversation: str) -> str:
    return "\n".join(filter(None, (_part(call, conversation, part) for part in (*context.PARTS, "carried"))))


def _part(call: _Call, conversation: str, part: str) -> str:
    if part == "carried":
        return _carried(call.agent, conversation) if call.conversation and call.said.source == "startup" else ""
    return context.context_part(call.agent, _session(call, conversation), part) if part in context.PARTS else ""


def _carried(agent: Agent, conversation: str) -> str:
    from hilo.recall import carried

    with database.connect(agent.home, _DATABASE_WAIT) as db:
        return carried.text(db, agent, conversation)


def _join_conversation(call: _Call, conversation: str) -> None:
    """/clear and forks give a chat a session that `hilo chat` did not name."""
    from hilo.consolidate import runs

    with database.connect(call.agent.home) as db:
        generation = runs.generation(db, call.agent.name)
        joined = routing.ChatSession(call.said.session, call.agent.name, conversation, call.folder, generation)
        routing.add_chat_session(db, joined)


def _session(call: _Call, conversation: str) -> context.Session:
    workspace = workspaces.locate(call.folder).workspace if call.folder else None
    is_new = call.said.source not in ("resume", "compact", "fork")
    return context.Session(call.harness, conversation or None, workspace, is_new, call.helpers.ping_wait)


def _serves(db: database.Database, call: _Call) -> bool:
    if call.conversation:
        return True
    if chat := routing.chat_session(db, call.said.session):
        return chat.agent == call.agent.name
    place = workspaces.locate(call.folder) if call.folder else None
    return not routing.gives_way(routing.connected(db), call.agent.name, call.harness, place, clock.now())


def _forget_shown(call: _Call) -> None:
    with database.connect(call.agent.home) as db:
        turns.reset(db, call.agent.name, call.said.session)
