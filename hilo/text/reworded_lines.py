"""Telling a reworded line from an unrelated one, by the words that they share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, islice

from hilo.text.patterns import regex

# Chinese and Japanese have no spaces, so each character counts as a word. Numbers are what edits most often change.
_WORD = regex(r"[\u3040-\u9fff]|[^\W\d\u3040-\u9fff]+")
_SAME_SHARE = 0.6
# Comparing every line with every other would be quadratic.
_MOST_COMPARED = 50


def words_of(line: str) -> set[str]:
    return set(_WORD.findall(line.casefold()))


class WordIndex:
    """Some lines, found by their words."""

    def __init__(self, lines: Sequence[str], words: Callable[[str], set[str]] = words_of) -> None:
        self._lines, self._words_of, self._words = lines, words, [words(line) for line in lines]
        self._holding = defaultdict[str, list[int]](list)
        for at, its_words in enumerate(self._words):
            for word in its_words:
                self._holding[word].append(at)

    def closest(self, line: str) -> str | None:
        """The first indexed line that shares the most words with `line`.

        Only those with its rarest words are compared.
        """
        words = self._words_of(line)
        rarest_first = sorted((self._holding[word] for word in sorted(words)), key=len)
        places = sorted(set(islice(chain.from_iterable(rarest_first), _MOST_COMPARED))) or [0]
        return self._lines[max(places, key=lambda at: len(words & self._words[at]))] if self._lines else None

    def has_one_like(self, line: str) -> bool:
        words, others = self._words_of(line), self._words_of(self.closest(line) or "")
        return len(words) > 1 and len(words & others) >= len(words) * _SAME_SHARE


def shared_share(line: str, other: str) -> float:
    """How many of the shorter line's words the other has too, from 0 to 1."""
    words, others = words_of(line), words_of(other)
    return len(words & others) / max(1, min(len(words), len(others)))
