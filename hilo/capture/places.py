"""Which project a folder belongs to, read from git's files without running git."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Place:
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
    written = Path(os.path.normpath(Path(folder).expanduser()))
    real = Path(os.path.realpath(written))
    home = Path(os.path.realpath(Path.home()))
    for root in (real, *real.parents):
        # A repository of dotfiles does not make one project of everything in the home folder.
        if root != home and (checkout := _main_checkout(root)):
            return Place(str(checkout), frozenset({written, real, checkout / real.relative_to(root)}))
    return Place(str(real), frozenset({written, real}))


def _main_checkout(root: Path) -> Path | None:
    marker = root / ".git"
    try:
        if not marker.is_file():
            return root if marker.is_dir() else None
        private = root / os.fsdecode(marker.read_bytes()).removeprefix("gitdir:").strip()
        if (private / "commondir").is_file():
            common = Path(os.path.realpath(private / os.fsdecode((private / "commondir").read_bytes()).strip()))
        elif private.parent.name == "worktrees":  # pruned, but the path still says whose it was
            common = Path(os.path.realpath(private.parent.parent))
        else:  # a submodule is a project of its own
            return root
    except OSError:
        return None  # a folder that cannot be read counts as no repository
    return common.parent if common.name.startswith(".") else common
