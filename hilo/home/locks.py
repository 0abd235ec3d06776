"""OS locks, which die with their process."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from hilo.errors import BusyError
from hilo.home.layout import Home


@contextmanager
def hold(file: Path, work: str, wait: float = 60) -> Iterator[None]:
    """Hold the lock, waiting up to `wait` seconds. `work` completes "Another process is ..."."""
    from filelock import FileLock, Timeout

    lock = FileLock(file, mode=0o600)
    try:
        lock.acquire(timeout=wait, poll_interval=0.01)
    except Timeout:
        raise BusyError(f"Another process is {work}.", "Try again when it has finished.") from None
    try:
        yield
    finally:
        lock.release()


def is_held(file: Path) -> bool:
    if not file.exists():
        return False
    try:
        with hold(file, "holding it", wait=0):
            return False
    except BusyError:
        return True


def changing_settings(home: Home) -> AbstractContextManager[None]:
    return hold(home.lock_file("settings"), "changing settings")


def changing_agents(home: Home) -> AbstractContextManager[None]:
    return hold(home.lock_file("agents"), "adding or removing an agent")
