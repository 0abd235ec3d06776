"""Importing a ChatGPT or Claude.ai data export."""

from dataclasses import dataclass
from pathlib import Path

from hilo.actions.conversations.capture import Progress
from hilo.actions.conversations.sources import Since, wanted_source
from hilo.actions.conversations.take_in import take_in
from hilo.capture import messages, sources
from hilo.capture.lock import capture_lock
from hilo.capture.messages import Estimate
from hilo.capture.readers import reader_for
from hilo.capture.sources import Source
from hilo.capture.storable import storable
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.computers import list_computers
from hilo.home.database import Database, transaction
from hilo.hosts.exports.reader import ExportReader
from hilo.memory.agent import Agent
from hilo.text.display import count


@dataclass(frozen=True)
class ImportedExport:
    source: Source
    is_new: bool
    # What was not stored before, and all that now waits for a backfill, from whatever source.
    taken: Estimate
    held: Estimate
    warnings: list[str]
    # The computers, and the hosts where several people can speak, that may search the chats too.
    open_to: list[str]


def import_export(
    agent: Agent, host: str, path: Path | str, *, since: Since = None, progress: Progress | None = None
) -> ImportedExport:
    """Save the export as a source, store what is new in it and index that. No model is called."""
    wanted = wanted_source(agent, host, path, since=since)
    if agent.settings.on_main_node:
        raise UsageError(f"{agent.name} lives on the main node.", "Copy the export there, and add it there.")
    warnings = _check(agent, wanted)
    with capture_lock(agent), database.connect(agent.home) as db, transaction(db):
        source, is_new = sources.save(db, agent.name, wanted)
        sources.resume(db, source, discard=False)
        newest = messages.newest(db)
    warnings += take_in(agent, only=[source.path], progress=progress).warnings
    with database.connect(agent.home) as db:
        # Not the capture's own count: a running daemon may have been quicker to read the new source.
        source, taken = sources.get(db, source.id), _stored_after(db, agent, source, newest)
        if not source.problems:
            return ImportedExport(source, is_new, taken, messages.held_size(db, agent.name), warnings, _open_to(agent))
        if is_new:
            with transaction(db):
                sources.remove(db, source)
    kept = f"Hilo kept the {count(taken.messages, 'message')} that it could read."
    raise HiloError(source.problems[0], kept if taken.messages else "Nothing was imported.")


def _check(agent: Agent, wanted: Source) -> list[str]:
    reader = reader_for(wanted.harness, agent.settings.zone)
    if not isinstance(reader, ExportReader):
        raise UsageError(f"{wanted.harness} has no data export.", "Use `hilo source add` for its transcripts.")
    try:
        return list(map(storable, reader.check(wanted.path)))
    except OSError as error:
        where = storable(str(error.filename or wanted.path))
        raise HiloError(f"Cannot read {where}: {error.strerror}.", "Check its permissions.") from error


def _open_to(agent: Agent) -> list[str]:
    """The owner opened conversations to these with coding sessions in mind, perhaps, and not years of private chat."""
    computers = (it for it in list_computers(agent.home) if it.conversations and agent.name in it.named("client"))
    return [*agent.settings.conversation_hosts, *(it.name for it in computers)]


def _stored_after(db: Database, agent: Agent, source: Source, seq: int) -> Estimate:
    totals = db.execute(
        "SELECT count(*), coalesce(sum(length(text)), 0), count(DISTINCT conversation) FROM messages NOT INDEXED"
        " WHERE seq > ? AND agent = ? AND harness = ? AND pruned IS NULL",
        (seq, agent.name, source.harness),
    )
    return Estimate(*totals.fetchone())
