"""Find and mask credentials in text, offline and in linear time."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from hilo.memory.credentials import carriers, formats, labels, private_keys, tables
from hilo.memory.credentials.needles import Span, lowered
from hilo.memory.credentials.sieve import Sieve

__all__ = ["RULES_VERSION", "Finding", "find_credentials", "fingerprint", "redact"]

# The index stores this number: raise it whenever a rule changes, so that notes are masked afresh.
RULES_VERSION = 4
MOST_PASSES = 5
# One line of a private key, without the indentation or quotation marks around it.
KEY_MATERIAL = r"[A-Za-z0-9+/=](?:.*[A-Za-z0-9+/=])?"
_SIEVE = Sieve(rule.SIGN for rule in (private_keys, formats, carriers, labels, tables))


@dataclass(frozen=True)
class Finding:
    """Where a credential is, never what it is. Only a private key spans lines; `line` is its first, from 1."""

    kind: str
    start: int
    end: int
    line: int
    fingerprint: str


def fingerprint(value: str) -> str:
    """A name for a value that is the same in every note, whatever its line ends and indentation."""
    return hashlib.sha256(" ".join(value.split()).encode(errors="surrogatepass")).hexdigest()[:32]


def find_credentials(text: str, cleared: Collection[str] = ()) -> list[Finding]:
    """The credentials in the text, in order and without overlaps, less those whose fingerprint is cleared."""
    return [] if _SIEVE.rules_out(text) else _findings(text, cleared)


def redact(text: str, cleared: Collection[str] = ()) -> str:
    """The text with each secret replaced by `[redacted KIND]`; all else, line ends included, stays as it is."""
    if _SIEVE.rules_out(text):
        return text
    # A mask changes what its neighbours stand next to, which can show one of them to be a secret too.
    for _ in range(MOST_PASSES):
        findings = _findings(text, cleared)
        if not findings:
            break
        text = _masked(text, findings)
    return text


def _findings(text: str, cleared: Collection[str]) -> list[Finding]:
    if not (spans := _spans(text)):
        return []
    findings = []
    line, counted_to = 1, 0
    for span in _merged(spans):
        line += text.count("\n", counted_to, span.start)
        counted_to = span.start
        name = fingerprint(text[span.start : span.end])
        if name not in cleared:
            findings.append(Finding(span.kind, span.start, span.end, line, name))
    return findings


def _masked(text: str, findings: list[Finding]) -> str:
    pieces = []
    copied_to = 0
    for found in findings:
        mask = f"[redacted {found.kind}]"
        lines = text[found.start : found.end].splitlines(keepends=True)
        pieces.append(text[copied_to : found.start])
        pieces += [re.sub(KEY_MATERIAL, mask, line) for line in lines] if len(lines) > 1 else [mask]
        copied_to = found.end
    return "".join([*pieces, text[copied_to:]])


def _spans(text: str) -> list[Span]:
    """What every rule finds, the most specific rule first."""
    lower = lowered(text)
    return [
        *private_keys.private_keys(text),
        *formats.formatted_keys(text),
        *carriers.carried_secrets(text, lower),
        *labels.labelled_secrets(text, lower),
        *tables.tabled_secrets(text),
    ]


def _merged(spans: list[Span]) -> Iterator[Span]:
    """Join overlapping spans. The sort is stable, so of two that start together the more specific names the kind."""
    current = None
    for span in sorted(spans, key=lambda span: span.start):
        if current and span.start < current.end:
            current = Span(current.kind, current.start, max(current.end, span.end))
            continue
        if current:
            yield current
        current = span
    if current:
        yield current
