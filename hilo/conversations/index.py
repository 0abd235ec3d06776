"""Keeping the conversation index in step with the stored messages."""

import math
import sqlite3
import time
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from typing import TypeVar

from hilo.conversations import passages, store
from hilo.conversations.audience import has_messages
from hilo.conversations.masking import Masking
from hilo.conversations.store import BLOCK_BITS, COUNT_BITS, Block, Entry, Store
from hilo.conversations.traits import traits_of
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.index.snapshot import is_damage
from hilo.index.vectors import Progress
from hilo.memory.agent import Agent
from hilo.memory.phrases import Phrase
from hilo.text.terms import content_words
from hilo.text.tokens import stems

_LAST_SECOND = 2**32 - 1
_WRITER_WAIT = 600
_ROWS_AT_ONCE = 512

Result = TypeVar("Result")


def is_wanted(agent: Agent) -> bool:
    """A client's messages are indexed on its main node."""
    return agent.settings.conversation_search and not agent.settings.on_main_node


def refresh(agent: Agent, rebuild: bool = False, progress: Progress | None = None) -> None:
    """Bring the words fully up to date. Whatever was removed from the messages then is in no file of the index."""
    if not is_wanted(agent):
        store.discard(store.index_file(agent))
        return
    with database.connect(agent.home) as db:
        if rebuild:
            store.discard(store.index_file(agent))
        if has_messages(db, agent) or store.index_file(agent).exists():
            using(agent, lambda index: catch_up(index, db, agent, progress=progress))


def wipe(agent: Agent) -> None:
    """Leave no byte of removed text in the index's file. The vectors of all other text stay."""
    if store.index_file(agent).exists():
        try:
            refresh(agent)
            if is_wanted(agent):
                using(agent, Store.compact)
        except UnusableIndexError:
            store.discard(store.index_file(agent))


def using(agent: Agent, work: Callable[[Store], Result], wait: float = _WRITER_WAIT) -> Result:
    """Do the work on the agent's index. A damaged index is thrown away, and the work is done again on an empty one."""
    file = store.index_file(agent)
    try:
        try:
            with store.opened(file, wait) as index:
                return work(index)
        except sqlite3.DatabaseError as error:
            if not (is_damage(error) or "no such" in str(error)):
                raise
        store.discard(file)
        with store.opened(file, wait) as index:
            return work(index)
    except (sqlite3.OperationalError, OSError) as error:
        raise UnusableIndexError(
            f"Cannot write the conversation index {file}: {error}.",
            "Check the disk's free space and the folder's permissions.",
        ) from error


class UnusableIndexError(HiloError):
    """The index's file cannot be opened or written."""


def catch_up(
    index: Store, db: Database, agent: Agent, seconds: float = math.inf, progress: Progress | None = None
) -> bool:
    """Index what is new or changed, newest first, for about that long. True if nothing is left to do."""
    deadline = time.monotonic() + seconds
    _follow_forgettings(index, db, agent)
    blocks = sorted(behind(index, db), key=lambda it: _rough_time(db, agent, it), reverse=True)
    for done, block in enumerate(blocks):
        if progress and done:
            progress(done, len(blocks))
        if done and time.monotonic() > deadline:
            return False
        # Messages are read under the index's lock, so that no text from before a purge is written after it.
        with index.writing():
            _read_block(index, db, agent, block)
    return True


def is_current(index: Store, db: Database, agent: Agent) -> bool:
    return not behind(index, db) and {it.forgetting for it in _phrases(db, agent)} == index.forgettings()


def behind(index: Store, db: Database) -> list[int]:
    """The blocks that differ from the messages, the last one first."""
    stamps, last, held = _stamps(db), _last_seq(db), index.blocks()
    current = {it for it in held if (held[it].stamp, held[it].through) == (stamps.get(it, 0), _end_of(it, last))}
    return sorted((stamps.keys() | held.keys()) - current, reverse=True)


def _rough_time(db: Database, agent: Agent, block: int) -> str:
    """When the block's last message was said. An import stores old conversations after new ones."""
    last = "SELECT at FROM messages NOT INDEXED WHERE seq BETWEEN ? AND ? AND agent = ? ORDER BY seq DESC LIMIT 1"
    found = db.execute(last, (block << BLOCK_BITS, ((block + 1) << BLOCK_BITS) - 1, agent.name)).fetchone()
    return str(found[0]) if found else ""


def _read_block(index: Store, db: Database, agent: Agent, block: int) -> None:
    stamp, through, held = _stamps(db).get(block), _end_of(block, _last_seq(db)), index.blocks().get(block)
    if is_afresh := not held or held.stamp != stamp or held.through > through or stamp is None:
        index.clear(block)
        held = None
    if stamp is not None and not (held and held.through == through):
        found, is_masked = _passages(db, agent, held.through + 1 if held else block << BLOCK_BITS, through)
        index.append(block, found)
        index.note_read(block, stamp, through, is_masked or bool(held and held.is_masked))
    if is_afresh:
        index.drop_unused_vectors(block)


def _passages(db: Database, agent: Agent, first: int, last: int) -> tuple[list[tuple[Entry, list[str]]], bool]:
    """The passages of those messages with their stems, and whether a forgetting hid any words."""

    @cache
    def number_of(conversation: str) -> int:
        sql = "SELECT seq FROM messages WHERE agent = ? AND conversation = ? ORDER BY at, seq LIMIT 1"
        return int((db.execute(sql, (agent.name, conversation)).fetchone() or (0,))[0])

    forgotten, found, is_masked = Masking.load(db, agent.tree.id), [], False
    for seq, conversation, role, text, at, project, title in _rows(db, agent, first, last):
        second = min(max(0, int(datetime.fromisoformat(at).timestamp())), _LAST_SECOND)
        hides = bool(forgotten) and forgotten.masked(text, seq) != text
        shown_title = forgotten.masked(title, seq) if forgotten and title else title
        is_masked |= hides or shown_title != title
        for start, stop in passages.spans(text):
            shown = forgotten.masked(text, seq, start, stop) if hides else text[start:stop]
            place = (seq, start, second, number_of(conversation), project or 0, stop - start, store.SPEAKERS[role])
            # A conversation's title counts as words of its first passage.
            words, shown_title = stems(f"{shown_title}\n{shown}" if shown_title else shown).split(), None
            found.append((Entry(passages.mark(shown), *place, traits_of(role, text, shown)), words))
    return found, is_masked


def _rows(db: Database, agent: Agent, first: int, last: int) -> Iterator[sqlite3.Row]:
    """A few at a time, since capture cannot commit while a read is open."""
    for start in range(first, last + 1, _ROWS_AT_ONCE):
        yield from db.execute(
            "SELECT seq, conversation, role, text, at, project, title FROM messages NOT INDEXED"
            " WHERE seq BETWEEN ? AND ? AND agent = ? AND text <> '' ORDER BY seq",
            (start, min(last, start + _ROWS_AT_ONCE - 1), agent.name),
        ).fetchall()


def _follow_forgettings(index: Store, db: Database, agent: Agent) -> None:
    """Mark the blocks that may hold newly forgotten words, or that hide words which are no longer forgotten."""
    phrases = _phrases(db, agent)
    if (in_force := {it.forgetting for it in phrases}) == index.forgettings():
        return
    with index.writing():
        known, held = index.forgettings(), index.blocks()
        affected = {number for number, block in held.items() if block.is_masked and known - in_force}
        for phrase in (it for it in phrases if it.forgetting not in known):
            affected |= _blocks_with(index, held, phrase.text)
        index.note_forgettings(in_force, affected)


def _phrases(db: Database, agent: Agent) -> list[Phrase]:
    """The phrases that are masked for every caller. What a shared tree has forgotten is masked at the query."""
    return [it for it in Masking.load(db, agent.tree.id).phrases if not it.path]


def _blocks_with(index: Store, held: dict[int, Block], phrase: str) -> set[int]:
    """The blocks in which half of a phrase's words stand close together, as where it is said back in other words."""
    if not (terms := content_words(phrase)):
        return set(held)
    reach = len(phrase) // passages.LEAST_CHARS + 1
    near = Counter[tuple[int, int]]()  # terms, by block and stretch of passages; a stretch reaches into the next
    for term in terms:
        for block, packed in index.postings(term, term):
            stretches = {(it >> COUNT_BITS) // reach for it in array("I", packed)}
            near.update((block, it) for it in stretches | {it - 1 for it in stretches})
    return {block for (block, _), count in near.items() if 2 * count >= len(terms)}


def _stamps(db: Database) -> dict[int, int]:
    return dict(db.execute("SELECT block, stamp FROM message_blocks").fetchall())


def _last_seq(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'messages'").fetchone()[0])


def _end_of(block: int, last_seq: int) -> int:
    return min(last_seq, ((block + 1) << BLOCK_BITS) - 1)
