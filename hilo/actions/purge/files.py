"""Purging the home's text files, such as notes, identity and logs. Other files are searched and reported."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from hilo.actions.purge.names import Names
from hilo.actions.purge.surroundings import Surroundings
from hilo.errors import HiloError
from hilo.home.files import HALF_WRITTEN, make_folder, sync, write_atomically
from hilo.home.layout import DATABASE, DATABASE_COPY, FOLDERS, TREE_FOLDERS, Home
from hilo.memory.notes_folders.settings import FILE_NAME as FOLDER_SETTINGS
from hilo.memory.paths import is_markdown
from hilo.memory.purged import Purged, padded_mark

_LARGEST_EDITED = 50_000_000
_CHUNK_CHARS = 4_000_000
_OVERLAP_CHARS = 300_000
_SEEN_TO_APART = ("backups", "locks", DATABASE, f"{DATABASE}-journal")
_SETTINGS = ("agent.yaml", "workspace.yaml", "user.yaml", FOLDER_SETTINGS)
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_SCRATCH = (HALF_WRITTEN, DATABASE_COPY)

_PassedOver = Callable[[Path | str, str], None]


def survey(home: Home, purged: Purged, seen: Surroundings) -> tuple[list[str], list[str], list[str]]:
    """The places that `scrub` would change, those that it must leave to the owner, and those not fully checked."""
    changeable, remains, warnings = [], [], list[str]()

    def name(file: Path | str) -> str:
        return os.fsencode(purged.scrub_path(os.path.relpath(file, home.root))).decode(errors="backslashreplace")

    def passed_over(path: Path | str, reason: str) -> None:
        warnings.append(f"{name(path)} {reason}, then purge again.")

    for file in _files(home, passed_over):
        shown, named = name(file), _named(home, file)
        is_renamed = named and seen.count_in(named[1])
        if purged.is_in(file.relative_to(home.root).as_posix()) and not is_renamed:
            remains.append(f"{shown} has it in its path. Remove or rename that.")
        try:
            has_letters = _any_chunk(file, purged.has_letters_in)
            text = _editable_text(home, file) if has_letters else None
            if text is not None and seen.count_in(text):
                pairs = zip(text.split("\n"), purged.scrub(text, lambda found: "\0").split("\n"), strict=False)
                line = next((number for number, (old, new) in enumerate(pairs, 1) if old != new), 1)
                changeable.append(f"{shown}:{line}")
            elif text is None and has_letters and (not _is_utf8(file) or holds(file, purged)):
                remains.append(f"{shown} is a setting, a key, a link or not text. Edit or delete it.")
            elif is_renamed:
                changeable.append(shown)
            if (is_markdown(file.name) or file.suffix == ".txt") and not _is_utf8(file):
                passed_over(file, "is not UTF-8, so the text may be in it unseen. Save it as UTF-8")
        except FileNotFoundError:
            continue  # deleted since it was listed
        except OSError as error:
            remains.append(f"{shown} could not be looked through: {error.strerror}. Check its permissions.")
    return changeable, remains, warnings


def scrub(home: Home, purged: Purged, names: Names) -> None:
    for file in list(_files(home)):
        if file.name in _SCRATCH:
            if os.access(file, os.R_OK) and _any_chunk(file, purged.has_letters_in):
                file.unlink(missing_ok=True)
            continue
        if _is_readable_and_holds(file, purged) and (text := _editable_text(home, file)) is not None:
            if file.parent == home.log_file.parent:
                _overwrite_log(file, purged)
            else:
                write_atomically(file, _encoded(purged.scrub(text)), partial(_require_unchanged, file, text))
        if (named := _named(home, file)) and purged.is_in(named[1]):
            _rename(*named, names)
    for tree in home.tree_ids():
        for folder, _, _ in os.walk(home.root / tree / "memory", topdown=False):
            if purged.is_in(os.path.relpath(folder, home.root / tree / "memory")):
                with suppress(OSError):  # it holds something that is not ours to move
                    Path(folder).rmdir()


def holds(file: Path, purged: Purged) -> bool:
    return _any_chunk(file, purged.is_in)


def walk(home: Home, passed_over: _PassedOver = lambda *_: None) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Walk the home as `os.walk` does, without backups, indexes, updates and the database.

    Links are followed only where they stand for a tree or its memory/.
    """
    trees = [home.root / tree for tree in home.tree_ids()]
    followed = {*(home.root / name for name in FOLDERS), *trees, *(tree / "memory" for tree in trees)}
    apart = {*(home.root / name for name in _SEEN_TO_APART), *(tree / "runtime" for tree in trees)}
    apart.add(home.updates_folder)  # its files are a publisher's, and signed

    def unreadable(error: OSError) -> None:
        passed_over(error.filename, f"was not looked through: {error.strerror}. Check its permissions")

    for top, folders, files in os.walk(home.root, onerror=unreadable, followlinks=True):
        here = Path(top)
        inside = [here / name for name in sorted(folders) if here / name not in apart]
        folders[:] = [it.name for it in inside if it in followed or not it.is_symlink()]
        for link in (it for it in inside if it.name not in folders and _named(home, it)):
            passed_over(link, "is a link to a folder, which was not looked through. Put the folder itself there")
        yield here, list(folders), [name for name in sorted(files) if here / name not in apart]
        folders[:] = [name for name in folders if name != ".git"]


def _files(home: Home, passed_over: _PassedOver = lambda *_: None) -> Iterator[Path]:
    listed = (folder / name for folder, _, names in walk(home, passed_over) for name in names)
    return filter(os.path.isfile, listed)


def _any_chunk(file: Path, test: Callable[[str], bool]) -> bool:
    with file.open(encoding="utf-8", errors="surrogateescape", newline="") as stream:
        tail = ""
        while chunk := stream.read(_CHUNK_CHARS):
            if test(tail + chunk):
                return True
            tail = chunk[-_OVERLAP_CHARS:]
    return False


def _is_utf8(file: Path) -> bool:
    """Whether a file is UTF-8 text. In any other file, nothing shows where words end."""
    return not _any_chunk(file, lambda text: bool(_NOT_TEXT.search(text)))


def _is_readable_and_holds(file: Path, purged: Purged) -> bool:
    return os.access(file, os.R_OK) and holds(file, purged)


def _editable_text(home: Home, file: Path) -> str | None:
    """A file's text, or None if a purge must not edit it. Bytes that are not UTF-8 are carried over as they are."""
    is_setting = file in (home.config_file, home.service_file) or file.name in _SETTINGS
    if is_setting or file.parent == home.root / "keys" or file.is_symlink() or file.stat().st_size > _LARGEST_EDITED:
        return None
    content = file.read_bytes()
    is_ours = file.parent == home.log_file.parent or file.name in _SCRATCH
    return content.decode(errors="surrogateescape") if is_ours or b"\0" not in content else None


def _named(home: Home, file: Path) -> tuple[Path, str] | None:
    """For a file among the notes: the tree's memory/ folder, and the file's path within it."""
    parts = file.relative_to(home.root).parts
    if parts[0] in TREE_FOLDERS and parts[2:3] == ("memory",):
        return home.root.joinpath(*parts[:3]), "/".join(parts[3:])
    return None


def _rename(memory: Path, path: str, names: Names) -> None:
    target = memory / names.of(path, lambda name: os.path.lexists(memory / name))
    make_folder(target.parent)
    (memory / path).rename(target)
    sync(target.parent)
    sync((memory / path).parent)


def _overwrite_log(file: Path, purged: Purged) -> None:
    """Scrub a log in place and at the same length, since the daemon has it open and may be appending."""
    with file.open("r+b") as stream:
        text = stream.read().decode(errors="surrogateescape")
        stream.seek(0)
        stream.write(_encoded(purged.scrub(text, lambda found: padded_mark(len(_encoded(found))))))
    sync(file)


def _require_unchanged(file: Path, text: str) -> None:
    if file.read_bytes() != _encoded(text):
        raise HiloError("A file was edited during the purge, and that edit is kept.", "Run `hilo purge --finish`.")


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
