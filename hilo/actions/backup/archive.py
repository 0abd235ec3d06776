"""The tar.gz itself, written and read as a stream. Reading trusts the manifest alone, never a member's header."""

import gzip
import hashlib
import io
import os
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from hilo.actions.backup.manifest import (
    MANIFEST,
    MAX_MANIFEST_BYTES,
    BadArchiveError,
    Manifest,
    Member,
    is_plain,
    parse,
    shown,
)
from hilo.actions.backup.snapshot import CHUNK_BYTES, Snapshot
from hilo.home.layout import DATABASE

# Room for one member's headers, with the longest path, and for tar's reading ahead.
_HEADER_BYTES = 64 * 1024


def pack(snapshot: Snapshot, out: IO[bytes]) -> None:
    listing = snapshot.manifest.encoded()
    taken = snapshot.manifest.files[-1].mtime_ns
    with (
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=out) as packed,
        tarfile.open(fileobj=packed, mode="w|", encoding="utf-8") as tar,
    ):
        tar.addfile(_header(MANIFEST, len(listing), taken, 0o600), io.BytesIO(listing))
        for file in snapshot.manifest.files:
            source = snapshot.database if file.path == DATABASE else snapshot.spool
            tar.addfile(_header(file.path, file.size, file.mtime_ns, _mode(file)), source)
    out.flush()


def verify(source: IO[bytes]) -> None:
    with opened(source) as archive:
        archive.read_files(lambda _: None)


@contextmanager
def opened(source: IO[bytes]) -> Iterator["OpenArchive"]:
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as unpacked:
            meter = _Meter(unpacked)
            with tarfile.open(fileobj=meter, mode="r|", encoding="utf-8") as tar:
                yield OpenArchive(tar, meter)
    except EOFError:
        raise BadArchiveError("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error, tarfile.TarError, RecursionError) as error:
        raise BadArchiveError(f"it is damaged, or no tar.gz ({error})") from None


class OpenArchive:
    def __init__(self, tar: tarfile.TarFile, meter: "_Meter") -> None:
        self._tar, self._meter = tar, meter
        first = self._next()
        if not first or first.name != MANIFEST:
            raise BadArchiveError(f"it does not begin with {MANIFEST}, as one from `hilo backup` does")
        if first.size > MAX_MANIFEST_BYTES:
            raise BadArchiveError(f"its {MANIFEST} is above {MAX_MANIFEST_BYTES:,} bytes")
        self.manifest: Manifest = parse(b"".join(self._chunks(first)))

    def read_files(self, place_of: Callable[[str], Path | None]) -> None:
        """Check every file, and write those that are given a place."""
        awaited = {file.path: file for file in self.manifest.files}
        listed = {MANIFEST, *awaited}
        while header := self._next():
            if not (file := awaited.pop(header.name, None)):
                fault = "comes twice" if header.name in listed else "is not in its manifest"
                raise BadArchiveError(f"{shown(header.name)} {fault}")
            if header.size != file.size:
                raise BadArchiveError(f"{shown(file.path)} has {header.size:,} bytes instead of {file.size:,}")
            self._read_file(header, file, place_of(file.path))
        # gzip checks its own sum only at the very end.
        while rest := self._meter.read(_HEADER_BYTES):
            if any(rest):
                raise BadArchiveError("it has data after its end")
        if awaited:
            raise BadArchiveError(f"{shown(next(iter(awaited)))} is missing")

    def _read_file(self, header: tarfile.TarInfo, file: Member, place: Path | None) -> None:
        digest = hashlib.sha256()
        with ExitStack() as stack:
            # Exclusive, so that two names which this disk takes for one are an error and not a lost file.
            out = place and stack.enter_context(open(place, "xb", opener=partial(os.open, mode=_mode(file))))
            for chunk in self._chunks(header):
                digest.update(chunk)
                if out:
                    out.write(chunk)
            if digest.hexdigest() != file.sha256:
                raise BadArchiveError(f"{shown(file.path)} does not match its checksum")
            if out:
                out.flush()
                os.utime(out.fileno(), ns=(file.mtime_ns, file.mtime_ns))

    def _next(self) -> tarfile.TarInfo | None:
        self._meter.allowance = _HEADER_BYTES
        try:
            header = self._tar.next()
        except ValueError:
            raise BadArchiveError("a member's header is damaged") from None
        if header and not is_plain(header.name):
            raise BadArchiveError(f"the path {shown(header.name)} is unsafe")
        if header and (not header.isreg() or header.issparse()):
            raise BadArchiveError(f"{shown(header.name)} is a link, a device or otherwise no plain file")
        return header

    def _chunks(self, header: tarfile.TarInfo) -> Iterator[bytes]:
        self._meter.allowance = header.size + _HEADER_BYTES
        content = self._tar.extractfile(header)
        while content and (chunk := content.read(CHUNK_BYTES)):
            yield chunk


class _Meter(io.RawIOBase):
    """A stream that refuses to unpack more than its allowance. tarfile would read any stated size into memory."""

    def __init__(self, stream: gzip.GzipFile) -> None:
        self._stream = stream
        self.allowance = _HEADER_BYTES

    def read(self, size: int = _HEADER_BYTES) -> bytes:
        chunk = self._stream.read(size)
        self.allowance -= len(chunk)
        if self.allowance < 0:
            raise BadArchiveError("it unpacks to more than its manifest states")
        return chunk


def _header(path: str, size: int, mtime_ns: int, mode: int) -> tarfile.TarInfo:
    header = tarfile.TarInfo(path)
    header.size, header.mtime, header.mode = size, mtime_ns // 10**9, mode
    return header


def _mode(file: Member) -> int:
    return 0o700 if file.executable else 0o600
