"""Whether anything that was said matches a query well enough to be shown, and what the caller should be told."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from hilo.conversations.one_text import chars_of_note
from hilo.conversations.ranking.evidence import Evidence
from hilo.conversations.ranking.exchanges import Pool
from hilo.search.query import Query, Term, matches_needed
from hilo.search.results import Hit
from hilo.text.patterns import regex
from hilo.text.tokens import stem, words

Fit = Literal["good", "weak", "none"]

_CLOSE_COSINE = 0.45  # enough by itself
_FAR_COSINE = 0.35  # below this, shared words are taken for chance unless they are most of the query
_MOST_OF_QUERY = 0.5
_NAMES_TOLD = 3
# A capital inside a sentence or a word.
_NAME = regex(r"(?<=[a-z,] )[A-Z][\w+#]{2,39}\b|\b[A-Za-z]{1,20}[a-z][A-Z]\w{,20}\b")


class Notes(NamedTuple):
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


def fit_of(query: Query, pool: Pool, evidence: Evidence) -> Fit:
    """A good match is close in meaning, or has most of the query in one exchange. A weak one has a little of each."""
    if evidence.timely is not None and evidence.timely[pool.places].any():
        return "good"
    cosines = np.full(len(pool.places), np.nan) if evidence.cosines is None else evidence.cosines[pool.places]
    closest = np.fmax.reduce(cosines)
    counted = [it for it in evidence.matches if it.term in query.labels]
    held = {it.term: pool.exchanges.best(it.at(pool.places)) > 0 for it in counted}
    most = np.max(sum(it.value * held[it.term] for it in counted))
    if closest >= _CLOSE_COSINE or most >= _MOST_OF_QUERY * sum(it.value for it in counted) > 0:
        return "good"
    # The best match by words may be too fresh to have a vector, and then nothing speaks against it.
    is_far = closest < _FAR_COSINE and not np.isnan(cosines[evidence.words[pool.places].argmax()])
    groups = (group for group in query.groups if group)
    has_words = any(np.max(sum(held[it] for it in group)) >= matches_needed(len(group)) for group in groups)
    return "weak" if has_words and not is_far else "none"


def caution(fit: Fit, text: str, query: Query, pool: Pool, evidence: Evidence) -> str | None:
    """What to tell of a weak match, or of names in the query that stand nowhere near the best passages."""
    absent = {it.term for it in evidence.matches if it.term in query.labels and not it.at(pool.places).any()}
    names = [name for name in dict.fromkeys(_NAME.findall(text)) if tuple(map(stem, words(name))) in absent]
    if names:
        return f"No matching conversation mentions {' or '.join(names[:_NAMES_TOLD])}. These are the closest."
    return "No conversation matches well. These are the closest." if fit == "weak" else None


def holds_any(text: str, phrases: Iterable[Term]) -> bool:
    """Whether the words of one of the phrases stand in a row."""
    said = f" {' '.join(map(stem, words(text)))} "
    return any(f" {' '.join(phrase)} " in said for phrase in phrases)
