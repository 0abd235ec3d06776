"""Storing messages that a host hands over itself, with no transcript."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from hilo import clock
from hilo.capture import places
from hilo.capture.labelling import Labeller
from hilo.capture.lock import capture_lock
from hilo.capture.log import ChangedWordsError, Log
from hilo.capture.messages import Entry, last_added
from hilo.capture.reader import Utterance
from hilo.capture.readers.injected import without_memory
from hilo.consolidate.runs import early_saves
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database, transaction
from hilo.memory.agent import Agent
from hilo.memory.view import View

_HARNESS = "jsonl"


@dataclass(frozen=True)
class Message:
    """A message to store.

    One with the host's `id` is stored once, however often given. A naive time is local to the agent.
    """

    role: Literal["user", "assistant"]
    text: str
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    at: datetime = field(default_factory=lambda: clock.now())


def add_messages(
    view: View, conversation: str, messages: Iterable[Message], workspace: str | None, user: str | None
) -> int:
    """Store all of the messages or none, and return how many were new."""
    if not conversation.strip():
        raise UsageError("The conversation has no name.", "Give the host's id for it.")
    said = [it for message in messages if (it := _utterance(view.agent, conversation, message, user)).text]
    said = [replace(it, folder=workspace) for it in said]
    place = workspace and places.locate(workspace).workspace
    with capture_lock(view.agent), database.connect(view.home) as db:
        log = Log(db, view.agent, _HARNESS, ids_are_unique=False)
        labeller = Labeller(db, view.home)
        entries = [log.entry(it, place, labeller.project(it)) for it in said if not labeller.is_excluded(it)]
        with transaction(db):
            return sum(_add(db, view, log, entry) for entry in entries)


def _utterance(agent: Agent, conversation: str, message: Message, user: str | None) -> Utterance:
    if message.role not in ("user", "assistant"):
        raise UsageError(f"A message's role is {message.role!r:.40}.", "Nothing was stored; use user or assistant.")
    if not (isinstance(message.text, str) and isinstance(message.at, datetime)):
        raise UsageError("A message's text is no string, or its time no datetime.", "Nothing was stored.")
    at = message.at if message.at.tzinfo else message.at.replace(tzinfo=agent.settings.zone)
    return Utterance(str(message.id), conversation, message.role, without_memory(message.text), at, user=user)


def _add(db: Database, view: View, log: Log, entry: Entry) -> bool:
    try:
        is_new = log.add(entry, clock.stamp())
    except ChangedWordsError:
        raise HiloError(
            f"The message {entry.id} is stored already, with other words.", "Nothing was stored; give it a new id."
        ) from None
    if is_new and entry.role == "user" and view.agent.settings.formation:
        from hilo.formation.judgement import is_worth_marking
        from hilo.rules.prompt_rules import decide

        if is_worth_marking(view, decision := decide(entry.text)):
            early_saves.add(db, view.agent.name, entry.conversation, clock.now(), decision.save, last_added(db))
    return is_new
