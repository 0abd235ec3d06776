"""Ruling out, cheaply, the texts that cannot hold any of some phrases."""

from collections.abc import Iterable

from hilo.text.units import key

_BITS = 2_048
_MOST_KEPT = 100_000
# By a text's hash, so that no text is held here.
_signatures: dict[int, int] = {}


class Sieve:
    """A text's signature has a bit for each of its units. It is worked out once in a process."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._wanted = set(filter(None, map(_signature, phrases)))

    def may_hold(self, text: str) -> bool:
        """True for every text that has all the units of a phrase, and for a few others."""
        if (signature := _signatures.get(hash(text))) is None:
            if len(_signatures) >= _MOST_KEPT:
                _signatures.clear()
            signature = _signatures[hash(text)] = _signature(text)
        for wanted in self._wanted:  # noqa: SIM110 (any() takes three times as long, for each text of a home)
            if signature & wanted == wanted:
                return True
        return False


def _signature(text: str) -> int:
    return sum(1 << bit for bit in {hash(unit) % _BITS for unit in key(text)})
