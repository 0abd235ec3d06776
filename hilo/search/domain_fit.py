"""Which domain a note fits, by meaning and by shared words.

A note's scores depend only on its own words and the descriptions, never on where it or any other note lies.
That is why filing a second time changes nothing.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hilo.index.embedders import Embedder
from hilo.index.passages import gist, without_comments
from hilo.search.segment import Floats
from hilo.text.front_matter import fields_and_body
from hilo.text.lines import plain
from hilo.text.link_syntax import links_in, rewritten
from hilo.text.patterns import regex
from hilo.text.terms import content_words

_TELLING_FIELD = regex(r"^(?:title|name|description|summary|tags|topics?|category):(.*)", re.I | re.M)
_GENERATED_NAME = regex(r"m-[0-9a-f]{8,}")
_READ_CHARS, _WINDOW_CHARS = 4_000, 1_000
_SHORT_NOTE_WORDS = 20  # in a longer note, one shared word says less
_WORD_WEIGHT, _MOST_WORDS = 0.08, 2
_LEAST_SCORE, _LEAST_LEAD = 0.25, 0.06
_LEAST_WORDS, _WORDS_RATIO = 1, 2


@dataclass(frozen=True)
class Subject:
    """What a note is about, without anything that filing changes."""

    name: str
    text: str

    @classmethod
    def of(cls, path: str, text: str) -> "Subject":
        name = path.rpartition("/")[2].rpartition(".")[0]
        bare = ((link, link.target.rpartition("/")[2] if link.is_wiki else "") for link in links_in(text))
        fields, body = fields_and_body(plain(rewritten(text, bare)))
        lines = [*_TELLING_FIELD.findall(fields), *without_comments(body).lstrip()[:_READ_CHARS].split("\n")]
        said = " ".join(gist(line.strip().lstrip("# ")) for line in lines if re.search(r"\w", line))
        return cls("" if _GENERATED_NAME.fullmatch(name) else re.sub(r"[-_]+", " ", name), said[:_READ_CHARS])


@dataclass(frozen=True)
class Fit:
    domain: str | None  # None if none fits clearly
    rivals: tuple[str, ...] = ()  # those that fit about as well as each other


class Fitter:
    def __init__(self, domains: Mapping[str, str], embedder: Embedder | None) -> None:
        self._names, self._embedder = list(domains), embedder
        texts = [f"{re.sub(r'[-_]+', ' ', name)}: {description}" for name, description in domains.items()]
        self._words = [content_words(text) for text in texts]
        self._spread = Counter(word for words in self._words for word in words)
        if embedder:
            embedder.prepare()
        self._vectors = [_vector(embedder, text) for text in texts] if embedder else []

    def fit(self, subject: Subject) -> Fit:
        scores = self._shared_words(subject)
        if self._embedder and (text := f"{subject.name}. {subject.text}".strip(". ")):
            vector = _vector(self._embedder, text)
            pairs = zip(self._vectors, scores, strict=True)
            scores = [float(domain @ vector) + _WORD_WEIGHT * min(words, _MOST_WORDS) for domain, words in pairs]
            least, rival = _LEAST_SCORE, max(scores) - _LEAST_LEAD
        else:
            least, rival = _LEAST_WORDS, max(scores) / _WORDS_RATIO
        if max(scores) < least:
            return Fit(None)
        close = tuple(name for name, score in zip(self._names, scores, strict=True) if score > rival)
        return Fit(close[0]) if len(close) == 1 else Fit(None, close)

    def _shared_words(self, subject: Subject) -> list[float]:
        """A word of the file name counts twice, and one that several domains have is split among them."""
        named, said = content_words(subject.name), content_words(subject.text)
        dilution = math.sqrt(max(1, len(said) / _SHORT_NOTE_WORDS))
        weights = dict.fromkeys(said, 1 / dilution) | dict.fromkeys(named, 2.0)
        return [math.fsum(weights.get(word, 0) / self._spread[word] for word in words) for words in self._words]


def _vector(embedder: Embedder, text: str) -> Floats:
    # One text to a call: with quantised weights, a vector varies a little with the rest of its batch.
    windows = [text[start : start + _WINDOW_CHARS] for start in range(0, len(text), _WINDOW_CHARS)]
    mean = np.average(embedder.embed(windows), axis=0, weights=[len(window) for window in windows])
    vector: Floats = (mean / max(float(np.linalg.norm(mean)), 1e-12)).astype(np.float32)
    return vector
