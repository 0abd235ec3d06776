"""Ruling out, cheaply, the texts that cannot hold any of some phrases."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from hilo.text.units import key

_BITS = 2_048
_BYTES = _BITS // 8
_MOST_KEPT = 100_000
# By a text's hash, so that no text is held here.
_signatures: dict[int, int] = {}

Name = TypeVar("Name", bound=Hashable)


class Sieve:
    """A text's signature has a bit for each of its units. It is worked out once in a process."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._wanted = set(filter(None, map(_signature, phrases)))

    def may_hold(self, text: str) -> bool:
        """True for every text that has all the units of a phrase, and for a few others."""
        signature = _kept_signature(text)
        for wanted in self._wanted:  # noqa: SIM110 (any() takes three times as long, for each text of a home)
            if signature & wanted == wanted:
                return True
        return False


class Signatures(Generic[Name]):
    """Many texts, sifted all at once: one bit of every signature is tested in a single operation."""

    def __init__(self, texts: Iterable[tuple[Name, str]]) -> None:
        self._names, self._table = list[Name](), bytearray()
        for name, text in texts:
            self._names.append(name)
            self._table += _kept_signature(text).to_bytes(_BYTES, "little")

    def may_hold(self, phrases: Iterable[str]) -> list[Name]:
        """The names of the texts that a `Sieve` of these phrases passes, in their order."""
        # These numbers have a byte for each text, which is 1 while the text passes.
        every, passed = int.from_bytes(b"\1" * len(self._names)), 0
        for bits in filter(None, map(_bits, phrases)):
            left = every & ~passed
            for bit in bits:
                if not (left := left & int.from_bytes(self._table[bit // 8 :: _BYTES]) >> bit % 8):
                    break
            passed |= left
        return [self._names[it] for it in _places_of_ones(passed.to_bytes(len(self._names)))]


def _places_of_ones(flags: bytes) -> Iterator[int]:
    place = -1
    while (place := flags.find(1, place + 1)) >= 0:
        yield place


def _kept_signature(text: str) -> int:
    if (signature := _signatures.get(hash(text))) is None:
        if len(_signatures) >= _MOST_KEPT:
            _signatures.clear()
        signature = _signatures[hash(text)] = _signature(text)
    return signature


def _signature(text: str) -> int:
    return sum(1 << bit for bit in _bits(text))


def _bits(text: str) -> set[int]:
    return {hash(unit) % _BITS for unit in key(text)}
