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
_INDEX_BRANCH, _TABLE_BRANCH, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13  # a b-tree page's first byte
_HEADER_BYTES = {_INDEX_BRANCH: 12, _TABLE_BRANCH: 12, _INDEX_LEAF: 8, _TABLE_LEAF: 8}
# Other pages start with a page number. Below this many pages, its first byte is not that of a b-tree page.
_MOST_PAGES = 2**24


def wipe_unused(home: Home, db: Database) -> None:
    """Zero the unused bytes. No other thread may use the database: closing the file drops this process's locks."""
    size, pages, auto_vacuum, journal = (
        db.execute(f"PRAGMA {it}").fetchone()[0] for it in ("page_size", "page_count", "auto_vacuum", "journal_mode")
    )
    with home.database_file.open("r+b", buffering=0) as stream:
        file, first = stream.fileno(), 2  # the first page holds only the schema
        reserves_bytes = any(os.pread(file, 1, 20))
        if auto_vacuum or journal != "delete" or pages >= _MOST_PAGES or reserves_bytes:
            db.execute("VACUUM")
            return
        _outdate_caches(db)  # in case an earlier wipe was killed before it did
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
    changed = False
    for start, stop in _unused(file, size, numbers):
        if start < stop and (found := os.pread(file, stop - start, start)).count(0) < len(found):
            os.pwrite(file, bytes(len(found)), start)
            changed = True
    return changed


def _unused(file: int, size: int, numbers: range) -> Iterator[tuple[int, int]]:
    """The unused byte ranges in these pages, and after the end of each of their cells that overflows."""
    trunks, leaves = _free_pages(file, size)
    for number in numbers:
        if len(page := os.pread(file, size, offset := (number - 1) * size)) < size:
            break
        if number in leaves or number in trunks:
            yield offset + trunks.get(number, 0), offset + size
        elif page[0] in _HEADER_BYTES:
            yield from ((offset + start, offset + stop) for start, stop in _gaps(page) if stop <= size)
            for first, length in _overflows(page):
                yield from _tail(file, size, first, length)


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
    """The unused parts of a b-tree page: between its cell pointers and its cells, and inside each freed cell."""
    freed, cells, content = struct.unpack_from(">HHH", page, 1)
    gaps = [(_HEADER_BYTES[page[0]] + 2 * cells, content or 65536)]
    while gaps[-1][1] <= freed <= len(page) - 4:
        following, length = struct.unpack_from(">HH", page, freed)
        gaps.append((freed + 4, freed + max(length, 4)))
        freed = following
    return gaps


def _overflows(page: bytes) -> Iterator[tuple[int, int]]:
    """For each cell too long for this b-tree page: the page on which it goes on, and how many bytes are left."""
    kind, size = page[0], len(page)
    if kind == _TABLE_BRANCH:
        return
    most = size - 35 if kind == _TABLE_LEAF else (size - 12) * 64 // 255 - 23
    least = (size - 12) * 32 // 255 - 23
    (cells,) = struct.unpack_from(">H", page, 3)
    for cell in struct.unpack_from(f">{cells}H", page, _HEADER_BYTES[kind]):
        length, at = _varint(page, cell + 4 * (kind == _INDEX_BRANCH))
        if length > most:
            if kind == _TABLE_LEAF:
                _, at = _varint(page, at)  # the rowid
            here = least + (length - least) % (size - 4)
            here = here if here <= most else least
            yield struct.unpack_from(">I", page, at + here)[0], length - here


def _tail(file: int, size: int, number: int, length: int) -> Iterator[tuple[int, int]]:
    """The rest of the page on which an overflow ends. A damaged chain, which does not end there, has none."""
    while number:
        offset = (number - 1) * size
        number = int.from_bytes(os.pread(file, 4, offset))
        if length <= size - 4:
            if not number:
                yield offset + 4 + length, offset + size
            return
        length -= size - 4


def _varint(page: bytes, at: int) -> tuple[int, int]:
    """The number that starts here, and where it ends."""
    value = 0
    for last in range(at, at + 8):
        value = value << 7 | page[last] & 0x7F
        if page[last] < 0x80:
            return value, last + 1
    return value << 8 | page[at + 8], at + 9
