"""Knowing purged text when it comes again, without keeping it.

Text is compared folded: without letter case, accents, spacing, dashes, quotation marks or emphasis. A purge keeps
the folded text's length, the sum of its bytes and a salted digest. The sum slides along a message at little cost,
and only where it fits is the digest worked out.
"""

import hashlib
import re
import secrets
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate, compress, count, islice
from operator import sub
from urllib.parse import unquote

from hilo import clock
from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.memory.changes import Change, Draft

MARK = "[purged]"
_IGNORED = bytes(range(33)) + b"\x7f-_*`~\"'\\"
_IGNORED_CATEGORIES = ("Mn", "Cf", "Cc", "Pd", "Pi", "Pf", "Zs", "Zl", "Zp")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\[nrt/\\]|%[0-7][0-9A-Fa-f]"
    r"|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}"
)
_ESCAPE_DEPTH = 3
_STRETCH = 1_000_000

Span = tuple[int, int]


@dataclass(frozen=True)
class Fingerprint:
    length: int
    total: int
    salt: bytes
    digest: bytes
    # Known only to the process that purges, which it makes much faster.
    folded: bytes | None = field(default=None, repr=False)

    @classmethod
    def of(cls, folded: bytes) -> "Fingerprint":
        salt = secrets.token_bytes(16)
        return cls(len(folded), sum(folded), salt, hashlib.sha256(salt + folded).digest(), folded)

    def starts_in(self, folded: bytes) -> Iterator[int]:
        if self.folded:
            start = -1
            while (start := folded.find(self.folded, start + 1)) >= 0:
                yield start
            return
        for offset in range(0, len(folded) - self.length + 1, _STRETCH):
            sums = [0, *accumulate(folded[offset : offset + _STRETCH + self.length - 1])]
            totals = map(sub, islice(sums, self.length, None), sums)
            for start in compress(count(offset), map(self.total.__eq__, totals)):
                if hashlib.sha256(self.salt + folded[start : start + self.length]).digest() == self.digest:
                    yield start


@dataclass(frozen=True)
class Purged:
    """Some purged texts, in the order in which they were purged."""

    fingerprints: Sequence[Fingerprint]

    @classmethod
    def load(cls, db: Database, *, unfinished_only: bool = False) -> "Purged":
        rows = db.execute(
            "SELECT length, total, salt, digest FROM purges WHERE NOT (? AND finished) ORDER BY id", (unfinished_only,)
        )
        return cls([Fingerprint(*row) for row in rows])

    def store(self, db: Database) -> None:
        """As unfinished purges."""
        db.executemany(
            "INSERT INTO purges (at, length, total, salt, digest) VALUES (?, ?, ?, ?, ?)",
            [(clock.stamp(), it.length, it.total, it.salt, it.digest) for it in self.fingerprints],
        )

    def __bool__(self) -> bool:
        return bool(self.fingerprints)

    def is_in(self, text: str, depth: int = _ESCAPE_DEPTH) -> bool:
        folded = fold(text)
        if any(next(it.starts_in(folded), None) is not None for it in self.fingerprints):
            return True
        return bool(depth and _ESCAPE.search(text)) and self.is_in(_ESCAPE.sub(_unescaped, text), depth - 1)

    def scrub(self, text: str, mark: Callable[[str], str] = lambda found: MARK) -> str:
        if not (self and self.is_in(text)):
            return text
        for fingerprint in self.fingerprints:
            pieces, copied_to = [], 0
            for start, stop in sorted(_spans(fingerprint, text, _ESCAPE_DEPTH)):
                if stop > copied_to:
                    pieces += [text[copied_to:start], mark(text[max(start, copied_to) : stop])]
                    copied_to = stop
            text = "".join([*pieces, text[copied_to:]])
        return text

    def scrub_message(self, text: str) -> str:
        """Every other character keeps its offset, because frozen batches cut messages by those."""
        return self.scrub(text, lambda found: padded_mark(len(found)))

    def scrub_path(self, path: str) -> str:
        scrubbed, suffix = self.scrub(path), "." + path.rpartition(".")[2]
        return scrubbed + suffix if suffix in (".md", ".markdown") and not scrubbed.endswith(suffix) else scrubbed

    def kept_out_of(self, draft: Draft) -> Draft:
        """Hilo never writes purged text. A note in which a person has typed it again is theirs, and keeps it."""
        renamed = {it.path: self.scrub_path(it.path) for it in draft.changes if it.before is None}

        def cleared(change: Change) -> Change:
            after = change.after and (change.after if self.is_in(change.before or "") else self.scrub(change.after))
            return replace(change, path=renamed.get(change.path, change.path), after=after)

        sources = [
            replace(it, path=renamed.get(it.path, it.path), line=self.scrub(it.line), quote=self.scrub(it.quote))
            for it in draft.sources
        ]
        changes = list(map(cleared, draft.changes))
        return replace(draft, summary=self.scrub(draft.summary), changes=changes, sources=sources)


def require_finished(db: Database) -> None:
    if Purged.load(db, unfinished_only=True):
        raise HiloError("A purge was cut off before it had finished.", "Run `hilo purge --finish` first.")


def padded_mark(length: int) -> str:
    return MARK.ljust(length) if length >= len(MARK) else "#" * length


def fold(text: str) -> bytes:
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _fold_character(found[0]), text)
    return text.encode(errors="surrogatepass").lower().translate(None, _IGNORED)


@cache
def _fold_character(character: str) -> str:
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(it for it in decomposed if unicodedata.category(it) not in _IGNORED_CATEGORIES)


def _spans(fingerprint: Fingerprint, text: str, depth: int) -> Iterator[Span]:
    """Where the text holds it, as it is or escaped as in JSON or a URL."""
    if starts := list(fingerprint.starts_in(fold(text))):
        widths = {character: len(fold(character)) for character in set(text)}
        ends = list(accumulate(map(widths.__getitem__, text)))
        for start in starts:
            stop = bisect_left(ends, start + fingerprint.length) + 1
            while stop < len(text) and unicodedata.category(text[stop]) == "Mn":
                stop += 1
            yield bisect_right(ends, start), stop
    if (
        depth
        and _ESCAPE.search(text)
        and (inner := list(_spans(fingerprint, _ESCAPE.sub(_unescaped, text), depth - 1)))
    ):
        sizes, copied_to = [0], 0
        for escape in _ESCAPE.finditer(text):
            sizes += [1] * (escape.start() - copied_to) + [len(escape[0])]
            copied_to = escape.end()
        offsets = list(accumulate(sizes + [1] * (len(text) - copied_to)))
        yield from ((offsets[start], offsets[stop]) for start, stop in inner)


def _unescaped(escape: re.Match[str]) -> str:
    """Always one character."""
    text = escape[0]
    if text[0] == "%":
        return unquote(text)[0]
    if text[1] == "u":
        return bytes.fromhex(text.replace("\\u", "")).decode("utf-16-be", "replace")[0]
    return " " if text[1] in "nrt" else text[1]
