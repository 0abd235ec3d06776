"""A pytest plugin that keeps the suite quick, without changing what any test does."""

import gc
import os
from itertools import islice
from pathlib import Path

import psutil
import pytest

from tests.support.effort import STRESS

MEMORY_FOLDER = Path("/dev/shm")
# A whole run writes about a quarter of this.
ROOM_BYTES = 4 * 2**30
# A test with one of these among its fixtures or marks starts several processes and waits for them. Longest first.
SLOW = ("installed", "slow", "node")

# With the SDKs and every test module loaded, Python's default of 700 has a worker collecting all the time.
gc.set_threshold(50_000)
# Tests run side by side, so numpy's threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def has_room_for_programs(folder):
    """Containers often get a small /dev/shm, in which nothing may be run."""
    if not os.access(folder, os.W_OK):
        return False
    disk = os.statvfs(folder)
    free = min(disk.f_bavail * disk.f_frsize, psutil.virtual_memory().available)
    return free >= ROOM_BYTES and not disk.f_flag & os.ST_NOEXEC


def pytest_configure():
    """Tests' files lie in memory, where a flush costs nothing. Set TMPDIR to have them on a disk."""
    if not STRESS and "TMPDIR" not in os.environ and has_room_for_programs(MEMORY_FOLDER):
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY_FOLDER))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """xdist gives each worker an equal stretch of the list. Slow tests head every stretch, so none is left for last."""
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    if workers == 1:
        return
    matching = (item for name in SLOW for item in items if name in item.fixturenames or item.get_closest_marker(name))
    slow = list(dict.fromkeys(matching))
    quick, ordered = (item for item in items if item not in slow), []
    for worker in range(workers):
        length, head = (len(items) - len(ordered)) // (workers - worker), slow[worker::workers]
        ordered += [*head, *islice(quick, max(length - len(head), 0))]
    items[:] = ordered


def pytest_collection_finish():
    gc.freeze()
