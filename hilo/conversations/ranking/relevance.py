"""Whether anything that was said matches a query well enough to be shown, and what the caller should be told."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hilo.conversations.one_text import chars_of_note
from hilo.conversations.ranking.evidence import Evidence
from hilo.conversations.ranking.exchanges import Pool
from hilo.search.query import Query, Term, matches_needed
from hilo.search.results import Hit
from hilo.text.tokens import stem, words

_CLOSE_COSINE = 0.45  # enough by itself
_FAR_COSINE = 0.25  # below this, shared words are taken for chance unless they are most of the query
_MOST_OF_QUERY = 0.5
_NAMES_TOLD = 3
# A capital inside a sentence or a word.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w+#]{2,}|\b[A-Za-z]+[a-z][A-Z]\w*")


@dataclass(frozen=True)
class Notes:
    """What the search of the notes found: each hit under its citation, and a notice."""

    cited: Sequence[tuple[str, Hit]] = ()
    notice: str | None = None

    def chars_worth_showing(self, query: Query) -> int:
        """The room that the best note takes, and all down to the last that matches well. The rest give way."""
        good = (count for count, (_, hit) in enumerate(self.cited, 1) if _matches_well(hit, query))
        return sum(chars_of_note(citation, hit.text) for citation, hit in self.cited[: max(good, default=1)])


NO_NOTES = Notes()


def _matches_well(note: Hit, query: Query) -> bool:
    return (note.cosine or 0) >= _CLOSE_COSINE or len(note.matched) >= _MOST_OF_QUERY * len(query.labels)


def has_match(query: Query, pool: Pool, evidence: Evidence) -> bool:
    if evidence.timely is not None and evidence.timely[pool.places].any():
        return True
    cosines = np.zeros(0) if evidence.cosines is None else evidence.cosines[pool.places]
    closest = np.fmax.reduce(cosines, initial=np.nan)
    if closest >= _CLOSE_COSINE:
        return True
    counted = [it for it in evidence.matches if it.term in query.labels]
    held = {it.term: pool.exchanges.best(it.at(pool.places)) > 0 for it in counted}
    if not any(np.max(sum(held[it] for it in group)) >= matches_needed(len(group)) for group in query.groups if group):
        return False
    share = np.max(sum(it.value * held[it.term] for it in counted)) / sum(it.value for it in counted)
    return bool(share >= _MOST_OF_QUERY or not closest < _FAR_COSINE)


def unmentioned(text: str, query: Query, pool: Pool, evidence: Evidence) -> str | None:
    """A notice of the names in the query that no passage near the best ones holds. Those then only resemble it."""
    absent = {it.term for it in evidence.matches if it.term in query.labels and not it.at(pool.places).any()}
    names = [name for name in dict.fromkeys(_NAME.findall(text)) if tuple(map(stem, words(name))) in absent]
    if not names:
        return None
    return f"No matching conversation mentions {' or '.join(names[:_NAMES_TOLD])}, so the excerpts may not answer this."


def holds_any(text: str, phrases: Iterable[Term]) -> bool:
    """Whether the words of one of the phrases stand in a row."""
    said = f" {' '.join(map(stem, words(text)))} "
    return any(f" {' '.join(phrase)} " in said for phrase in phrases)
