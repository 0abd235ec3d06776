"""Whether a hit is strong enough to show unasked. A search may offer weak hits, since an agent asked for them."""

from collections.abc import Sequence

from hilo.search.results import Hit
from hilo.search.terms import content_words


class Evidence:
    def __init__(self, query: str, hits: Sequence[Hit], floor: float) -> None:
        self._floor, self._words = floor, len(content_words(query))

    def weigh(self, hit: Hit) -> tuple[bool, str]:
        """Whether it is strong, and why or why not."""
        matched = len(hit.matched)
        if hit.cosine is not None and hit.cosine >= self._floor:
            return True, f"its similarity is {hit.cosine:.2f}"
        return matched >= 2 and matched * 2 >= self._words, f"it holds {matched} of {self._words} words"
