"""What is left out of a notes folder: by the owner, by a vault's or a repository's own settings, and always."""

import fnmatch
import json
import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from unicodedata import normalize

from hilo.memory.folders import NotesUnavailableError
from hilo.memory.paths import folded
from hilo.text.patterns import regex

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Packages, wastebaskets and Logseq's old versions. Hidden folders, such as .obsidian and .trash, are never entered.
_NO_NOTES_FOLDER = regex(
    r"/(?:node_modules|bower_components|site-packages|__pycache__|__MACOSX|lost\+found|\$RECYCLE\.BIN|#recycle|@eaDir"
    r"|logseq/bak|logseq/version-files)$"
)
# The conflict copies of Obsidian Sync, Dropbox, Nextcloud and Syncthing, and drawings, which are mostly encoded data.
_NO_NOTE = regex(r"conflicted copy[^()]*\)|\.sync-conflict-|\.excalidraw\.md$", re.IGNORECASE)
# A vault's settings may be in any hidden folder, which these files then give away.
_VAULT_FILES = ("appearance.json", "core-plugins.json")

# Hears of each folder whose files decide what is listed, before they are read.
Visit = Callable[[str], None]


def is_never_notes(path: str, is_folder: bool) -> bool:
    return bool(_NO_NOTES_FOLDER.search(path) if is_folder else _NO_NOTE.search(path, path.rfind("/")))


def owners_rule(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of paths within the folder. A pattern with a slash counts from the top; any other at every depth."""
    choices = []
    for pattern in map(folded, patterns):
        start, pattern = "" if "/" in pattern.rstrip("/") else "(?s:.*/)?", pattern.strip("/")
        # `[Private]` is more often a folder's name than a set of letters, and `**/` may stand for no folder at all.
        spellings = (re.escape(pattern) + r"\Z", *map(fnmatch.translate, {pattern, pattern.replace("**/", "")}))
        choices += [start + it for it in spellings]
    matches = re.compile("|".join(choices)).match
    return lambda path: bool(choices and matches(folded(path)))


def vault_settings(folder: str, names: Iterable[str]) -> list[str]:
    """The folders in which Obsidian keeps its settings, if this folder with these entries is a vault."""
    hidden = (f"{folder}{name}/" for name in names if name.startswith("."))
    return [it for it in hidden if it.endswith("/.obsidian/") or any(os.path.lexists(it + f) for f in _VAULT_FILES)]


@dataclass(frozen=True)
class _VaultFilter:
    top: str
    pattern: re.Pattern[str]
    is_prefix: bool

    def matches(self, path: str) -> bool:
        # A regular expression may match a folder's path and yet not those of its notes.
        applies = self.is_prefix or not path.endswith("/")
        return applies and self.pattern.search(normalize("NFC", path[len(self.top) :])) is not None


@dataclass(frozen=True)
class Exclusions:
    """The vaults' and repositories' own rules that hold in one folder. Paths are whole, and a folder's ends in `/`."""

    filters: tuple[_VaultFilter, ...] = ()
    ignores: tuple[tuple[str, "GitIgnoreSpec"], ...] = ()
    # Obsidian shows what git ignores, so in a vault such notes are searched too.
    obeys_git: bool = True

    @classmethod
    def above(cls, top: str, visit: Visit) -> Self:
        """The rules that reach a folder from higher up, less those that would leave out all of what the owner named."""
        rules, in_repository, home = cls(), False, Path(os.path.realpath(Path.home()))
        for parent in reversed(Path(top).parents):
            with suppress(PermissionError):
                names = os.listdir(parent)  # noqa: PTH208 (names only)
                in_repository = in_repository or (".git" in names and parent != home)  # not one of dotfiles
                names = [it for it in names if in_repository or it != ".gitignore"]
                rules = rules.entering(f"{parent}/".replace("//", "/"), names, visit)
        filters = tuple(it for it in rules.filters if not it.matches(top))
        return replace(rules, filters=filters, ignores=() if rules._git_ignores(top) else rules.ignores)

    def entering(self, folder: str, names: Collection[str], visit: Visit) -> Self:
        """The rules inside a folder with these entries."""
        rules = replace(self, ignores=(), obeys_git=True) if ".git" in names else self
        for settings in vault_settings(folder, names):
            visit(settings)
            rules = replace(rules, filters=rules.filters + _filters(folder, settings), ignores=(), obeys_git=False)
        if rules.obeys_git and ".gitignore" in names:
            visit(folder)
            rules = replace(rules, ignores=((folder, _git_rules(folder)), *rules.ignores))
        return rules

    def leave_out(self, path: str) -> bool:
        return any(it.matches(path) for it in self.filters) or self._git_ignores(path)

    def _git_ignores(self, path: str) -> bool:
        for top, spec in self.ignores:  # the nearest file that speaks of the path decides
            if (is_ignored := spec.check_file(path[len(top) :]).include) is not None:
                return is_ignored
        return False


def _filters(vault: str, settings: str) -> tuple[_VaultFilter, ...]:
    """Obsidian's "Excluded files". If they cannot be read, nothing is searched: they may be what keeps a diary out."""
    file = Path(settings, "app.json")
    if not (os.path.lexists(file) or os.path.lexists(f"{settings}.app.json.icloud")):
        return ()
    try:
        written = json.loads(file.read_bytes()).get("userIgnoreFilters") or ()
        return tuple(_filter(vault, normalize("NFC", it.strip())) for it in written if it.strip())
    except re.error as error:
        reason = f"Hilo cannot apply the vault's exclusion /{error.pattern!s}/ ({error.msg})"
        raise NotesUnavailableError(Path(vault), reason, "Change it under Excluded files in Obsidian.") from None
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        reason = f"the exclusions in {file} cannot be read"
        raise NotesUnavailableError(Path(vault), reason, "Open the vault in Obsidian, or mend that file.") from None


def _filter(vault: str, written: str) -> _VaultFilter:
    if len(written) > 2 and written[0] == written[-1] == "/":
        as_python = re.sub(r"\(\?<(?=\w)", "(?P<", written[1:-1])
        return _VaultFilter(vault, re.compile(as_python, re.IGNORECASE), is_prefix=False)
    return _VaultFilter(vault, re.compile(f"^{re.escape(written)}", re.IGNORECASE), is_prefix=True)


def _git_rules(folder: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    file, patterns = Path(folder, ".gitignore"), list[Any]()
    try:
        lines = file.read_text("utf-8-sig", "surrogateescape").splitlines() if file.is_file() else []
    except OSError as error:
        reason = f"{file} cannot be read ({error.strerror})"
        raise NotesUnavailableError(Path(folder), reason, "Check its permissions.") from None
    for line in lines:
        with suppress(ValueError, re.error):  # git passes over a malformed line too
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
