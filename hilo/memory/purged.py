"""Knowing purged text when it comes again, without keeping it.

A purge keeps the folded text's length, the sum of its bytes, a salted digest, and an anchor: a few bits that depend on
its first bytes. One pass over a message finds the anchors of all purges, and only there is a digest worked out.
"""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, compress, count, islice
from operator import sub
from zlib import crc32

from hilo import clock
from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.memory.changes import Change, Draft
from hilo.text import whole_words
from hilo.text.folded import Span, escaped_offsets, fold, unescaped, unfolded

MARK = "[purged]"
# The shortest folded text that can be purged. An anchor is made from this many bytes.
FEWEST_BYTES = 6
# More bits would help someone who has the database to guess a text piece by piece.
_ANCHOR_MASK = 2**14 - 1
_ESCAPE_DEPTH = 3
_STRETCH = 1_000_000


@dataclass(frozen=True)
class Fingerprint:
    """Enough to recognise one purged text, and not enough to read it."""

    length: int
    total: int
    salt: bytes
    digest: bytes
    anchor: int | None = None
    # Salted digests of the text's spellings. Without them, any whole words with the same letters match.
    spellings: bytes | None = None
    # The folded text itself. Only the purging process has it, and finds the text much faster with it.
    folded: bytes | None = field(default=None, repr=False)

    @classmethod
    def of(cls, folded: bytes, spellings: Iterable[str] = ()) -> "Fingerprint":
        salt, anchor = secrets.token_bytes(16), crc32(folded[:FEWEST_BYTES]) & _ANCHOR_MASK
        digests = b"".join(sorted(_digest(salt, folded + it.encode()) for it in spellings))
        return cls(len(folded), sum(folded), salt, _digest(salt, folded), anchor, digests or None, folded)

    @classmethod
    def of_text(cls, text: str) -> "Fingerprint":
        return cls.of(fold(text), (f"\0{it}" for it in whole_words.spellings_of(text)))

    def starts_at(self, folded: bytes, start: int) -> bool:
        return _digest(self.salt, folded[start : start + self.length]) == self.digest

    def is_meant(self, text: str, start: int, stop: int) -> bool:
        """Whether the letters at `start:stop` are the purged text, and not part of other words."""
        if len(folded := fold(text[start:stop])) != self.length:
            return False  # they end within a character, such as a Korean syllable
        if whole_words.is_key(text, start, stop):
            return True
        spelt = (_digest(self.salt, folded + f"\0{it}".encode()) for it in whole_words.spellings_at(text, start, stop))
        known = self.spellings
        return whole_words.is_whole_words(text, start, stop) and (not known or any(it in known for it in spelt))


class _Finder:
    """Finds where folded text has the letters of any purge."""

    def __init__(self, fingerprints: Iterable[Fingerprint]) -> None:
        self._known: list[tuple[bytes, Fingerprint]] = []
        self._by_anchor = defaultdict[int, list[Fingerprint]](list)
        self._by_length_and_total = defaultdict[int, dict[int, list[Fingerprint]]](dict)
        for it in fingerprints:
            if it.folded:
                self._known.append((it.folded, it))
            elif it.anchor is not None:
                self._by_anchor[it.anchor].append(it)
            else:
                self._by_length_and_total[it.length].setdefault(it.total, []).append(it)

    def starts_in(self, folded: bytes) -> Iterator[tuple[int, Fingerprint]]:
        for wanted, fingerprint in self._known:
            start = -1
            while (start := folded.find(wanted, start + 1)) >= 0:
                yield start, fingerprint
        if self._by_anchor:
            yield from self._at_anchors(folded)
        if self._by_length_and_total:
            yield from self._at_totals(folded)

    def _at_anchors(self, folded: bytes) -> Iterator[tuple[int, Fingerprint]]:
        by_anchor = self._by_anchor
        for start in range(len(folded) - FEWEST_BYTES + 1):
            if (anchor := crc32(folded[start : start + FEWEST_BYTES]) & _ANCHOR_MASK) in by_anchor:
                yield from ((start, it) for it in by_anchor[anchor] if it.starts_at(folded, start))

    def _at_totals(self, folded: bytes) -> Iterator[tuple[int, Fingerprint]]:
        """Purges without an anchor cost a pass for each length among them."""
        longest = max(self._by_length_and_total)
        for offset in range(0, len(folded), _STRETCH):
            sums = [0, *accumulate(folded[offset : offset + _STRETCH + longest - 1])]
            for length, by_total in self._by_length_and_total.items():
                totals = map(sub, islice(sums, length, length + _STRETCH), sums)
                for at in compress(count(), map(by_total.__contains__, totals)):
                    alike = by_total[sums[at + length] - sums[at]]
                    yield from ((offset + at, it) for it in alike if it.starts_at(folded, offset + at))


@dataclass(frozen=True)
class Purged:
    """Some purged texts, in the order in which they were purged."""

    fingerprints: Sequence[Fingerprint]

    @classmethod
    def load(cls, db: Database, *, unfinished_only: bool = False) -> "Purged":
        # A restore reads the replaced home's database as it is, which may be without the last columns.
        rows = db.execute("SELECT * FROM purges WHERE NOT (? AND finished) ORDER BY id", (unfinished_only,))
        return cls([Fingerprint(*row[2:6], *row[7:]) for row in rows])

    def store(self, db: Database) -> None:
        """Record these purges as unfinished."""
        db.executemany(
            "INSERT INTO purges (at, length, total, salt, digest, anchor, spellings) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (clock.stamp(), it.length, it.total, it.salt, it.digest, it.anchor, it.spellings)
                for it in self.fingerprints
            ],
        )

    def __bool__(self) -> bool:
        return bool(self.fingerprints)

    def has_letters_in(self, text: str, depth: int = _ESCAPE_DEPTH) -> bool:
        """A quick test for a purged text's letters, which also matches inside other words."""
        if next(self._finder.starts_in(fold(text)), None):
            return True
        return depth > 0 and (inner := unescaped(text)) != text and self.has_letters_in(inner, depth - 1)

    def is_in(self, text: str) -> bool:
        return bool(self) and any(is_meant for _, is_meant in self.matches(text))

    def matches(self, text: str, depth: int = _ESCAPE_DEPTH) -> Iterator[tuple[Span, bool]]:
        """Each place with a purged text's letters, plain or escaped, and whether it is that text."""
        if starts := list(self._finder.starts_in(fold(text))):
            spans = unfolded(text, [(start, start + it.length) for start, it in starts])
            yield from ((span, it.is_meant(text, *span)) for span, (_, it) in zip(spans, starts, strict=True))
        if depth and (inner := unescaped(text)) != text and (found := list(self.matches(inner, depth - 1))):
            offsets = escaped_offsets(text)
            yield from (((offsets[start], offsets[stop]), is_meant) for (start, stop), is_meant in found)

    def scrub(self, text: str, mark: Callable[[str], str] = lambda found: MARK) -> str:
        return marked(text, (span for span, is_meant in self.matches(text) if is_meant), mark) if self else text

    def scrub_message(self, text: str) -> str:
        """Scrub a message without changing its length, because frozen batches refer to offsets in it."""
        return self.scrub(text, lambda found: padded_mark(len(found)))

    def scrub_path(self, path: str) -> str:
        scrubbed, suffix = self.scrub(path), "." + path.rpartition(".")[2]
        return scrubbed + suffix if suffix in (".md", ".markdown") and not scrubbed.endswith(suffix) else scrubbed

    def kept_out_of(self, draft: Draft) -> Draft:
        """The draft without purged text. A note in which a person has typed the text again keeps it."""
        renamed = {it.path: self.scrub_path(it.path) for it in draft.changes if it.before is None}

        def cleared(change: Change) -> Change:
            after = change.after and (change.after if self.is_in(change.before or "") else self.scrub(change.after))
            return replace(change, path=renamed.get(change.path, change.path), after=after)

        evidence = [
            replace(it, path=renamed.get(it.path, it.path), line=self.scrub(it.line), quote=self.scrub(it.quote))
            for it in draft.evidence
        ]
        changes = list(map(cleared, draft.changes))
        return replace(draft, summary=self.scrub(draft.summary), changes=changes, evidence=evidence)

    @cached_property
    def _finder(self) -> _Finder:
        return _Finder(self.fingerprints)


def require_finished(db: Database) -> None:
    if Purged.load(db, unfinished_only=True):
        raise HiloError("A purge was cut off before it had finished.", "Run `hilo purge --finish` first.")


def mark_finished(db: Database) -> None:
    db.execute("UPDATE purges SET finished = 1")


def padded_mark(length: int) -> str:
    return MARK.ljust(length) if length >= len(MARK) else "#" * length


def marked(text: str, spans: Iterable[Span], mark: Callable[[str], str]) -> str:
    pieces, copied_to = [], 0
    for start, stop in sorted(spans, key=lambda span: (span[0], -span[1])):
        if stop > copied_to:
            pieces += [text[copied_to:start], mark(text[max(start, copied_to) : stop])]
            copied_to = stop
    return "".join([*pieces, text[copied_to:]])


def _digest(salt: bytes, content: bytes) -> bytes:
    return hashlib.sha256(salt + content).digest()
