"""Turning what a host said into stored messages: redacted, and each stored only once."""

import json
import re
import sqlite3
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property, lru_cache, partial
from typing import Literal

from hilo import clock
from hilo.capture import messages, removed, rewound
from hilo.capture.messages import Entry
from hilo.capture.reader import Utterance
from hilo.capture.rewound import Rewound
from hilo.capture.storable import MAX_NAME_CHARS, Mask, clean_name, clean_text, digest
from hilo.home.database import Database
from hilo.host_registry import HOSTS
from hilo.memory.agent import Agent
from hilo.memory.purged import MARK, Purged
from hilo.text.patterns import regex
from hilo.text.private import without_private

_PURGED_PART = regex(rf"{re.escape(MARK)} *|#{{2,}}")


class ChangedWordsError(Exception):
    """A message that is already stored has come again with other words."""


class Log:
    """One agent's messages from one host."""

    def __init__(
        self, db: Database, agent: Agent, harness: str, ids_are_unique: bool, began_at: int | None = None
    ) -> None:
        """`began_at` is the first `seq` of an interrupted capture that this one goes on with."""
        self._db, self._key, self._ids_are_unique = db, (agent.name, harness), ids_are_unique
        self._settings, self._newest_before = agent.settings, began_at - 1 if began_at else messages.newest(db)
        self._knows_rewinds = rewound.any_of(db, agent.name)
        messages.prepare_to_add(db)
        self._cleared = agent.tree.cleared_findings
        # A purge or a removal holds the capture lock, so none can come while this log is in use.
        self._purged = Purged.load(db) or None
        self._removed = removed.of_agent(db, agent.name)
        self._is_export = harness in HOSTS and HOSTS[harness].is_export
        self._name = lru_cache(4096)(self._clean_name)

    def identity(self, said: Utterance) -> str:
        return digest(said.id) if self._ids_are_unique else digest(said.conversation, said.role, said.id)

    def has(self, said: Utterance) -> bool:
        """Whether the message is stored, by a quick look that needs no redaction. Only `add` catches every copy."""
        stored = self._stored(self.identity(said))
        return stored is not None and (self._ids_are_unique or stored["at"] == clock.stamp(said.at))

    def earlier(self, said: Utterance) -> Literal["kept", "dropped"] | None:
        """What has become of the message's text, if an earlier capture stored it."""
        stored = self._copy(self.identity(said), clock.stamp(said.at))
        if not stored or stored["seq"] > self._newest_before:
            return None
        # A client drops the text of all that it has sent.
        return "dropped" if stored["pruned"] and not self._settings.on_main_node else "kept"

    def entry(self, said: Utterance, workspace: str | None, project: int | None = None) -> Entry:
        role, user = said.role, said.user
        # The agent may only be talking about the tag.
        shown = without_private(said.text, unclosed_too=role == "user")
        # A named speaker's turn stays even if all of it is private, because the reply is filed as theirs.
        text = clean_text(shown or ("[private]" if user else ""), self._mask)
        return Entry(
            self.identity(said),
            self._clean_name(said.id),
            self._name(said.conversation),
            role,
            self._purged.scrub_message(text) if self._purged else text,
            clock.stamp(said.at),
            workspace and self._name(workspace),
            user and self._name(user),
            project,
        )

    def add(self, entry: Entry, captured_at: str, *, is_covered: bool = False) -> bool:
        """Store the entry, or return False if it is a copy or not to be kept.

        `is_covered` is for what a second reading adds. Call this in the transaction that moves the cursor.
        """
        is_wanted = entry.text and (entry.role != "tool" or self._settings.capture_steps)
        if not is_wanted or (is_covered and self._is_expired(entry)):
            return False
        if self._is_rewound(entry.identity, entry.at):
            return False
        removal = self._removed.get(entry.conversation)
        if is_removed := removal and removal.covers(entry.at):
            self._withdraw_copies(entry, removal.at)
        identity = entry.identity if self._ids_are_unique else self._free_identity(entry)
        if identity is None:
            return False
        stored = entry if identity == entry.identity else entry._replace(identity=identity)
        if is_removed:
            messages.add_withdrawn(self._db, *self._key, stored, captured_at)
            return False
        is_new = messages.add(self._db, *self._key, stored, captured_at)
        if is_new and is_covered:
            # On a client the message stays pending, since it has yet to be sent.
            seq, is_done = messages.last_added(self._db), not self._settings.on_main_node
            messages.cover(self._db, seq, len(entry.text), whole=is_done, read=True)
        return is_new

    def are_plain(self, entries: Sequence[Entry]) -> bool:
        """Whether identities alone decide which entries are stored, so that `add_all` may take them."""
        if not self._ids_are_unique or (self._removed and any(it.conversation in self._removed for it in entries)):
            return False
        return not (self._knows_rewinds and rewound.any_among(self._db, *self._key, [it.identity for it in entries]))

    def add_all(self, entries: Sequence[Entry], captured_at: str) -> int:
        """Store plain entries at half the cost of adding each, and return how many were new."""
        return messages.add_all(self._db, *self._key, [it for it in entries if it.text], captured_at)

    def entitle(self, conversation: str, title: str, committed: int) -> None:
        """Give a stored conversation its host's title, cleaned as a message is."""
        text = clean_text(without_private(title, unclosed_too=True), self._mask)
        if text := " ".join((self._purged.scrub(text) if self._purged else text).split())[:MAX_NAME_CHARS]:
            messages.entitle(self._db, self._key[0], self._name(conversation), text, committed)

    def copies(self, entries: Sequence[Entry]) -> list[int]:
        """The `seq` of each stored message that one of these entries repeats."""
        if self._ids_are_unique:
            same = "agent = ? AND harness = ? AND identity IN (SELECT value FROM json_each(?))"
            identities = json.dumps([it.identity for it in entries if it.text])
            found = self._db.execute(f"SELECT seq FROM messages WHERE {same}", (*self._key, identities))
            return [seq for (seq,) in found]
        return [stored["seq"] for it in entries for stored in self._in_other_conversations(it)]

    def withdraw(self, identity: str, at: str, *, keeps_lines: bool = False) -> None:
        """Take back a message, stored or not. With `keeps_lines`, what runs have made of it stays in the notes."""
        present = self._after_rewinds(identity, at)
        identity = present if self._stored(present) else identity
        stored, self._knows_rewinds = self._copy(identity, at), True
        is_unsettled = stored and (self._settings.on_main_node or not keeps_lines)
        seq = stored["seq"] if stored and is_unsettled else None
        rewound.add(self._db, self._key[0], self._as_rewound(identity, at), seq)
        if stored:
            messages.withdraw(self._db, [stored["seq"]])

    def restore(self, entry: Entry, captured_at: str) -> bool:
        """Store a message again if it was withdrawn. It counts as new, so the next run puts its lines back."""
        identity = self._after_rewinds(entry.identity, entry.at)
        is_due = identity != entry.identity and not self._is_expired(entry)
        return is_due and self.add(entry._replace(identity=identity), captured_at)

    @cached_property
    def _mask(self) -> Mask:
        # Most captures find nothing new, and need not load the rules.
        from hilo.memory.credentials import redact

        return partial(redact, cleared=self._cleared)

    def _after_rewinds(self, identity: str, at: str) -> str:
        """A withdrawn identity stays so, here and on a main node. A restored message takes the next in its series."""
        while self._is_rewound(identity, at):
            identity = digest(identity, "restored")
        return identity

    def _withdraw_copies(self, entry: Entry, removed_at: str) -> None:
        """A fork that was read first has stored a removed conversation's later messages as its own."""
        if self._ids_are_unique:
            same, values = "identity = ?", [entry.identity]
        else:
            same, values = (
                "harness <> 'claude-code' AND id = ? AND at = ? AND text = ?",
                [entry.id, entry.at, entry.text],
            )
        sql = f"SELECT seq FROM messages WHERE agent = ? AND harness = ? AND {same} AND captured_at > ? AND text <> ''"
        if copies := [seq for (seq,) in self._db.execute(sql, (*self._key, *values, removed_at))]:
            messages.withdraw(self._db, copies)

    def _is_rewound(self, identity: str, at: str) -> bool:
        return self._knows_rewinds and rewound.includes(self._db, self._key[0], self._as_rewound(identity, at))

    def _as_rewound(self, identity: str, at: str) -> Rewound:
        return Rewound(self._key[1], identity, at)

    def _is_expired(self, entry: Entry) -> bool:
        days = self._settings.retention_days
        return bool(days) and entry.at < clock.stamp(clock.now() - timedelta(days=days))

    def _copy(self, identity: str, at: str) -> sqlite3.Row | None:
        stored = self._stored(identity)
        if stored and not self._ids_are_unique and at not in (stored["at"], stored["claimed_at"]):
            return self._stored(digest(identity, at))
        return stored

    def _clean_name(self, name: str) -> str:
        cleaned = clean_name(name, self._mask)
        return self._purged.scrub(cleaned) if self._purged else cleaned

    def _free_identity(self, entry: Entry) -> str | None:
        """The identity to store under; None for a copy. An id reused with another time and text is a new message."""
        for identity in (entry.identity, digest(entry.identity, entry.at)):
            if (stored := self._stored(identity)) is None:
                return None if self._in_other_conversations(entry) else identity
            # A pruned message's digest no longer fits once some of its words are purged.
            if self._says_the_same(stored, entry) or (stored["pruned"] and stored["at"] == entry.at):
                return None
            if stored["at"] == entry.at:
                break
        raise ChangedWordsError

    def _stored(self, identity: str) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self._db.execute(
            "SELECT seq, text, at, claimed_at, pruned FROM messages WHERE agent = ? AND harness = ? AND identity = ?",
            (*self._key, identity),
        ).fetchone()
        return row

    def _in_other_conversations(self, entry: Entry) -> list[sqlite3.Row]:
        alike = self._db.execute(
            "SELECT seq, identity, conversation, text, at, pruned FROM messages INDEXED BY messages_by_host_id"
            " WHERE harness <> 'claude-code'"
            " AND agent = ? AND harness = ? AND id = ? AND at = ? AND role = ? AND workspace IS ? AND user IS ?"
            " AND conversation <> ?",
            (*self._key, entry.id, entry.at, entry.role, entry.workspace, entry.user, entry.conversation),
        )
        return [it for it in alike.fetchall() if self._says_the_same(it, entry) and not self._was_edited_away(it)]

    def _was_edited_away(self, stored: sqlite3.Row) -> bool:
        """In an export, an edit takes a message out of one chat. A chat that was branched from it still has it."""
        is_in_a_kept_chat = self._is_export and stored["conversation"] not in self._removed
        return is_in_a_kept_chat and self._is_rewound(stored["identity"], stored["at"])

    def _says_the_same(self, stored: sqlite3.Row, entry: Entry) -> bool:
        if stored["pruned"]:
            return bool(stored["pruned"] == digest(entry.text))
        text = stored["text"]
        if self._purged and len(text) == len(entry.text):
            # A purge may have blanked characters inside a word that capture leaves whole, so those match anything.
            text = _PURGED_PART.sub(lambda gap: entry.text[gap.start() : gap.end()], text)
        return bool(text == entry.text)
