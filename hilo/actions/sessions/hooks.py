"""Answering a host's hook, in the daemon or in a process of the hook's own."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from hilo import clock
from hilo.actions.agents.choice import choose_agent, connected_agent
from hilo.actions.sessions import context, hook_dialects
from hilo.actions.sessions.hook_dialects import HookInput
from hilo.capture import audience, places, routes
from hilo.errors import HiloError
from hilo.home import database, locks
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.recall import turns
from hilo.recall.frames import framed, length
from hilo.recall.sections import SMALLEST_LIMIT

if TYPE_CHECKING:
    from hilo.formation.judgement import Judgement
    from hilo.search.searcher import Searcher

_DATABASE_WAIT = 0.2

# Hands over a text, and has the record of it made once the session is known to have that text.
Deliver = Callable[[str, Callable[[], None]], None]


@dataclass(frozen=True)
class Helpers:
    """What the daemon does better than a lone process."""

    searcher: Callable[[View], "Searcher"]
    capture: Callable[[Agent], object]
    warm_up: Callable[[View], object] = lambda _: None
    # A daemon that is busy with a session's hooks must not take itself for hung.
    ping_wait: float = context.PING_WAIT
    # Loading a model's SDK takes longer than a hook may.
    asks_model: bool = False


@dataclass(frozen=True)
class Call:
    view: View
    harness: str
    said: HookInput
    folder: str
    part: str | None
    conversation: str | None
    helpers: Helpers
    # The workspace and user that the hook was told, where it was.
    stated: tuple[str | None, str | None]
    # From a client, which has already worked out that the session is this agent's.
    is_remote: bool = False

    @property
    def agent(self) -> Agent:
        return self.view.agent


def answer(home: Home, arguments: Sequence[str], payload: bytes, helpers: Helpers, send: Callable[[str], None]) -> None:
    """`send` is called once, as early as can be. If it raises, the host has gone, and nothing counts as shown."""
    event, flags = arguments[0], dict(zip(arguments[1::2], arguments[2::2], strict=False))
    harness = flags.get("--connected") or flags.get("--harness", "claude-code")
    said, part = hook_dialects.parse(harness, payload), flags.get("--part")
    # Another host that was started from within Claude Code inherits that one's project folder.
    folder = (harness == "claude-code" and flags.get("--folder")) or said.folder or flags.get("--cwd", "")

    def deliver(text: str, record: Callable[[], None]) -> None:
        send(hook_dialects.render(harness, event, text))
        record()

    try:
        if "--connected" in flags:
            agent = connected_agent(home, harness, folder, said.session, _DATABASE_WAIT)
        else:
            agent = choose_agent(home, flags.get("--agent"), folder)
    except HiloError as error:
        warns = event == "session-start" and part in (None, "handover")
        deliver(framed(context.warning_line(str(error), "hilo doctor")) if warns else "", no_record)
        return
    if not agent:
        send("")
        return
    workspace, user = flags.get("--workspace"), flags.get("--user")
    view = audience.seen_from(agent, workspace or folder, user)
    call = Call(view, harness, said, folder, part, flags.get("--conversation"), helpers, (workspace, user))
    (_relay if agent.settings.on_main_node else respond)(call, event, deliver)


def respond(call: Call, event: str, deliver: Deliver) -> None:
    if event == "prompt":
        _prompt(call, deliver)
    elif event == "session-start":
        _session_start(call, deliver)
    else:
        deliver("", no_record)
        try:
            if event == "pre-compact":
                _forget_shown(call, profile_too=True)
        finally:
            if event in ("pre-compact", "session-end"):
                call.helpers.capture(call.agent)


def no_record() -> None:
    """For a text that need not be remembered as shown."""


def _relay(call: Call, event: str, deliver: Deliver) -> None:
    from hilo.actions.client.remote import Remote
    from hilo.actions.sessions.hook_relay import relay

    ask = partial(relay, Remote(call.agent, call.folder, *call.stated), event, call.harness, call.part, call.said)
    with database.connect(call.agent.home, _DATABASE_WAIT) as db:
        serves = _serves(db, call)
    answers = serves and event in ("prompt", "session-start")
    try:
        deliver(*(ask() if answers else ("", no_record)))
    finally:
        # The main node may not have heard, so it is told again with the messages.
        if answers and call.said.session and call.part in (None, "handover"):
            with database.connect(call.agent.home) as db:
                audience.state(db, call.agent.name, call.said.session, *call.stated)
    if serves and event == "pre-compact":
        ask()
    if event in ("pre-compact", "session-end"):
        call.helpers.capture(call.agent)


def _prompt(call: Call, deliver: Deliver) -> None:
    with database.connect(call.agent.home, _DATABASE_WAIT) as db:
        if not _serves(db, call):
            deliver("", no_record)
            return
        conversation, judgement = _conversation(db, call), _judgement(call)
        try:
            _answer_prompt(db, call, judgement, deliver)
        finally:
            # The prompt has been said, even if the host stopped waiting for us.
            _note_audience(call, conversation)
            if judgement and conversation and not _is_left_to_the_daemon(call):
                judgement.record(conversation)


def _answer_prompt(db: Database, call: Call, judgement: "Judgement | None", deliver: Deliver) -> None:
    from hilo.actions.sessions import recall
    from hilo.recall import agreements

    agent, said = call.agent, call.said
    menu = recall.menu_for(
        db, call.view, lambda: call.helpers.searcher(call.view), said.prompt, said.session, judgement
    )
    room, opening, news = context.PART_LENGTH - length(menu.text) - 1, "", None
    if said.opens_session:
        opening = _opening(call, room)
    elif said.session:
        with suppress(HiloError):  # the session's start has said that the profile cannot be read
            news = agreements.news(db, call.view, said.session, room)

    def record() -> None:
        with database.connect(agent.home, wait=5) as db:
            if news:
                agreements.record_news(db, agent.name, said.session, news)
            if said.session and agent.settings.recall:
                recall.record_menu(db, call.view, said.session, menu)
        if opening:
            _note_profile(call, opening)

    deliver("\n".join(filter(None, (opening, news.text if news else "", menu.text))), record)


def _judgement(call: Call) -> "Judgement | None":
    from hilo.recall.menu import is_notification

    if not (call.agent.settings.formation and call.said.prompt.strip()) or is_notification(call.said.prompt):
        return None
    from hilo.formation.judgement import Judgement

    return Judgement(call.view, call.said.prompt, call.helpers.asks_model)


def _is_left_to_the_daemon(call: Call) -> bool:
    """A hook also works by itself while the daemon waits for the model, and must not overrule that."""
    waits = call.agent.settings.decision_model and not call.helpers.asks_model
    return bool(waits) and locks.is_held(call.agent.home.lock_file("daemon"))


def _session_start(call: Call, deliver: Deliver) -> None:
    agent, conversation, serves = call.agent, call.conversation or call.said.session, True
    # With the database locked or damaged, the parts that come from files are still worth having.
    with suppress(HiloError), database.connect(agent.home, _DATABASE_WAIT) as db:
        serves = _serves(db, call)
        conversation = _conversation(db, call)
    if not serves:
        deliver("", no_record)
        return
    try:
        text = _part(call, conversation, call.part) if call.part else _whole_context(call, conversation)
        deliver(text, partial(_note_profile, call, text) if call.part in (None, "profile", "profile-2") else no_record)
    finally:
        # The session has begun, even if the host stopped waiting for us.
        if call.part in (None, "handover"):
            if call.conversation and call.said.session:
                _join_conversation(call, call.conversation)
            _note_audience(call, conversation)
            if call.said.source != "resume":
                _forget_shown(call)
            call.helpers.warm_up(call.view)


def _opening(call: Call, room: int) -> str:
    """For a host that takes the session's context with its first prompt, under one cap."""
    return context.context(call.view, _session(call, call.said.session), total=max(room, SMALLEST_LIMIT)).text


def _whole_context(call: Call, conversation: str) -> str:
    return "\n".join(filter(None, (_part(call, conversation, part) for part in (*context.PARTS, "carried"))))


def _part(call: Call, conversation: str, part: str) -> str:
    if part == "carried":
        return _carried(call.view, conversation) if call.conversation and call.said.source == "startup" else ""
    return context.context_part(call.view, _session(call, conversation), part) if part in context.PARTS else ""


def _carried(view: View, conversation: str) -> str:
    from hilo.recall import carried

    with database.connect(view.home, _DATABASE_WAIT) as db:
        return carried.text(db, view, conversation)


def _join_conversation(call: Call, conversation: str) -> None:
    """/clear and forks give a chat a session that `hilo chat` did not name."""
    from hilo.consolidate import runs

    with database.connect(call.agent.home) as db:
        generation = runs.generation(db, call.agent.name)
        joined = routes.ChatSession(call.said.session, call.agent.name, conversation, call.folder, generation)
        routes.add_chat_session(db, joined)


def _session(call: Call, conversation: str) -> context.Session:
    workspace = places.locate(call.folder).workspace if call.folder else None
    is_new = call.said.source not in ("resume", "compact", "fork")
    return context.Session(
        call.harness, conversation or None, workspace, is_new, call.helpers.ping_wait, call.is_remote
    )


def _serves(db: database.Database, call: Call) -> bool:
    if call.conversation or call.is_remote:
        return True
    if chat := routes.chat_session(db, call.said.session):
        return chat.agent == call.agent.name
    place = places.locate(call.folder) if call.folder else None
    return not routes.gives_way(routes.connected(db), call.agent.name, call.harness, place, clock.now())


def _conversation(db: Database, call: Call) -> str:
    chat = None if call.conversation else routes.chat_session(db, call.said.session)
    return call.conversation or (chat.conversation if chat else call.said.session)


def _note_audience(call: Call, conversation: str) -> None:
    if conversation and (call.stated != (None, None) or call.view.person or call.view.shared):
        with database.connect(call.agent.home) as db:
            audience.state(db, call.agent.name, conversation, *call.stated)


def _note_profile(call: Call, text: str) -> None:
    from hilo.recall import agreements

    if call.said.session:
        # Without this record, the next prompt only brings the profile once more.
        with suppress(HiloError), database.connect(call.agent.home, wait=5) as db:
            agreements.record_start(db, call.view, call.said.session, call.part or "profile", text)


def _forget_shown(call: Call, profile_too: bool = False) -> None:
    from hilo.recall import agreements

    with database.connect(call.agent.home) as db:
        turns.reset(db, call.agent.name, call.said.session)
        if profile_too:
            agreements.reset(db, call.agent.name, call.said.session)
