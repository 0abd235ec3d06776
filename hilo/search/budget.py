"""How much a search returns when it is given no limit: what fills a reading budget, be the passages short or long."""

from collections.abc import Iterable
from itertools import accumulate

DEFAULT_LIMIT = None  # no number of hits, but as many as fill DEFAULT_CHARS
DEFAULT_CHARS = 4_000
MOST_BY_DEFAULT = 40
_LEAST_BY_DEFAULT = 10
_CITATION_CHARS = 50


def hits_that_fill(lengths: Iterable[int]) -> int:
    """How many hits a search returns by default, given the characters of its best passages in order."""
    fitting = sum(spent <= DEFAULT_CHARS for spent in accumulate(length + _CITATION_CHARS for length in lengths))
    return min(max(fitting, _LEAST_BY_DEFAULT), MOST_BY_DEFAULT)
