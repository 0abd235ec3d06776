"""Hiding forgotten facts in conversations, where an agent has usually said them back in words of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hilo.capture.messages import Message
from hilo.memory.forgotten import Forgotten
from hilo.memory.phrases import merged, names_a_fact
from hilo.text.patterns import regex
from hilo.text.sentences import Span, sentence_spans
from hilo.text.terms import content_words

# What tells a fact from another of the same shape: a word with a digit or an inner mark, or a capital in mid-sentence.
_PARTICULAR = regex(r"\S*\d\S*|\S+[_@/.]\w\S*|(?<=\s)[^\W\d_a-z]\S+")
_SHARE_WITH_PARTICULARS, _SHARE_WITHOUT = 0.5, 0.75


class _Fact(NamedTuple):
    words: set[str]
    particulars: set[str]

    def is_restated_by(self, sentence: set[str]) -> bool:
        share = _SHARE_WITH_PARTICULARS if self.particulars else _SHARE_WITHOUT
        return self.particulars <= sentence and len(self.words & sentence) >= max(2, share * len(self.words))


class Masking(Forgotten):
    """Also masks each sentence that has a forgotten phrase's names and numbers, and half of its words in all.

    So "Priya is your accountant" goes with "My accountant is called Priya", and "My accountant is called Marco" stays.
    """

    def hidden_spans(self, text: str, message: int | None) -> list[Span]:
        # A message is asked about once for each of its passages.
        if (key := (text, message)) not in (known := self._last):
            spans = [*super().hidden_spans(text, message), *self._restatements(text)]
            known.clear()
            known[key] = merged(spans)
        return known[key]

    def of_message(self, message: Message) -> Message:
        title = message.title and self.masked(message.title, message.seq)
        return replace(message, text=self.masked(message.text, message.seq), title=title)

    def _restatements(self, text: str) -> Iterator[Span]:
        if not (self._facts and (facts := self._restated_in(content_words(text)))):
            return
        for start, stop in sentence_spans(text):
            words = content_words(sentence := text[start:stop])
            if any(it.is_restated_by(words) for it in facts):
                yield start, start + len(sentence.rstrip())

    def _restated_in(self, words: set[str]) -> list[_Fact]:
        shared = Counter(number for word in words.intersection(self._by_word) for number in self._by_word[word])
        return [self._facts[it] for it, count in shared.items() if count > 1 and self._facts[it].is_restated_by(words)]

    @cached_property
    def _last(self) -> dict[tuple[str, int | None], list[Span]]:
        return {}

    @cached_property
    def _facts(self) -> list[_Fact]:
        texts = {it.text for it in self.phrases if not (it.path or it.message) and names_a_fact(it.text)}
        return [_Fact(content_words(it), content_words(" ".join(_PARTICULAR.findall(it)))) for it in texts]

    @cached_property
    def _by_word(self) -> dict[str, list[int]]:
        found = defaultdict[str, list[int]](list)
        for number, fact in enumerate(self._facts):
            for word in fact.words:
                found[word].append(number)
        return found
