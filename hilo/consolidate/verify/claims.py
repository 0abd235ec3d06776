"""Checking a claim against the message that it cites and the lines that were really added."""

import html
from itertools import accumulate

from hilo.consolidate.batch import Batch, Part
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.receipt import Claim
from hilo.consolidate.verify.findings import Finding, warning
from hilo.memory.changes import LineEvidence
from hilo.text.lines import printable
from hilo.text.terms import content_words

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"", "*`")


def check_claim(claim: Claim, batch: Batch, overlay: Overlay) -> list[LineEvidence] | Finding:
    """A source for each line that the claim covers, or why it earns none."""

    def unsourced(reason: str) -> Finding:
        text = overlay.tree.masked(claim.text)
        return warning("claims", f"The claim {text[:80]!r} in {overlay.label(claim.path)} has no source: {reason}.")

    if isinstance(found := find_quote(claim.message_id, claim.quote, batch), str):
        return unsourced(found)
    source, quote = found
    lines = _lines_holding(claim.text, overlay.added_lines(claim.path))
    if not lines:
        return unsourced("its text is not in the added lines")
    if not content_words(claim.text) & content_words(quote):
        return unsourced("its text and its quote share no content word")
    return [LineEvidence(overlay.tree.id, claim.path, line, source.seq, source.role, quote) for line in lines]


def find_quote(message_id: str, quote: str, batch: Batch) -> tuple[Part, str] | str:
    """The message with this short or real id and the quote as it stands there, or why they are not found."""
    parts = [part for part in batch.parts if message_id in (part.label, part.id)]
    if not parts:
        return "it cites no message of this batch"
    said = comparable(("" if parts[0].number else "\n").join(part.text for part in parts))
    # The model saw the message escaped, and may have copied it that way.
    for spelling in (quote, html.unescape(quote)):
        if (wanted := comparable(spelling)) and wanted in said:
            # A run of steps or of remarks has one id.
            return next((part for part in parts if wanted in comparable(part.text)), parts[0]), spelling
    return "its quote is not in the cited message"


def _lines_holding(text: str, added: list[str]) -> list[str]:
    """A claim may run over several lines, as a wrapped bullet does."""
    plain_lines, wanted = [comparable(line) for line in added], comparable(text)
    if not wanted:
        return []
    # One line may hold the same words as another and more. The shortest is the one that is meant.
    if holding := [line for line, plain in zip(added, plain_lines, strict=True) if wanted in plain]:
        return [min(holding, key=len)]
    if (start := " ".join(plain_lines).find(wanted)) < 0:
        return []
    ends = accumulate(len(line) + 1 for line in plain_lines)
    return [
        line
        for line, plain, end in zip(added, plain_lines, ends, strict=True)
        if start < end - 1 and end - 1 - len(plain) < start + len(wanted)
    ]


def comparable(text: str) -> str:
    """A quote may differ in case, spacing, kinds of quotation mark and markdown's emphasis."""
    return " ".join(printable(text).translate(_STRAIGHT_QUOTES).casefold().split())
