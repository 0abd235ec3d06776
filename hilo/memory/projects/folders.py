"""What the mere path of a folder tells, which is all there is once the folder is gone."""

import os
import re
from functools import lru_cache
from pathlib import Path

from hilo.host_registry import HOSTS

_USUAL_HOME = re.compile(r"(?:/var|/mnt/[a-z])?/(?:Users|home)/[^/]+|/root(?=/|$)")
_SHARED = re.compile(r"/|/Users|/home|/mnt|/opt|/srv|(/private)?((/var)?/tmp|/var/folders/[^/]+/[^/]+/T)")
_OWN_FOLDERS = [host.own_folder for host in HOSTS.values() if host.own_folder]
_WORKTREES = [
    "conductor/workspaces",
    *(host.worktrees for host in HOSTS.values() if host.worktrees),
]
# In a home folder: where things are only put down, and where an assistant that is about no one project lives.
_NO_PROJECT = re.compile("|".join(["|Desktop|Documents|Downloads|tmp", *_OWN_FOLDERS]))
_BESIDE_ITS_REPOSITORY = re.compile(r"(.+?)(?:/\.claude/worktrees|/\.conductor|/\.worktrees|\.worktrees)/.+")
# In a home folder: where tools keep the worktrees of all repositories. Group 1 is the repository's folder name.
_KEPT_BY_A_TOOL = re.compile(f"(?:{'|'.join(_WORKTREES)})/([^/]+)(?:/.+)?")


def own_home() -> str:
    return _real_home(os.environ.get("HOME"))


@lru_cache(maxsize=1)
def _real_home(_variable: str | None) -> str:
    """It is cached, since matching a new folder asks once for every known one."""
    return os.path.realpath(Path.home())


def split_home(folder: str) -> tuple[str, str]:
    """The home folder that holds this one, ours or by its looks someone's, and the rest. Both are "" outside any."""
    if is_inside(folder, home := own_home()) and home != "/":
        return home, folder[len(home) + 1 :]
    usual = _USUAL_HOME.match(folder)
    return (usual[0], folder[usual.end() + 1 :]) if usual else ("", "")


def is_inside(folder: str, other: str) -> bool:
    """Whether the folder is the other one, or lies in it."""
    return f"{folder}/".startswith(f"{other.rstrip('/')}/")


def is_no_project(folder: str) -> bool:
    home, rest = split_home(folder)
    return bool(is_inside(own_home(), folder) or _SHARED.fullmatch(folder) or (home and _NO_PROJECT.fullmatch(rest)))


def repository_of_worktree(folder: str) -> str:
    """The folder of the repository, where the path is that of a worktree in or beside it. Any other is unchanged."""
    found = _BESIDE_ITS_REPOSITORY.fullmatch(folder)
    return found[1] if found and not is_no_project(found[1]) else folder


def repository_name(folder: str) -> str:
    """The name of the repository's folder, where the path is that of a worktree that a tool keeps; else ""."""
    found = _KEPT_BY_A_TOOL.fullmatch(split_home(folder)[1])
    return found[1] if found else ""


def is_a_worktree(folder: str) -> bool:
    return bool(repository_name(folder)) or repository_of_worktree(folder) != folder
