"""Cutting a hit that was found by its words alone down to the sentence that has them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate

from hilo.index.passages import unmarked
from hilo.search.results import Hit
from hilo.text.sentences import typed_sentences
from hilo.text.tokens import stems

_WHOLE_CHARS = 500
_SENTENCE_CHARS = 300


def narrowed(hits: list[Hit], values: Mapping[str, float]) -> list[Hit]:
    """The first hits whole. The others are less likely to be right, so each takes less room. `values` is by stem."""
    before = accumulate((len(hit.text) for hit in hits), initial=0)
    return [hit if read < _WHOLE_CHARS else _narrowed(hit, values) for hit, read in zip(hits, before, strict=False)]


def _narrowed(hit: Hit, values: Mapping[str, float]) -> Hit:
    # A vector speaks for the whole passage, and a list item is one statement with what it replaced.
    if hit.cosine is not None or hit.start_line == hit.end_line or unmarked(hit.text) != hit.text:
        return hit
    sentences = [part for sentence in typed_sentences(hit.text) for part in _parts(sentence)]
    held = [sum(values.get(stem, 0) for stem in set(stems(sentence).split())) for sentence in sentences]
    if not max(held):
        return hit
    best = held.index(max(held))
    first, text = hit.start_line + "".join(sentences[:best]).count("\n"), sentences[best].rstrip()
    return replace(hit, start_line=first, end_line=first + text.count("\n"), text=text)


def _parts(sentence: str) -> list[str]:
    """The sentence, or its lines if it is too long to be one, as code and logs are."""
    return [sentence] if len(sentence) <= _SENTENCE_CHARS else re.findall(r".+\n*|\n+", sentence)
