"""Which note paths are safe."""

import re
import unicodedata
from collections.abc import Collection

from hilo.errors import HiloError

MAX_PATH_BYTES = 800
MAX_NAME_BYTES = 255
_SUFFIXES = (".md", ".markdown")
_NEXT_STEP = "Use a path relative to the memory folder, such as projects/shop.md."


class UnsafePathError(HiloError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"The path {path[:200]!r} {reason}.", _NEXT_STEP)


def checked(path: str) -> str:
    """The normalised path. Raises for a spelling that is hidden, too long or could lead out of the tree."""
    if path.startswith(("/", "~/")) or re.match(r"[A-Za-z]:[/\\]", path):
        raise UnsafePathError(path, "is absolute")
    if re.search(r"[\x00-\x1f\x7f\\\ud800-\udfff]", path):
        raise UnsafePathError(path, "holds a backslash or a control character")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not parts:
        raise UnsafePathError(path, "is empty")
    if ".." in parts:
        raise UnsafePathError(path, "leads out of the tree")
    if "/." in "/" + (normal := "/".join(parts)):
        raise UnsafePathError(path, "names a hidden file or folder")
    size = len(path.encode())
    if size > MAX_PATH_BYTES or (size > MAX_NAME_BYTES and any(len(it.encode()) > MAX_NAME_BYTES for it in parts)):
        raise UnsafePathError(path, "is too long")
    return normal


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def folded(path: str) -> str:
    """A path without case or Unicode form. Two paths that fold alike are one file on a Mac's disk."""
    return unicodedata.normalize("NFC", path).casefold()


def spelled_as_in(path: str, existing: Collection[str]) -> str:
    """The path in the letter case of existing ones, so that `Facts.md` or `Lessons/` is used and not clashed with."""
    if path in existing:
        return path
    parts, others = path.split("/"), [it.split("/") for it in existing]
    for depth, part in enumerate(parts):
        others = [it for it in others if len(it) > depth and folded(it[depth]) == folded(part)]
        parts[depth] = others[0][depth] if others else part
    return "/".join(parts)


def is_contents_page(path: str) -> bool:
    return path.rpartition("/")[2].lower() in ("memory.md", "index.md")
