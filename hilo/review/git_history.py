"""Asking git what became of paths. Every question only reads."""

import os
import subprocess
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

_SECONDS = 10
_LOG = ("log", "--no-show-signature", "--no-renames", "--name-only", "-z", "--format=%x01%h %cs")


class NoAnswerError(Exception):
    """git is missing, failed or was slow, so nothing is known."""


@dataclass(frozen=True)
class Commit:
    id: str
    day: str


@dataclass(frozen=True)
class GitHistory:
    root: Path

    def tracked(self) -> list[str]:
        return self._ask("ls-files", "-z")

    def deleted_here(self) -> set[str]:
        """The paths whose deletion is not committed yet."""
        staged = self._ask("diff", "--cached", "--no-renames", "--diff-filter=D", "--name-only", "-z")
        return {*staged, *self._ask("ls-files", "-z", "--deleted")}

    def ignored(self, paths: Collection[str]) -> set[str]:
        return set(self._ask("check-ignore", "-z", "--stdin", given="\0".join(paths), fine=(0, 1)))

    def deletions(self, paths: Collection[str]) -> dict[str, Commit]:
        """The newest commit of the current branch that deleted each path."""
        return dict(reversed(list(self._log(paths, "--diff-filter=D", "--ignore-missing", "HEAD"))))

    def on_any_branch(self, paths: Collection[str]) -> set[str]:
        return {path for path, _ in self._log(paths, "--all")}

    def renames(self, commit: Commit) -> dict[str, str]:
        fields = self._ask(
            "diff-tree", "-r", "-M", "-z", "--no-commit-id", "--name-status", "--diff-filter=R", commit.id
        )
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def _log(self, paths: Collection[str], *options: str) -> Iterator[tuple[str, Commit]]:
        commit = Commit("", "")
        for field in self._ask(*_LOG, *options, "--stdin", given="\n".join(["--", *paths, ""])) if paths else ():
            if field.startswith("\x01"):
                commit = Commit(*field[1:].split())
            else:
                yield field.removeprefix("\n"), commit

    def _ask(self, *arguments: str, given: str = "", fine: tuple[int, ...] = (0,)) -> list[str]:
        # A caller that git itself started has variables that name another repository.
        environment = {name: it for name, it in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                ["git", "-C", self.root, "-c", "core.fsmonitor=false", "-c", "log.follow=false", *arguments],
                env=environment | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"},
                input=os.fsencode(given),
                capture_output=True,
                timeout=_SECONDS,
            )
        except (OSError, subprocess.SubprocessError) as error:
            raise NoAnswerError from error
        if done.returncode not in fine:
            raise NoAnswerError
        return list(filter(None, os.fsdecode(done.stdout).split("\0")))
