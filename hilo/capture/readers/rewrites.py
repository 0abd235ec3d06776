"""Following a file of JSON lines from which the host deletes the turns that are taken back."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from hilo import clock
from hilo.capture.messages import Role
from hilo.capture.reader import Chunk, Utterance
from hilo.capture.readers.lines import Found, Parser, Position, follow
from hilo.capture.readers.records import Record

# A cursor remembers this many messages, so a rewind further back than that is not seen.
MOST_REMEMBERED = 500
# The note in which a parser keeps the time of the latest rewind that the host has announced.
REWOUND_AT = "rewound_at"


class Seen(NamedTuple):
    """What it takes to withdraw a message that is no longer there to be read."""

    id: str
    role: Role
    at: str

    @classmethod
    def of(cls, said: Utterance) -> "Seen":
        return cls(said.id, said.role, clock.stamp(said.at))

    def withdrawn(self, conversation: str, folder: str | None) -> Utterance:
        at = datetime.fromisoformat(self.at)
        return Utterance(self.id, conversation, self.role, "", at, folder, is_withdrawn=True)


def follow_rewritten(file: str, position: str | None, parse: Parser) -> Iterator[Chunk]:
    """Like `follow`, for a file of one conversation. After a rewrite it yields only what is new or taken back."""
    reading = _Reading(json.loads(position) if position else {}, parse)
    for chunk in follow(file, reading.lines, reading.parse):
        yield reading.settled(chunk)


class _Reading:
    def __init__(self, saved: Record, parse: Parser) -> None:
        self.lines: str | None = saved.get("lines")
        self._parse = parse
        # The latest messages of the file, and those of an earlier version that have not been met again.
        self._present = [Seen(*it) for it in saved.get("present", ())]
        self._missing = [Seen(*it) for it in saved.get("missing", ())]
        self._conversation: str = saved.get("conversation", "")
        self._has_survivor: bool = saved.get("has_survivor", False)
        # The time of the file's last message, if that is a new one.
        self._newest: str = saved.get("newest", "")
        self._position: Position | None = None

    def parse(self, record: Record, position: Position) -> Found | Utterance | None:
        if self._position is None and not position.last_message_line:
            self._missing = [*self._present, *self._missing][-MOST_REMEMBERED:]
            self._present, self._has_survivor, self._newest = [], False, ""
        self._position = position
        return self._parse(record, position)

    def settled(self, chunk: Chunk) -> Chunk:
        said = list(filter(self._is_new, chunk.utterances))
        if chunk.finished and self._position and self._are_taken_back(self._position):
            said[:0] = (it.withdrawn(self._conversation, self._position.session_folder) for it in self._missing)
            self._missing = []
        del self._present[:-MOST_REMEMBERED]
        state = {
            "lines": chunk.position,
            "present": self._present,
            "missing": self._missing,
            "conversation": self._conversation,
            "has_survivor": self._has_survivor,
            "newest": self._newest,
        }
        return replace(chunk, utterances=said, position=json.dumps(state))

    def _is_new(self, said: Utterance) -> bool:
        place = next((place for place, it in enumerate(self._missing) if it.id == said.id), None)
        if place is None:
            self._present.append(seen := Seen.of(said))
            self._conversation, self._newest = said.conversation, seen.at
            return True
        # A rewind takes only the end away. What is gone before a surviving message was dropped for another reason.
        self._present.append(self._missing[place])
        del self._missing[: place + 1]
        self._has_survivor, self._newest = True, ""
        return False

    def _are_taken_back(self, position: Position) -> bool:
        """A file that is merely shorter may be half written or an older copy, so something must take their place."""
        if not self._missing:
            return False
        since = self._missing[0].at
        if position.notes.get(REWOUND_AT, "") >= since:
            return True
        # With several turns gone and none left, the host may as well have compacted them.
        return self._newest >= since and (self._has_survivor or sum(it.role == "user" for it in self._missing) == 1)
