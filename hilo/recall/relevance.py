"""Whether a hit is strong enough to show unasked. A search may offer weak hits, since an agent asked for them."""

from hilo.search.results import Hit
from hilo.text.terms import content_words

# A shared word or two vouches for a middling similarity. More do not: long prompts share words with anything.
_FOR_A_WORD, _MOST_WORDS = 0.08, 2
_LEAST_SHARE = 1 / 3


class Evidence:
    def __init__(self, query: str, floor: float) -> None:
        self._floor, self._words = floor, len(content_words(query))

    def weigh(self, hit: Hit) -> tuple[bool, str]:
        """Whether the hit is strong enough, and the reason in words."""
        matched = len(hit.matched)
        holds = f"it holds {matched} of the prompt's {self._words} words"
        if hit.cosine is None:
            return matched >= min(2, max(self._words, 1)) and matched > self._words * _LEAST_SHARE, holds
        needed = self._floor - _FOR_A_WORD * min(matched, _MOST_WORDS)
        return hit.cosine >= needed, f"{holds}, and its similarity is {hit.cosine:.2f} where {needed:.2f} is needed"
