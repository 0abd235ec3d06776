"""The messages around a search's best passages, read from the database as the caller may see them now."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hilo.capture.messages import Message
from hilo.conversations.audience import Audience
from hilo.conversations.corpus import Corpus, Mask
from hilo.conversations.store import USER
from hilo.home.database import Database
from hilo.search.segment import Places

_BEFORE, _AFTER = 10, 16  # messages; what answers mostly follows what matches
_AROUND = "SELECT * FROM messages WHERE agent = ? AND conversation = ? AND (at, seq) {} (?, ?) ORDER BY {} LIMIT {}"
_NEIGHBOURS = (_AROUND.format("<", "at DESC, seq DESC", _BEFORE), _AROUND.format(">", "at, seq", _AFTER))
_MOST_REFUSED = 2_000


@dataclass(frozen=True)
class Pool:
    """Passages in the order in which they were said, one conversation after another.

    An exchange is a prompt and all that the agent said and did until the next one.
    """

    messages: dict[int, Message]
    places: Places  # in the corpus
    # For each passage, the number of its message, exchange and conversation in the pool. They never fall.
    message: Places
    exchange: Places
    conversation: Places


class Reader:
    """Gives only messages that the caller may read."""

    def __init__(self, db: Database, agent: str, audience: Audience) -> None:
        self._db, self._agent, self._audience = db, agent, audience

    def first(self, seqs: Iterable[int], count: int) -> list[Message]:
        """The first `count` of those messages that are still there."""
        found, seen = list[Message](), set[int]()
        for seq in seqs:
            if len(found) == count or len(seen) - len(found) > _MOST_REFUSED:
                break
            if seq not in seen:
                seen.add(seq)
                found += self._read("SELECT * FROM messages WHERE seq = ? AND agent = ?", (seq, self._agent))
        return found

    def around(self, message: Message) -> list[Message]:
        (at,) = self._db.execute("SELECT at FROM messages WHERE seq = ?", (message.seq,)).fetchone() or ("",)
        place = (self._agent, message.conversation, at, message.seq)
        return [it for sql in _NEIGHBOURS for it in self._read(sql, place)]

    def _read(self, sql: str, arguments: tuple[object, ...]) -> list[Message]:
        rows = self._db.execute(sql, arguments).fetchall()
        return [it for it in map(Message.from_row, rows) if it.text and self._audience.may_read(it)]


def pool_around(seeds: list[Message], reader: Reader, corpus: Corpus, allowed: Mask | None) -> Pool:
    messages = {it.seq: it for seed in seeds for it in (seed, *reader.around(seed))}
    conversations = defaultdict[tuple[str, str], list[Message]](list)
    for it in sorted(messages.values(), key=lambda it: (it.at, it.seq)):
        conversations[it.harness, it.conversation].append(it)
    places = corpus.of_messages([it.seq for said in conversations.values() for it in said])
    if allowed is not None:
        places = places[allowed[places]]
    numbers = {it.seq: number for number, said in enumerate(conversations.values()) for it in said}
    conversation = np.array([numbers[seq] for seq in corpus.seq[places].tolist()], np.intp)
    opens_message, opens_conversation = _changes(corpus.seq[places].astype(np.intp)), _changes(conversation)
    is_prompt = corpus.speaker[places] == USER
    opens_exchange = opens_conversation | (is_prompt & _changes(is_prompt.astype(np.intp)))
    return Pool(messages, places, *(it.cumsum() - 1 for it in (opens_message, opens_exchange, opens_conversation)))


def _changes(values: Places) -> Mask:
    changes: Mask = np.diff(values, prepend=-1) != 0
    return changes
