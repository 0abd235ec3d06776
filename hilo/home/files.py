"""Reading text, and writing files so that a crash leaves the old bytes or the new."""

import os
import stat
from collections.abc import Callable
from pathlib import Path

from hilo.errors import HiloError

# The name of a file while `write_atomically` writes it.
HALF_WRITTEN = ".hilo-write.tmp"


def read_text(file: Path) -> str:
    """A settings or guidance file, without its BOM and with LF line ends."""
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise HiloError(f"{file} is not UTF-8 text.", "Save it as UTF-8.") from None
    except OSError as error:
        raise HiloError(f"Cannot read {file}: {error.strerror}.", "Check that it exists and is yours.") from None


def write_atomically(file: Path, content: bytes, last_check: Callable[[], None] = lambda: None) -> None:
    """Replace a file, keeping its mode, unless `last_check` raises just before the rename.

    The caller's lock keeps two writers off the one temporary name.
    """
    make_folder(file.parent)
    temporary = file.with_name(HALF_WRITTEN)
    mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o600
    try:
        temporary.unlink(missing_ok=True)
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.write(content)
            stream.flush()
            os.fchmod(stream.fileno(), mode)
            os.fsync(stream.fileno())
        last_check()
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)
    sync(file.parent)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync(folder.parent)


def sync(path: Path) -> None:
    """Flush a file, or a folder: a rename is durable only once its folder is."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
