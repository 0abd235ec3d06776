"""The JSON files of an export, wherever they lie: loose, in a zip, or in a zip inside that. None is written to disk."""

import errno
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from hilo.errors import HiloError

MAX_UNPACKED_BYTES = 8_000_000_000
MAX_NESTING = 3
MAX_INNER_ZIPS = 200

# With what browsers and file managers add to a second copy: " (1)", " 2", " copy".
_CHATS = re.compile(r"conversations(?:(?:[-_ (]+\d.*| (?:- )?copy.*)?\.json|(?![a-z]).*\.zip)", re.IGNORECASE)
_MANIFEST = re.compile(r"(?:export_)?manifest(?![a-z]).*\.json", re.IGNORECASE)
_ENCRYPTED = 0x1
_PIECE_BYTES = 1 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)


def holds_chats(name: str) -> bool:
    return bool(_CHATS.fullmatch(base_name(name)))


def is_manifest(name: str) -> bool:
    return bool(_MANIFEST.fullmatch(base_name(name)))


def base_name(name: str) -> str:
    return re.split(r"[/\\]", name)[-1]


@dataclass(frozen=True)
class Part:
    """One JSON file. `name` is for messages, and says which zips it lies in."""

    name: str
    size: int
    is_manifest: bool
    open: Callable[[], IO[bytes]]
    is_zipped: bool = False

    def verify(self) -> None:
        """A zip's checksum is compared only at a file's end, by when its garbled words would have been stored."""
        if self.is_zipped:
            with self.open() as file:
                while file.read(_PIECE_BYTES):
                    pass


@contextmanager
def parts_of(path: Path) -> Iterator[list[Part]]:
    """The parts of one file. Damage that is met while they are read becomes a `HiloError` too."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        if path.suffix.lower() != ".zip" and file.read(2) != b"PK":
            yield [Part(str(path), path.stat().st_size, is_manifest(path.name), lambda: path.open("rb"))]
            return
        try:
            yield list(_Walk(str(path), stack).parts_in(file, str(path)))
        except NotImplementedError as error:
            raise HiloError(
                f"{path} is packed in a way that Hilo cannot read.", "Unpack it, and add the folder."
            ) from error
        except (*_DAMAGE, OSError) as error:
            # A damaged offset shows as a seek that the system refuses, and damaged bzip2 as an error with no number.
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
            raise HiloError(
                f"{path} is damaged, is not a zip, or was not downloaded in full.", "Download the export again."
            ) from error


class _Walk:
    """Finds the parts by the zips' directories, and refuses what is past a limit before any of it is unpacked."""

    def __init__(self, name: str, stack: ExitStack) -> None:
        self._name, self._stack = name, stack
        self._bytes = self._zips = 0

    def parts_in(self, file: IO[bytes], name: str, depth: int = 1) -> Iterator[Part]:
        archive = self._stack.enter_context(zipfile.ZipFile(file))
        # In the order in which they lie, since going back in an inner zip means unpacking it from its start.
        members = sorted(archive.infolist(), key=lambda it: it.header_offset)
        members = [it for it in members if not base_name(it.filename).startswith(".")]
        # The person may have zipped the export's zip, whatever its name.
        any_zip_will_do = not any(holds_chats(it.filename) for it in members)
        for member in members:
            is_zip = member.filename.lower().endswith(".zip")
            if not (holds_chats(member.filename) or is_manifest(member.filename) or (is_zip and any_zip_will_do)):
                continue
            self._admit(member, is_zip, depth)
            its_name, opened = f"{name}: {member.filename[-200:]}", partial(archive.open, member)
            if is_zip:
                yield from self.parts_in(self._stack.enter_context(opened()), its_name, depth + 1)
            else:
                yield Part(its_name, member.file_size, is_manifest(member.filename), opened, is_zipped=True)

    def _admit(self, member: zipfile.ZipInfo, is_zip: bool, depth: int) -> None:
        self._bytes += member.file_size
        self._zips += is_zip
        unpack = "Unpack it, and add the folder."
        if member.flag_bits & _ENCRYPTED:
            raise HiloError(f"{self._name} is protected by a password.", unpack)
        if self._bytes > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES // 10**9} GB"
            raise HiloError(f"{self._name} would unpack to more than the limit of {limit} of conversations.", unpack)
        if is_zip and depth >= MAX_NESTING:
            raise HiloError(f"{self._name} has zips within zips, past the limit of {MAX_NESTING} deep.", unpack)
        if self._zips > MAX_INNER_ZIPS:
            raise HiloError(f"{self._name} holds more zips than the limit of {MAX_INNER_ZIPS}.", unpack)
