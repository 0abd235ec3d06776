"""Bytes that a host has compressed with zstd."""

import io
import sys
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class Unpacked(io.RawIOBase):
    """The decompressed stream. It ends where the data goes bad, so that the start is kept; `fault` then says why."""

    def __init__(self, packed: BinaryIO) -> None:
        self.fault: str | None = None
        try:
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                from backports import zstd
        except ImportError:  # the module is an optional part of Python
            self.fault = "is compressed with zstd, and this Python was built without it. Install Hilo with another."
        else:
            self._file, self._errors = zstd.ZstdFile(packed), (zstd.ZstdError, EOFError)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self.fault:
            return 0
        try:
            return self._file.readinto1(buffer)
        except self._errors:
            self.fault = "is damaged or not compressed with zstd. Restore it from a backup, or remove it."
            return 0
