"""Taking conversations off the record: their messages, and all that Hilo copied from them but the notes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from hilo import clock
from hilo.actions.purge import other_copies, pages
from hilo.capture import messages, removed
from hilo.capture.lock import capture_lock
from hilo.capture.messages import Message
from hilo.capture.removed import Removed
from hilo.consolidate import handovers
from hilo.consolidate.runs import early_saves, progress
from hilo.consolidate.runs.run_lock import sole_runner
from hilo.conversations import index
from hilo.conversations.masking import Masking
from hilo.conversations.record import starting_with, the_one
from hilo.conversations.subjects import subject_of
from hilo.errors import HiloError, UsageError
from hilo.home import database, locks
from hilo.home.database import Database, transaction, upgrade_copies
from hilo.home.layout import Home
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.history import cells, forgettings, ledger, origins
from hilo.memory.history.origins import RestingLine
from hilo.memory.projects.catalog import Project, Projects


@dataclass(frozen=True)
class Going:
    conversation: str
    subject: str
    last_at: str
    messages: int  # that still have their text, steps included


@dataclass(frozen=True)
class Removal:
    conversations: list[Going]
    handovers: int
    lines: list[RestingLine]  # of notes; they stay until they are forgotten
    other_agents: list[str]  # that have captured one of the conversations too
    upgrade_copies: list[str]  # of the database; a removal deletes them
    backups: list[str] = field(default_factory=list)


def remove(
    agent: Agent,
    ids: Sequence[str],
    project: Project | None = None,
    *,
    so_far: bool = False,
    dry_run: bool = False,
    approve: Callable[[Removal], None] = lambda found: None,
) -> Removal:
    """Remove the conversations whose ids start so, and those of a project. Doing it again is harmless.

    With `so_far`, what is said in them from now on is captured.
    """
    found = survey(agent, ids, project)
    names = [it.conversation for it in found.conversations]
    if dry_run:
        return replace(found, backups=other_copies.backups(agent.home))
    approve(found)
    with sole_runner(agent) as db, capture_lock(agent):
        found = _survey(db, agent, names)
        now = clock.stamp()
        going = [Removed(it.conversation, now, max(now, it.last_at) if so_far else None) for it in found.conversations]
        erase(db, agent.home, agent.name, going)
    try:
        index.wipe(agent)
        with database.connect(agent.home) as db:
            wipe_database(agent.home, db)
    except (HiloError, OSError) as error:
        cause = error.cause if isinstance(error, HiloError) else f"{error.strerror}."
        raise HiloError(
            f"It is off the record, but its bytes may still be on the disk. {cause}", "Mend that, and remove it again."
        ) from error
    return replace(found, backups=other_copies.backups(agent.home))


def survey(agent: Agent, ids: Sequence[str], project: Project | None = None) -> Removal:
    """What `remove` would erase, without its walk through the whole home for backups."""
    with database.connect(agent.home) as db:
        return _survey(db, agent, _chosen(db, agent, ids, project))


def erase(db: Database, home: Home, agent: str, going: Sequence[Removed]) -> None:
    """One transaction does it all. The trees are locked, since an undo or a forget may edit the same rows."""
    with revisions.writing(home, db, home.tree_ids()), transaction(db):
        for it in going:
            removed.add(db, agent, it)
            seqs = [said.seq for said in _messages(db, agent, it.conversation) if it.covers(clock.stamp(said.at))]
            ledger.drop_words_of(db, seqs, progress.drop_messages(db, seqs))
            forgettings.drop_phrases_in(db, seqs)
            cells.drop(db, "messages", seqs)
            cells.drop(db, "handovers", handovers.drop(db, agent, it.conversation))
            early_saves.forget_conversation(db, agent, it.conversation)
            messages.withdraw(db, seqs)


def wipe_database(home: Home, db: Database) -> None:
    """Leave no deleted text in the database's file, or in the copies of it from before an upgrade."""
    with locks.hold(home.lock_file("migrate"), "upgrading the database"):
        for copy in upgrade_copies.all_files(home):
            copy.unlink(missing_ok=True)
    pages.wipe_unused(home, db)


def _chosen(db: Database, agent: Agent, ids: Sequence[str], project: Project | None) -> list[str]:
    if not (ids or project):
        raise UsageError("No conversation was named.", "Give an id from `hilo conversation list`, or --project NAME.")
    names = [the_one(it, starting_with(db, agent.name, it)) for it in ids]
    if project:
        rows = db.execute(
            "SELECT DISTINCT conversation FROM messages"
            " WHERE agent = ? AND project IN (SELECT value FROM json_each(?))",
            (agent.name, json.dumps(Projects.load(db).ids_of(project))),
        )
        if not (its_own := [name for (name,) in rows]):
            raise HiloError(f"{agent.name} has no conversation in {project.name}.", "Nothing was changed.")
        names += its_own
    return list(dict.fromkeys(names))


def _survey(db: Database, agent: Agent, names: list[str]) -> Removal:
    masking, going, seqs = Masking.load(db, agent.tree.id), [], []
    for name in names:
        every = _messages(db, agent.name, name)
        kept = [masking.of_message(it) for it in every if it.text]
        subject = subject_of(kept, kept[0].title if kept else None)
        going.append(Going(name, subject, clock.stamp(every[-1].at), len(kept)))
        seqs += [it.seq for it in every]
    held = "SELECT 1 FROM messages WHERE agent = ? AND conversation = ? AND text <> ''"
    others = [it for it in agent.home.agent_names() if it != agent.name]
    return Removal(
        conversations=going,
        handovers=sum(handovers.count(db, agent.name, name) for name in names),
        lines=origins.resting_on(db, agent.home, seqs),
        other_agents=[it for it in others if any(db.execute(held, (it, name)).fetchone() for name in names)],
        upgrade_copies=list(map(str, upgrade_copies.all_files(agent.home))),
    )


def _messages(db: Database, agent: str, conversation: str) -> list[Message]:
    rows = db.execute(
        "SELECT * FROM messages WHERE agent = ? AND conversation = ? ORDER BY at, seq", (agent, conversation)
    )
    return list(map(Message.from_row, rows))
