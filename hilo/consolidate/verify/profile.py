"""The check of a tidied profile. Every session follows its agreements, so none may be dropped or added."""

import re
from collections.abc import Iterator

from hilo.consolidate.overlay import Overlay
from hilo.consolidate.verify.findings import Finding, stop
from hilo.consolidate.verify.loss import is_statement
from hilo.memory.history.origins import wording
from hilo.memory.tree import PROFILE
from hilo.text.same_statement import is_negative, keeps_all
from hilo.text.terms import content_words

TARGET_CHARS = 2_000
_CLAUSE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])")


def check_profile(overlay: Overlay) -> Iterator[Finding]:
    path = overlay.tree.root_note_path(PROFILE)
    before, after = overlay.base.get(path, ""), overlay.notes.get(path, "")
    if len(after) > len(before):
        yield stop("loss", f"{path} has grown. Only shorten it.")
    agreed, remaining = _agreements(before), _agreements(after)
    for heading, agreement in sorted(agreed - remaining):
        if not any(under == heading and _keeps(other, agreement) for under, other in remaining):
            yield stop("loss", f"This agreement is dropped, changed or under another heading: {agreement[:120]!r}.")
    for _, agreement in sorted(remaining - agreed):
        if not content_words(agreement) <= content_words(before):
            yield stop("loss", f"This was never agreed: {agreement[:120]!r}. Use only the profile's own words.")


def _agreements(profile: str) -> set[tuple[str, str]]:
    """Each sentence with its heading, which may limit it. Whole lines would let a short sentence vanish unseen."""
    found, heading = set[tuple[str, str]](), ""
    for line in profile.split("\n"):
        if line.startswith("#"):
            heading = line.strip("# ")
        elif is_statement(line):
            found.update((heading, clause) for clause in _CLAUSE_END.split(wording(line)) if content_words(clause))
    return found


def _keeps(new: str, old: str) -> bool:
    return keeps_all(new, old) and is_negative(old) == is_negative(new)
