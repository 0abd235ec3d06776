"""Paths and scripts that a project's notes name and its repository no longer has."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from hilo.capture.places import git_folder
from hilo.review.checkouts import Checkouts, expects_presence, may_hold, paths_in
from hilo.review.findings import GONE, Finding, Remedy
from hilo.review.git_history import GitHistory, NoAnswerError
from hilo.review.statements import Statement

_MAX_MANIFEST_BYTES = 1_000_000
_NAME = r"([A-Za-z][\w-]*(?::[\w-]+)*)(?![\w/:*<-]|\.\w)"
# The manifest that defines a kind of script, and how a note calls one. A bare `pnpm NAME` may start any program.
_CALLS = {
    "package.json": re.compile(rf"\b(?:npm run |pnpm run |(?:pnpm|yarn|bun)(?: run)? (?=[\w-]+:\w)){_NAME}"),
    "Makefile": re.compile(rf"`make {_NAME}(?!=)"),
    "justfile": re.compile(rf"`just {_NAME}(?!=)"),
}
_DEFINES_MORE = re.compile(r"^(?:-?include |import\b|mod |%:|\$[({].*:)", re.MULTILINE)


def gone_from(checkouts: Checkouts, statements: Sequence[Statement]) -> Iterator[Finding]:
    """`statements` are those of the checkouts' project. Without git's word, nothing is reported."""
    if root := next((it for it in checkouts.roots if git_folder(it)), None):
        with suppress(NoAnswerError):
            yield from _paths(checkouts, GitHistory(root), statements)
            yield from _scripts(checkouts, GitHistory(root), statements)


def _paths(checkouts: Checkouts, git: GitHistory, statements: Sequence[Statement]) -> Iterator[Finding]:
    lack = cache(checkouts.lack)
    named = [(it, path) for it in statements for path in paths_in(it.words) if lack(path)]
    if not (missing := {path for _, path in named}):
        return
    deletions, renames = git.deletions(missing), cache(git.renames)
    unexplained = {it for it in missing - deletions.keys() if checkouts.would_hold(it)}
    # What is on a branch that is not checked out, or is left out of a sparse checkout, is not gone.
    unexplained -= git.on_any_branch(unexplained) - git.deleted_here()
    ignored = git.ignored(missing)
    for statement, path in named:
        lines, commit = statement.lines, deletions.get(path)
        if path in ignored or not (commit or path in unexplained):
            continue
        remedies, reason = [Remedy("drop", "removes the line", lines)], f"The repository has no {path}."
        if commit and (new := renames(commit).get(path)) and new.isprintable() and not lack(new):
            reason = f"{path} became {new} on {commit.day} ({commit.id})."
            remedies.insert(0, Remedy("reword", f"names {new}", lines, _with_path(lines.text, path, new)))
        elif commit:
            reason = f"{path} was deleted on {commit.day} ({commit.id})."
        yield Finding(GONE, statement.project, reason, (lines,), tuple(remedies), path)


def _with_path(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.-])(?<!\w/){re.escape(old)}(?![\w/-]|\.\w)", lambda _: new, text)


def _scripts(checkouts: Checkouts, git: GitHistory, statements: Sequence[Statement]) -> Iterator[Finding]:
    tracked = cache(git.tracked)
    for manifest, call in _CALLS.items():
        named = [(it, name) for it in statements for name in call.findall(it.words) if expects_presence(it.words)]
        paths = {manifest, *(it for it in tracked() if it.endswith(f"/{manifest}"))} if named else set()
        texts = [_text(root, path) for root in checkouts.roots for path in paths if may_hold(root, path)]
        if not texts or any(it is None or _DEFINES_MORE.search(it) for it in texts):
            continue
        defined = set(re.findall(r"[\w-]+(?::[\w-]+)*", "\n".join(filter(None, texts))))
        for statement, name in named:
            if name not in defined:
                remedy = Remedy("drop", "removes the line", statement.lines)
                reason = f"No {manifest} in the repository defines {name}."
                yield Finding(GONE, statement.project, reason, (statement.lines,), (remedy,), name)


def _text(root: Path, path: str) -> str | None:
    """A manifest's text, or None if it cannot be read or lies behind a symbolic link."""
    file = root.resolve() / path
    with suppress(OSError, RuntimeError):
        is_linked = any(it.is_symlink() for it in (*reversed(file.parents), file))
        if not is_linked and file.is_file() and file.stat().st_size <= _MAX_MANIFEST_BYTES:
            return file.read_text(encoding="utf-8", errors="replace")
    return None
