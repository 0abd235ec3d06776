"""A sighting: what was found in a project's folder. No one part of it is enough to tell projects apart."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from posixpath import normpath
from typing import NamedTuple, Self

from hilo.memory.projects import folders, remotes

GIT, PLAIN = "git", "plain"
TOLD_PARTS = ("mark", "remote", "first_commit")
MAX_FOLDER_CHARS = 4_096


@dataclass(frozen=True)
class Sighting:
    """Each part but the folder is "" where it is not known."""

    # A repository's main checkout, or a plain folder.
    folder: str
    # The same within the owner's home folder, which a restore may change.
    in_home: str = ""
    # `git:INODE:BIRTH` of the repository's own folder, or `plain:INODE`. A move keeps both numbers, and a copy the
    # second. A repository that is made anew has another birth, even if it gets the same inode.
    mark: str = ""
    remote: str = ""
    first_commit: str = ""
    # The folder is another computer's, and must not be looked for on this disk.
    elsewhere: bool = False

    @classmethod
    def told(cls, folder: str, mark: str = "", remote: str = "", first_commit: str = "") -> Self:
        """What another computer says of a folder of its own. A part that is not well formed counts as unknown."""
        return cls(
            folders.repository_of_worktree(normpath(folder))[:MAX_FOLDER_CHARS],
            mark=mark if re.fullmatch(r"\w{1,8}(:\d{0,24}){1,2}", mark, re.ASCII) else "",
            remote=remotes.normalised(remote),
            first_commit=first_commit if re.fullmatch("[0-9a-f]{40,64}", first_commit) else "",
            elsewhere=True,
        )

    @property
    def telling(self) -> dict[str, str]:
        """The parts that `told` takes beside the folder."""
        return {name: getattr(self, name) for name in TOLD_PARTS}

    @property
    def identity(self) -> str:
        return hashlib.sha256(f"{self.folder}\0{self.mark}\0{self.remote}".encode()).hexdigest()[:32]

    @property
    def is_repository(self) -> bool:
        return self.mark.startswith(GIT) or bool(self.remote or self.first_commit)

    @property
    def birth(self) -> str:
        return self.mark.rpartition(":")[2] if self.mark.startswith(GIT) else ""

    @cached_property
    def folder_name(self) -> str:
        return folders.repository_name(self.folder) or folders.repository_of_worktree(self.folder).rpartition("/")[2]


class Known(NamedTuple):
    """A sighting on record. `project` is the id that it was given, which a merge does not change."""

    project: int
    sighting: Sighting
    seen_at: str = ""
