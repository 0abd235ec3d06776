"""A query as weighted terms, and the rule for how many of them a passage must hold."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date

from hilo.search.periods import Period, periods
from hilo.search.prompt_parts import wording
from hilo.text.patterns import regex
from hilo.text.terms import is_function_word
from hilo.text.tokens import is_unspaced, stem, word_parts, words

_QUOTED = regex(r"[\"“„«「`]([^\"“”„«»「」`\n]{1,500})[\"”“»」`]|(?<!\w)['‘](\w[^'‘’\n]{,100})['’](?!\w)")
_JOINED = regex(r"(?<![A-Za-z0-9])[A-Za-z0-9]+(?:[-_./:@\\]+[A-Za-z0-9]+)+")
_LATIN = regex(r"(?<![\w./-])(?:e\.g|i\.e)\.(?!\w)", re.IGNORECASE)
_SHORT_QUERY = 2  # words; a query this short keeps its function words if it needs them
_MAX_TERMS = 128
_MAX_PHRASE = 24
_PART_WEIGHT = 0.3
_NAME_PART_WEIGHT = _ASIDE_WEIGHT = 0.5
_EMBEDDED_CHARS = 1_000

Term = tuple[str, ...]  # one stem, or several that must stand in a row


@dataclass(frozen=True)
class Query:
    weights: dict[Term, float]  # every term that ranks
    labels: dict[Term, str]  # the terms that count as a match, as they were written
    groups: list[frozenset[Term]]  # enough of any one group admits a passage
    periods: list[Period]
    date_terms: list[Term]  # the periods as written, which a passage may mention whatever its own date
    meaning: str  # the text to embed
    phrases: dict[Term, str] = field(default_factory=dict)  # the terms that stood in quotes, as they were written
    only_phrases: bool = False


def matches_needed(terms: int) -> int:
    return 1 if terms <= 2 else max(2, math.ceil(terms / 4))


def parse(text: str, today: date) -> Query:
    parts = wording(text)
    terms, found, date_terms = _Terms(), [], []
    is_short = len(words(text)) <= _SHORT_QUERY
    has_question = any(_is_question(sentence) for sentence in parts.sentences)
    groups = []
    for sentence in parts.sentences:
        weight = _ASIDE_WEIGHT if has_question and not _is_question(sentence) else 1
        rest = terms.add_quoted(sentence, weight)
        named, rest = periods(rest, today)
        found += named
        terms.add(rest, weight, keep_function_words=is_short)
        for period in named:
            date_terms.append(terms.add_date(period.written, weight))
        groups.append(terms.take_group())
    prose = " ".join(parts.sentences)
    if not terms.labels and not found and not parts.pasted:
        terms.add(prose, 1, keep_function_words=True)
        groups.append(terms.take_group())
    questions = [group for group, sentence in zip(groups, parts.sentences, strict=False) if _is_question(sentence)]
    groups = [frozenset().union(*groups), *questions, *(frozenset([term]) for term in terms.decisive)]

    meaning = prose if len(terms.labels) > 1 else f"{prose} {parts.pasted}"
    if parts.pasted:
        # However long it is, pasted text weighs half as much as the words that came with it.
        pasted = _Terms()
        pasted.add(re.sub(r"\b\d[\w:.-]*", " ", parts.pasted), 1, keep_function_words=False)
        share = min(1, _ASIDE_WEIGHT * max(1, len(terms.labels)) / max(1, len(pasted.weights)))
        terms.weights = {term: weight * share for term, weight in pasted.weights.items()} | terms.weights
        terms.labels |= pasted.labels
        groups.append(frozenset(term for term in pasted.labels if "".join(term).isalpha()))  # ids differ on every line
    groups = list(dict.fromkeys(groups))
    meaning = meaning.strip()[:_EMBEDDED_CHARS]
    only_phrases = bool(terms.phrases) and not words(_QUOTED.sub(" ", text))
    return Query(terms.weights, terms.labels, groups, found, date_terms, meaning, terms.phrases, only_phrases)


def _is_question(sentence: str) -> bool:
    return sentence.rstrip().endswith(("?", "？")) and sum(not is_function_word(word) for word in words(sentence)) > 1


class _Terms:
    def __init__(self) -> None:
        self.weights: dict[Term, float] = {}
        self.labels: dict[Term, str] = {}
        self.phrases: dict[Term, str] = {}
        self.decisive: list[Term] = []  # quotations and exact identifiers: one alone is enough
        self._group: set[Term] = set()

    def take_group(self) -> frozenset[Term]:
        group, self._group = frozenset(self._group), set()
        return group

    def add_quoted(self, text: str, weight: float) -> str:
        """Add what stands in quotes, whatever it is, and return the rest."""
        for found in _QUOTED.finditer(text):
            phrase = found[1] or found[2]
            if term := self._add(words(phrase), weight, label=phrase, decisive=True):
                self.phrases.setdefault(term, phrase)
            self.add_parts(phrase, weight)
        return _QUOTED.sub(" ", text)

    def add(self, text: str, weight: float, keep_function_words: bool) -> None:
        text = _LATIN.sub(" ", text)
        for name in _JOINED.findall(text):
            # OPS-2291 and v3.14.2 mean nothing in pieces, whereas sync-job and app/main.py do.
            is_exact = re.search(r"\d", name) is not None and not re.search(r"/|^\d+-[a-z]", name)
            self._add(words(name), weight, label=name if is_exact else None, decisive=is_exact)
            if is_exact:
                self.add_parts(name, weight)
                text = text.replace(name, " ", 1)
        found = words(text)
        # Capitals make a name of a function word: IT, US, WHO.
        names = set() if text.isupper() else set(words(" ".join(re.findall(r"\b[A-Z]{2,}\b", text)))) - {"and", "or"}
        has_no_other = all(map(is_function_word, found))
        # A name counts as a whole too, so that www.python.org would otherwise weigh as four words.
        in_names = Counter(word for name in _JOINED.findall(text) for word in words(name))
        alone = Counter(found) - in_names
        for word in found:
            if not is_function_word(word) or word in names:
                self._add([word], weight if word in alone else weight * _NAME_PART_WEIGHT, label=word)
            elif keep_function_words:
                self._add([word], weight * _PART_WEIGHT, label=word if has_no_other else None)
        for part in word_parts(text):
            self._add([part], weight * _PART_WEIGHT, label=None if is_unspaced(part) else part)

    def add_date(self, written: str, weight: float) -> Term:
        self.add_parts(written, weight)
        term = tuple(map(stem, words(re.sub(r"(?i)^(?:in|during|of|the) ", "", written))))
        self.weights.setdefault(term, weight * _PART_WEIGHT)
        return term

    def add_parts(self, text: str, weight: float) -> None:
        for word in words(text):
            if not is_function_word(word) or word == "may":
                self._add([word], weight * _PART_WEIGHT, label=None)

    def _add(self, found: list[str], weight: float, label: str | None, decisive: bool = False) -> Term | None:
        term = tuple(map(stem, found[:_MAX_PHRASE]))
        if not term or (term not in self.weights and len(self.weights) >= _MAX_TERMS * (1 + decisive)):
            return None
        self.weights[term] = max(weight, self.weights.get(term, 0))
        if label:
            self.labels.setdefault(term, label)
            self._group.add(term)
        if decisive:
            self.decisive.append(term)
        return term
