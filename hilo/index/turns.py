"""The turns of a conversation that is kept as a note, where each opens with a speaker: `User:`, `**Mara**:`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from hilo.index.passages import Passage

_SPEAKER = re.compile(r"[> *_]*+(?<!\* )([^\W\d_][\w.-]{,19}(?: [\w.-]{1,20})?)[*_]*(?::[*_]*\s|：)\s*\S")
_ROLES = frozenset({"user", "human", "me", "you", "owner", "assistant", "ai", "agent", "chatgpt", "claude"})


def continuations(found: Sequence[Passage]) -> list[bool]:
    """For each of a note's passages, whether it carries on a turn that an earlier passage opened."""
    continues = [False] * len(found)
    for start, end in pairwise([*_openings(found), len(found)]):
        # A reply may have headings of its own, so only the last turn of a conversation ends at one.
        is_last = end == len(found) or found[end].heading != found[end - 1].heading
        for place in range(start + 1, end):
            if is_last and not _is_under(found[place].heading, found[start].heading):
                break
            continues[place] = True
    return continues


def _is_under(headings: str, outer: str) -> bool:
    return headings == outer or headings.startswith(f"{outer} > ")


def _openings(found: Sequence[Passage]) -> list[int]:
    labels = {place: label[1].casefold() for place, it in enumerate(found) if (label := _SPEAKER.match(it.text))}
    speakers = set(_ROLES.intersection(labels.values()))
    if len(speakers) < 2:
        # Speakers come back within one section, which a form's `Decision:` and `Why:` do not.
        for _, places in groupby(labels, lambda place: found[place].heading):
            recurring = {label for label, times in Counter(map(labels.get, places)).items() if label and times > 1}
            speakers |= recurring if len(recurring) > 1 else set()
    return [place for place, label in labels.items() if label in speakers] if len(speakers) > 1 else []
