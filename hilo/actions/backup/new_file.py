"""A large owner-only file that gets its name only once it is whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hilo.home.files import sync

_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def new_file(file: Path, partial_name: str) -> Iterator[IO[bytes]]:
    """Where nameless files are impossible, `partial_name` is used. The caller's lock keeps others off that name."""
    partial = file.with_name(partial_name)
    partial.unlink(missing_ok=True)
    nameless = _open_nameless(file.parent)
    try:
        descriptor = os.open(partial, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600) if nameless is None else nameless
        with os.fdopen(descriptor, "w+b") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
            if nameless is None:
                partial.rename(file)
            else:
                # Any src_dir_fd makes Python call linkat, which alone follows this link to the file.
                os.link(_OPEN_FILES / str(descriptor), file, src_dir_fd=descriptor)
    finally:
        partial.unlink(missing_ok=True)
    sync(file.parent)


def _open_nameless(folder: Path) -> int | None:
    if (flag := getattr(os, "O_TMPFILE", 0)) and _OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system has them
            return os.open(folder, flag | os.O_RDWR, 0o600)
    return None
