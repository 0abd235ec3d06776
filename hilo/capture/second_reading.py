"""Telling what a transcript gains by being read again from what is new in it.

An earlier Hilo took only the talk, and consolidation has been paid for that. So a step, or anything else that Hilo
passed over then, counts as covered if the talk before it was stored by an earlier capture.
"""

from dataclasses import replace
from datetime import datetime
from typing import Literal

from hilo.capture.log import Log
from hilo.capture.reader import Utterance

Standing = Literal["new", "covered", "unwanted"]

# Nothing is added after talk whose text was removed, or has passed its retention.
_AFTER: dict[str | None, Standing] = {None: "new", "kept": "covered", "dropped": "unwanted"}


class SecondReading:
    """One pass over one transcript. Give it every wanted message, in order."""

    def __init__(self, log: Log, last_capture_at: datetime | None, is_upgrade: bool) -> None:
        # Whether an earlier reader has been through the transcript.
        self.is_upgrade = is_upgrade
        self._log, self._last_capture_at = log, last_capture_at
        # By conversation: the talk that was met last, until it is looked up, and then what follows from it.
        self._talk: dict[str, Utterance] = {}
        self._standings: dict[str, Standing] = {}

    def standing_of(self, said: Utterance) -> Standing:
        if not said.is_addition:
            self._talk[said.conversation] = said
            return "new"
        if self._last_capture_at and said.at > self._last_capture_at:
            return "new"
        if talk := self._talk.pop(said.conversation, None):
            self._standings[said.conversation] = _AFTER[self._log.earlier(talk)]
        standing = self._standings.get(said.conversation, "covered" if self.is_upgrade else "new")
        # An approved plan used to be stored as the owner's words.
        if standing == "covered" and said.role == "assistant" and self._log.has(replace(said, role="user")):
            return "unwanted"
        return standing
