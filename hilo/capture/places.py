"""Which project a folder belongs to, read from git's files without running git."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    workspace: str
    # The folder as written, with links resolved, and at the same spot in a worktree's main checkout.
    spellings: frozenset[Path]

    def is_within(self, folder: Path) -> bool:
        if not self.spellings:
            return self.workspace.casefold() == folder.name.casefold()
        return any(spelling.is_relative_to(folder) for spelling in self.spellings)


def locate(folder: str) -> Place:
    """The folder's git root, or else the folder itself. A name that is not a path is returned unchanged."""
    if not folder.startswith(("/", "~/")):
        return Place(folder, frozenset())
    written = Path(os.path.normpath(Path(folder.replace("\0", "")).expanduser()))
    real = Path(os.path.realpath(written))
    home = Path(os.path.realpath(Path.home()))
    for root in (real, *real.parents):
        # A repository of dotfiles does not make one project of everything in the home folder.
        if root != home and (checkout := _main_checkout(root)):
            return Place(str(checkout), frozenset({written, real, checkout / real.relative_to(root)}))
    return Place(str(real), frozenset({written, real}))


def as_written(folder: str) -> Place:
    """A folder of another computer, which has found the git root itself. This disk knows nothing of it."""
    if not folder.startswith("/"):
        return Place(folder, frozenset())
    return Place(written := os.path.normpath(folder), frozenset({Path(written)}))


def absolute(given: str, start: str = "") -> str:
    """A folder as someone typed it in the folder `start`, by default the current one."""
    typed = Path(given).expanduser() if given.partition("/")[0] == "~" else Path(start, given)
    return os.path.normpath(typed.absolute())


def is_folder(path: str) -> bool:
    """False also for a path that is too long or may not be read."""
    return os.path.isdir(path)  # noqa: PTH112


def git_folder(root: Path) -> Path | None:
    """Where git keeps the repository whose main checkout this is. A bare repository is its own."""
    marker = root / ".git"
    with suppress(OSError):
        if marker.is_dir():
            return marker
        if marker.is_file():
            return _named_in(marker)
        return next(
            (it for it in (root, root / ".bare") if (it / "worktrees").is_dir() and (it / "HEAD").is_file()), None
        )
    return None


def _named_in(marker: Path) -> Path:
    return marker.parent / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()


def _main_checkout(root: Path) -> Path | None:
    marker = root / ".git"
    try:
        if not marker.is_file():
            return root if marker.is_dir() else None
        private = _named_in(marker)
        if (private / "commondir").is_file():
            common = Path(os.path.realpath(private / os.fsdecode((private / "commondir").read_bytes()).strip()))
        elif private.parent.name == "worktrees":  # pruned, but the path still says whose it was
            common = Path(os.path.realpath(private.parent.parent))
        else:  # a submodule is a project of its own
            return root
    except OSError:
        return None  # a folder that cannot be read counts as no repository
    return common.parent if common.name.startswith(".") else common
