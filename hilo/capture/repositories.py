"""Looking into a project's folder. Only a repository's first commit takes git itself."""

import os
import re
from contextlib import suppress
from pathlib import Path

from hilo.capture.places import Place, git_folder, is_folder
from hilo.capture.storable import storable
from hilo.memory.projects import folders, remotes
from hilo.memory.projects.sighting import GIT, PLAIN, Sighting
from hilo.text.patterns import regex

_REMOTE_URL = regex(
    r"""^\s*\[remote\s+"([^"\n]*)"\]        # the section, with the remote's name
        (?:[^\n]*\n(?![ \t]*\[))*?          # lines that start no other section
        [ \t]*url[ \t]*=[ \t]*(?:"([^"\n]*)"|([^\n]*?)(?:[ \t][;\#].*)?$)""",
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)


def sighting_at(place: Place) -> Sighting:
    """What the place's folder holds now, but for the first commit."""
    root = place.workspace
    if not is_folder(root):
        root = folders.repository_of_worktree(root)
    home, rest = folders.split_home(root)
    in_home = rest if home == folders.own_home() else ""
    mark, remote = _mark_and_remote(Path(root))
    return Sighting(storable(root), storable(in_home), mark, storable(remote))


def has_left(sighting: Sighting) -> bool:
    """Whether a folder no longer holds what was seen there. Of another computer's folders, nothing is known here."""
    if sighting.elsewhere:
        return False
    mark = _mark_and_remote(Path(sighting.folder))[0]
    return not mark or (sighting.mark.startswith(GIT) and mark != sighting.mark)


def first_commit(sighting: Sighting, seconds: float) -> str:
    """The oldest commit of the main line. It is "" for an empty or shallow repository, or if git fails or is slow."""
    git = git_folder(Path(sighting.folder)) if sighting.mark.startswith(GIT) else None
    if not git or os.path.lexists(git / "shallow") or not _has_commits(git):
        return ""
    import subprocess

    # A caller that git itself started, such as a git hook, has variables that name another repository.
    environment = {name: it for name, it in os.environ.items() if not name.startswith("GIT_")}
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            ["git", f"--git-dir={git}", "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--"],
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
        if re.fullmatch(rb"[0-9a-f]{40,64}\n", done.stdout):
            return done.stdout.decode().strip()
    return ""


def _mark_and_remote(root: Path) -> tuple[str, str]:
    try:
        if not (git := git_folder(root)):
            return f"{PLAIN}:{root.stat().st_ino}", ""
        # git writes this file once, when it makes the repository.
        born = it.stat().st_mtime_ns if (it := git / "description").exists() else ""
        return f"{GIT}:{git.stat().st_ino}:{born}", _remote(root, git)
    except OSError:
        return "", ""


def _remote(root: Path, git: Path) -> str:
    """`origin`, or else the first remote."""
    config = os.fsdecode(it.read_bytes()).replace("\r", "") if (it := git / "config").is_file() else ""
    urls = [(name, quoted or bare) for name, quoted, bare in _REMOTE_URL.findall(config)]
    url = min(urls, key=lambda it: it[0] != "origin")[1].strip() if urls else ""
    is_a_path = url.startswith("/") or (url and ":" not in url.partition("/")[0] and "@" not in url)
    return remotes.normalised(os.path.realpath(root / url) if is_a_path else url)


def _has_commits(git: Path) -> bool:
    has_branch = any(files for _, _, files in os.walk(git / "refs" / "heads"))
    return has_branch or any(os.path.lexists(git / name) for name in ("packed-refs", "reftable"))
