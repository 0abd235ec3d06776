"""Giving passages their vectors: newest first, and only ever with a model that runs on this machine."""

import math
import time
from collections.abc import Iterator
from functools import partial

from hilo.conversations import index, passages, store
from hilo.conversations.audience import has_messages
from hilo.conversations.masking import Masking
from hilo.conversations.store import Entry, Store
from hilo.conversations.traits import Trait
from hilo.home import database
from hilo.home.database import Database
from hilo.index.local_embedder import LocalEmbedder
from hilo.index.vectors import Progress, packed
from hilo.memory.agent import Agent

# Every search reads all of them, at 388 bytes each. Older passages are found by their words.
MOST_VECTORS = 150_000
_LEAST_CHARS = 30  # "Yes, do that." means nothing by itself
_BATCH = 128


def embedder_of(agent: Agent) -> LocalEmbedder | None:
    settings = agent.settings
    return LocalEmbedder(settings.embedder_model) if settings.semantic and settings.embedder == "local" else None


def earns_vector(entry: Entry) -> bool:
    return entry.chars >= _LEAST_CHARS and not entry.traits & Trait.EDIT.value


def has_work(db: Database, agent: Agent) -> bool:
    """Whether any words or vectors are behind the messages. No model is loaded."""
    exists, embedder = store.index_file(agent).exists(), embedder_of(agent)
    if not index.is_wanted(agent):
        return exists
    if not exists:
        return has_messages(db, agent)

    def is_behind(opened: Store) -> bool:
        blocks = opened.blocks().values()
        lacks_vectors = embedder and (opened.model() != embedder.edition or not all(it.is_embedded for it in blocks))
        return bool(lacks_vectors) or not index.is_current(opened, db, agent)

    return index.using(agent, is_behind)


def embed(agent: Agent, seconds: float = math.inf, progress: Progress | None = None) -> bool:
    """Embed the indexed passages that lack a vector, for about that long. True if none is left."""
    if not ((embedder := embedder_of(agent)) and store.index_file(agent).exists()):
        return True
    with database.connect(agent.home) as db:
        return index.using(agent, partial(_embed, db, agent, embedder, time.monotonic() + seconds, progress))


def _embed(
    db: Database, agent: Agent, embedder: LocalEmbedder, deadline: float, progress: Progress | None, opened: Store
) -> bool:
    embedder.prepare()  # first, because a download settles the edition
    if opened.model() != embedder.edition:
        with opened.writing():
            opened.change_model(embedder.edition)
    blocks, wanted = opened.blocks(), dict(_wanted(opened))
    done, total = 0, sum(map(len, wanted.values()))
    for block, entries in wanted.items():
        for start in range(0, len(entries), _BATCH):
            if done and time.monotonic() > deadline:
                return False
            if progress:
                progress(done, total)
            texts = _texts(db, agent, batch := entries[start : start + _BATCH])
            vectors = packed(embedder.embed(list(texts.values()))) if texts else []
            with opened.writing():
                # A purge may have come meanwhile, and a vector of what it removed must not be written after it.
                if (now := opened.blocks().get(block)) is None or now.stamp != blocks[block].stamp:
                    return False
                opened.add_vectors(block, zip(texts, vectors, strict=True))
            done += len(batch)
        with opened.writing():
            opened.note_embedded(block, blocks[block].through)
    if progress and total:
        progress(total, total)
    return True


def _wanted(opened: Store) -> Iterator[tuple[int, list[Entry]]]:
    """For each block that may lack vectors, the passages that do. Blocks past the most vectors lose theirs."""
    room = MOST_VECTORS
    # An import stores old conversations after new ones, so a block's number does not tell its age.
    by_age = sorted(opened.blocks().items(), key=lambda it: (opened.last_said(it[0]), it[0]))
    for number, block in reversed(by_age):
        if room <= 0:
            if not block.is_embedded or opened.vector_count(number):
                with opened.writing():
                    opened.drop_vectors(number)
            continue
        room -= opened.vector_count(number)
        if not block.is_embedded:
            held = opened.embedded_marks(number)
            lacking = {it.mark: it for it in opened.entries(number) if earns_vector(it) and it.mark not in held}
            room -= len(lacking)
            yield number, sorted(lacking.values(), key=lambda it: -it.at)


def _texts(db: Database, agent: Agent, entries: list[Entry]) -> dict[int, str]:
    """The passages that still read as they were indexed, by mark. In order of length, which spares padding."""
    forgotten, found = Masking.load(db, agent.tree.id), {}
    for entry in sorted(entries, key=lambda it: it.chars):
        (text,) = db.execute("SELECT text FROM messages WHERE seq = ?", (entry.seq,)).fetchone() or ("",)
        shown = forgotten.masked(text, entry.seq, entry.start, entry.start + entry.chars)
        if passages.mark(shown) == entry.mark:
            found[entry.mark] = shown
    return found
