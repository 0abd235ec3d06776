"""Tidying the profile. Its lines are agreements that every session follows, so none may go and none may come."""

import re
from collections.abc import Iterator

from hilo.consolidate.findings import Finding, stop
from hilo.consolidate.loss import is_statement
from hilo.consolidate.overlay import Overlay
from hilo.memory.tree import PROFILE
from hilo.search.likeness import is_negative, particulars
from hilo.search.terms import content_words

TARGET_CHARS = 2_000
_KEPT_SHARE = 0.7
_NEW_SHARE = 0.25
_CLAUSE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])")


def check_profile(overlay: Overlay) -> Iterator[Finding]:
    path = overlay.tree.root_note_path(PROFILE)
    before, after = overlay.base.get(path, ""), overlay.notes.get(path, "")
    if len(after) > len(before):
        yield stop("loss", f"{path} has grown. Only shorten it.")
    remaining = _agreements(after.split("\n"))
    for agreement in _agreements(overlay.removed_lines(path)):
        if not any(_keeps(other, agreement) for other in remaining):
            yield stop("loss", f"This agreement is dropped or changed: {agreement[:120]!r}. Keep its own words.")
    known = content_words(before)
    for line in overlay.added_lines(path):
        words = content_words(line)
        if len(words - known) > _NEW_SHARE * len(words) or particulars(line) - particulars(before) - known:
            yield stop("loss", f"This was never agreed: {line[:120]!r}. Use only the profile's own words.")


def _agreements(lines: list[str]) -> list[str]:
    """Each sentence by itself, or a short one could vanish from a long line."""
    said = (line for line in lines if is_statement(line) and not line.startswith("#"))
    return [clause for line in said for clause in _CLAUSE_END.split(line) if content_words(clause)]


def _keeps(new: str, old: str) -> bool:
    wanted, held = content_words(old), content_words(new)
    return (
        len(wanted & held) >= _KEPT_SHARE * len(wanted)
        and particulars(old) <= held | particulars(new)
        and is_negative(old) == is_negative(new)
    )
