"""The messages around a search's best passages, read from the database as the caller may see them now."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from hilo.capture.messages import Message
from hilo.conversations.audience import Audience
from hilo.conversations.corpus import Corpus, Mask
from hilo.conversations.store import USER
from hilo.home.database import Database
from hilo.search.segment import Floats, Places

_BEFORE, _AFTER = 12, 36  # messages; what answers mostly follows what matches
_FARTHEST = 400  # messages from a passage to its prompt or to the closing reply
_NEIGHBOURS = (
    "SELECT seq, role FROM messages INDEXED BY messages_by_conversation WHERE agent = :agent AND conversation = :of"
    " AND (at, seq) {} ((SELECT at FROM messages WHERE seq = :seq), :seq) AND pruned IS NULL"
    f" ORDER BY at {{way}}, seq {{way}} LIMIT {_FARTHEST}"
)
_EARLIER, _LATER = _NEIGHBOURS.format("<", way="DESC"), _NEIGHBOURS.format(">", way="ASC")


class Reader:
    """Gives only the messages that are still on the record and that the caller may read."""

    def __init__(self, db: Database, agent: str, audience: Audience) -> None:
        self._db, self._agent, self._audience = db, agent, audience

    def read(self, seqs: Iterable[int]) -> list[Message]:
        sql = "SELECT * FROM messages NOT INDEXED WHERE seq IN (SELECT value FROM json_each(?)) AND agent = ?"
        rows = self._db.execute(sql, (json.dumps(list(seqs)), self._agent)).fetchall()
        return [it for it in map(Message.from_row, rows) if it.text and self._audience.may_read(it)]

    def around(self, message: Message) -> list[int]:
        """The `seq` of a message's neighbours, and of both ends of its exchange however long that is."""
        found, place = [], {"agent": self._agent, "of": message.conversation, "seq": message.seq}
        for sql, near in ((_EARLIER, _BEFORE), (_LATER, _AFTER)):
            walked, is_at_end = [], sql == _EARLIER and message.role == "user"
            with closing(self._db.execute(sql, place)) as rows:
                for seq, role in rows:
                    walked.append(seq)
                    if (is_at_end := is_at_end or role == "user") and len(walked) >= near:
                        break
            found += walked[:near] + walked[near:][-3:]
        return found


class Runs:
    """A division of the pool's passages into stretches, such as messages."""

    def __init__(self, opens: Mask) -> None:
        self.opens = opens
        self.starts = np.flatnonzero(opens)
        self.number: Places = opens.cumsum() - 1  # for each passage
        self.sizes = np.diff(self.starts, append=len(opens))

    def best(self, values: Floats) -> Floats:
        """For each passage, the highest value in its stretch."""
        best: Floats = np.maximum.reduceat(values, self.starts, axis=-1)[..., self.number]
        return best


class Pool(NamedTuple):
    """Passages in the order in which they were said, one conversation after another."""

    said: dict[int, Message]  # by `seq`
    places: Places  # in the corpus
    messages: Runs
    exchanges: Runs  # a prompt, and all that the agent said and did until the next one
    conversations: Runs


def pool_around(seeds: list[Message], reader: Reader, corpus: Corpus, allowed: Mask | None) -> Pool:
    near = {seq for seed in seeds for seq in reader.around(seed)}
    said = {it.seq: it for it in (*reader.read(near), *seeds)}
    conversations = defaultdict[tuple[str, str], list[int]](list)
    for it in sorted(said.values(), key=lambda it: (it.at, it.seq)):
        conversations[it.harness, it.conversation].append(it.seq)
    numbers = {seq: number for number, seqs in enumerate(conversations.values()) for seq in seqs}
    places = corpus.of_messages(list(numbers))
    places = places if allowed is None else places[allowed[places]]
    seqs, is_prompt = corpus.seq[places].tolist(), corpus.speaker[places] == USER
    opens_conversation = _changes([numbers[seq] for seq in seqs])
    opens_exchange = opens_conversation | (is_prompt & _changes(is_prompt.tolist()))
    return Pool(said, places, Runs(_changes(seqs)), Runs(opens_exchange), Runs(opens_conversation))


def _changes(values: list[int]) -> Mask:
    changes: Mask = np.diff(values, prepend=-1) != 0
    return changes
