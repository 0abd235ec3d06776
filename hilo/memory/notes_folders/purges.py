"""A notes folder's copy of the home's purges. The owner's files keep a purged text, so every reading has to hide it."""

import json
from dataclasses import astuple
from functools import lru_cache
from pathlib import Path
from typing import Any

from hilo.home.files import write_atomically
from hilo.memory.purged import MARK, Fingerprint, Purged


def store(file: Path, purged: Purged) -> None:
    """Write the fingerprints as the database has them, from which no text can be read."""
    rows = [[it.hex() if isinstance(it, bytes) else it for it in astuple(one)[:-1]] for one in purged.fingerprints]
    if rows:
        write_atomically(file, json.dumps(rows).encode())


@lru_cache(maxsize=4)
def parsed(stored: bytes) -> Purged:
    rows: list[Any] = [[bytes.fromhex(it) if isinstance(it, str) else it for it in row] for row in json.loads(stored)]
    return Purged([Fingerprint(*row) for row in rows])


def hidden(text: str, purged: Purged) -> str:
    """The text without what was purged, and with every line at its old number."""
    return purged.scrub(text, lambda found: MARK + "\n" * found.count("\n"))
