"""Wiping the unused bytes of the database file.

Even with secure_delete, a page keeps stale copies of rows that have moved. VACUUM drops them, but locks readers out
while it rewrites the whole file. This zeroes them in place, and writes no byte that SQLite reads, so readers carry on
and a crash can damage nothing. The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hilo.home.database import Database, transaction
from hilo.home.layout import Home

_PAGES_PER_TURN = 2_000
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by a b-tree page's first byte
# Other pages start with a page number. Below this many pages, its first byte is not that of a b-tree page.
_MOST_PAGES = 2**24


def wipe_unused(home: Home, db: Database) -> None:
    """No other thread may be using the database: closing the file here drops all of this process's locks on it."""
    size, pages, auto_vacuum, journal = (
        db.execute(f"PRAGMA {it}").fetchone()[0] for it in ("page_size", "page_count", "auto_vacuum", "journal_mode")
    )
    if auto_vacuum or journal != "delete" or pages >= _MOST_PAGES:
        db.execute("VACUUM")
        return
    with home.database_file.open("r+b", buffering=0) as stream:
        file, first = stream.fileno(), 2  # the first page holds only the schema
        _outdate_caches(db)  # a wipe that was killed may not have
        while first <= db.execute("PRAGMA page_count").fetchone()[0]:
            with short_turn(db):
                if _wipe(file, size, range(first, first + _PAGES_PER_TURN)):
                    os.fsync(file)
                    _outdate_caches(db)
            first += _PAGES_PER_TURN


@contextmanager
def short_turn(db: Database) -> Iterator[None]:
    """A transaction, then a pause. SQLite keeps no queue, so without one the others might never get in."""
    began = time.monotonic()
    with transaction(db):
        yield
    time.sleep(min(time.monotonic() - began, 0.05))


def _outdate_caches(db: Database) -> None:
    """A write makes other connections drop their cached pages, which they would write back with the stale bytes."""
    db.execute("PRAGMA shrink_memory")
    db.execute(f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]}")


def _wipe(file: int, size: int, numbers: range) -> bool:
    trunks, leaves = _free_pages(file, size)
    changed = False
    for number in numbers:
        if len(page := os.pread(file, size, (number - 1) * size)) < size:
            break
        unused = [(0, size)] if number in leaves else [(trunks[number], size)] if number in trunks else _gaps(page)
        for start, stop in unused:
            if start < stop <= size and page.count(0, start, stop) < stop - start:
                os.pwrite(file, bytes(stop - start), (number - 1) * size + start)
                changed = True
    return changed


def _free_pages(file: int, size: int) -> tuple[dict[int, int], set[int]]:
    """The pages that list free pages, each with the bytes that its list takes, and the pages that they list."""
    trunks, leaves = dict[int, int](), set[int]()
    (trunk,) = struct.unpack(">I", os.pread(file, 4, 32))
    while trunk and trunk not in trunks:
        page = os.pread(file, size, (trunk - 1) * size)
        following, listed = struct.unpack_from(">II", page)
        leaves.update(struct.unpack_from(f">{listed}I", page, 8))
        trunks[trunk], trunk = 8 + 4 * listed, following
    return trunks, leaves


def _gaps(page: bytes) -> list[tuple[int, int]]:
    """Of a b-tree page: the room between its cell pointers and its cells, and the inside of each freed cell."""
    if page[0] not in _HEADER_BYTES:
        return []
    freed, cells, content = struct.unpack_from(">HHH", page, 1)
    gaps = [(_HEADER_BYTES[page[0]] + 2 * cells, content or 65536)]
    while gaps[-1][1] <= freed <= len(page) - 4:
        following, length = struct.unpack_from(">HH", page, freed)
        gaps.append((freed + 4, freed + max(length, 4)))
        freed = following
    return gaps
