"""Swapping two folders in one step, so that a crash leaves each place wholly old or wholly new."""

import ctypes
import errno
import os
import sys
from pathlib import Path

from hilo.errors import HiloError
from hilo.home.files import sync

_AT_FDCWD = -100
# RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS.
_EXCHANGE = 2


def sync_all(root: Path) -> None:
    for folder, _, names in os.walk(root):
        for path in (Path(folder, name) for name in (*names, "")):
            if path.is_dir() or (path.is_file() and not path.is_symlink()):
                sync(path)


def exchange(new: Path, old: Path, otherwise: str) -> None:
    """Swap the two folders. `otherwise` is the advice to give on a system that cannot."""
    system, first, second = ctypes.CDLL(None, use_errno=True), os.fsencode(new), os.fsencode(old)
    if sys.platform == "darwin":
        code = system.renamex_np(first, second, _EXCHANGE) and ctypes.get_errno()
    elif hasattr(system, "renameat2"):
        code = system.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE) and ctypes.get_errno()
    else:
        code = errno.ENOSYS
    if code:
        raise HiloError(
            f"This system cannot swap {old} for another folder in one step: {os.strerror(code)}.",
            f"Nothing was changed. {otherwise}",
        )
