"""Whether the files that a line names are still in its project's folders. Light enough for the prompt hook."""

import mmap
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hilo.capture import repositories
from hilo.capture.places import git_folder
from hilo.home.database import Database
from hilo.memory.projects import registry
from hilo.memory.projects.catalog import Project, Projects
from hilo.memory.projects.mentions import mentioned

_MOST_WORKTREES = 50
_ENDINGS = (
    "py|pyi|ts|tsx|js|jsx|mjs|cjs|vue|svelte|go|rs|rb|java|kt|swift|c|h|cc|cpp|hpp|cs|php|ex|exs|lua|dart|sh|ps1|sql"
    "|css|scss|html|md|mdx|rst|txt|json|toml|yaml|yml|ini|cfg|conf|tf|proto|graphql|prisma"
)
# Only a plain relative path matches: no part of an address, a pattern, or a path from /, ~ or a variable.
_PATH = (
    rf"(?<![^\s`'\"(\[])(?:\./)?((?:\.?\w[\w.-]{{0,80}}/){{0,12}}\w[\w.-]{{0,80}}\.(?:{_ENDINGS})|(?:bin|scripts)/[\w-]+)"
    r"(?![\w/*<{-]|\.\w)"
)
# A line with one of these words may name a file just because it is not there.
_KNOWS = (
    r"(?i)\b(?:(?:remov|delet|renam|mov|replac|dropp?|retir|propos|reject)(?:e[ds]?|ing)?|no longer|used to"
    r"|former(?:ly)?|previously|instead of|rather than|turned down|will|would|plan(?:s|ned)?|to ?do|not yet"
    r"|(?:creat|generat|writ)e[sd]?(?: to)? PATH|generated|for example|such as|upstream|gone|missing"
    r"|does not exist|there is no|(?:to|should) (?:add|write))\b|\be\.g\."
)
_USUAL_FOLDERS = ("src", "lib", "app", "bin", "scripts", "tools", "docs", "test", "tests", "config")
_MADE_FOLDERS = {
    "node_modules",
    "dist",
    "build",
    "out",
    "target",
    "tmp",
    "coverage",
    "vendor",
    ".venv",
    ".next",
    ".git",
}


def expects_presence(text: str) -> bool:
    return not re.search(_KNOWS, re.sub(r"`[^`]*`|\S+/\S+", "PATH", text))


def paths_in(text: str) -> list[str]:
    """The relative paths that a line takes to exist."""
    found = [it for it in re.findall(_PATH, text) if not _MADE_FOLDERS.intersection(it.split("/"))]
    return list(dict.fromkeys(found)) if found and expects_presence(text) else []


@dataclass(frozen=True)
class Checkouts:
    """The folders on this computer that hold a project now, the most recently seen first."""

    roots: tuple[Path, ...]

    @classmethod
    def of(cls, db: Database, projects: Projects, project: Project) -> "Checkouts":
        seen = (it.sighting for it in reversed(registry.sightings(db)) if projects.get(it.project) == project)
        here = dict.fromkeys(Path(it.folder) for it in seen if not (it.elsewhere or repositories.has_left(it)))
        return cls(tuple(dict.fromkeys([*here, *(it for root in here for it in _worktrees(root))])))

    def lack(self, path: str) -> bool:
        """Whether no checkout has the path, at its top or in a subfolder, as in a repository of several packages."""
        return bool(self.roots) and not any(may_hold(it, path) or _tracks_deeper(it, path) for it in self.roots)

    def would_hold(self, path: str) -> bool:
        """Whether a path looks like one of this project's, and not like a library's or another repository's."""
        folder = path.rpartition("/")[0]
        return folder in _USUAL_FOLDERS or bool(folder and any(may_hold(it, folder) for it in self.roots))


def gone_files(db: Database, projects: Projects, project: Project, text: str) -> tuple[str, ...]:
    """The files that a line of the project names and that are in none of its checkouts. git is not asked."""
    if not (named := paths_in(text)) or set(mentioned(text, projects)) - {project}:
        return ()
    checkouts = Checkouts.of(db, projects, project)
    return tuple(it for it in named if checkouts.would_hold(it) and checkouts.lack(it))


def may_hold(root: Path, path: str) -> bool:
    """True also where that cannot be told. A symbolic link is never followed, since it may lead out of `root`."""
    for part in path.split("/"):
        try:
            if stat.S_ISLNK((root := root / part).lstat().st_mode):
                return True
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError:
            return True
    return True


def _tracks_deeper(root: Path, path: str) -> bool:
    """git's index spells out each tracked path, so searching its bytes spares a hook the start of git."""
    with suppress(OSError, ValueError):
        if git := git_folder(root):
            with (git / "index").open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as index:
                return index.find(os.fsencode(f"/{path}\0")) >= 0
    return False


def _worktrees(root: Path) -> Iterator[Path]:
    git = git_folder(root)
    for pointer in sorted(git.glob("worktrees/*/gitdir"))[:_MOST_WORKTREES] if git else ():
        with suppress(OSError):
            if (marker := pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).is_file():
                yield marker.parent
