"""Purging the home's files: notes, identity, logs and whatever else is text. The rest is only looked through."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from hilo.actions.backup.contents import DATABASE_COPY, tree_ids
from hilo.actions.backup.manifest import DATABASE, FOLDERS, TREE_FOLDERS
from hilo.actions.purge.names import Names
from hilo.errors import HiloError
from hilo.home.files import make_folder, sync, write_atomically
from hilo.home.layout import Home
from hilo.memory.purged import Purged, padded_mark

_LARGEST_EDITED = 50_000_000
_CHUNK_CHARS = 4_000_000
_OVERLAP_CHARS = 300_000
_SEEN_TO_APART = ("backups", "locks", DATABASE, f"{DATABASE}-journal")
_SETTINGS = ("agent.yaml", "workspace.yaml", "user.yaml")
_SCRATCH = (".hilo-write.tmp", DATABASE_COPY)


def survey(home: Home, purged: Purged) -> tuple[list[str], list[str]]:
    """The places that `scrub` would change, and those that it must leave to the owner."""
    changeable, remains = [], []
    for file in _files(home):
        place = file.relative_to(home.root).as_posix()
        shown, named = purged.scrub_path(place), _named(home, file)
        if purged.is_in(place) and not (named and purged.is_in(named[1])):
            remains.append(f"{shown} has it in its path. Remove or rename that.")
        try:
            if holds(file, purged):
                if (text := _editable_text(home, file)) is None:
                    remains.append(f"{shown} is a setting, a key, a link or not text. Edit or delete it.")
                else:
                    same = os.path.commonprefix([text, purged.scrub(text, lambda found: "\0")])  # noqa: RUF071
                    changeable.append(f"{shown}:{same.count(chr(10)) + 1}")
            elif named and purged.is_in(named[1]):
                changeable.append(shown)
        except FileNotFoundError:
            continue  # deleted since it was listed
        except OSError as error:
            remains.append(f"{shown} could not be looked through: {error.strerror}. Check its permissions.")
    return changeable, remains


def scrub(home: Home, purged: Purged, names: Names) -> None:
    for file in list(_files(home)):
        if file.name in _SCRATCH:
            if _is_readable_and_holds(file, purged):
                file.unlink(missing_ok=True)
            continue
        if _is_readable_and_holds(file, purged) and (text := _editable_text(home, file)) is not None:
            if file.parent == home.log_file.parent:
                _overwrite_log(file, purged)
            else:
                write_atomically(file, _encoded(purged.scrub(text)), partial(_require_unchanged, file, text))
        if (named := _named(home, file)) and purged.is_in(named[1]):
            _rename(*named, names)
    for tree in tree_ids(home):
        for folder, _, _ in os.walk(home.root / tree / "memory", topdown=False):
            if purged.is_in(os.path.relpath(folder, home.root / tree / "memory")):
                with suppress(OSError):  # it holds something that is not ours to move
                    Path(folder).rmdir()


def holds(file: Path, purged: Purged) -> bool:
    with file.open(encoding="utf-8", errors="ignore", newline="") as stream:
        tail = ""
        while chunk := stream.read(_CHUNK_CHARS):
            if purged.is_in(tail + chunk):
                return True
            tail = chunk[-_OVERLAP_CHARS:]
    return False


def walk(home: Home) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As `os.walk`. A tree or its memory/ may be a link; backups, indexes and the database are left out."""
    trees = [home.root / tree for tree in tree_ids(home)]
    followed = {*(home.root / name for name in FOLDERS), *trees, *(tree / "memory" for tree in trees)}
    apart = {*(home.root / name for name in _SEEN_TO_APART), *(tree / "runtime" for tree in trees)}
    for top, folders, files in os.walk(home.root, followlinks=True):
        here = Path(top)
        inside = (here / name for name in sorted(folders) if here / name not in apart)
        folders[:] = [it.name for it in inside if it in followed or not it.is_symlink()]
        yield here, list(folders), [name for name in sorted(files) if here / name not in apart]
        folders[:] = [name for name in folders if name != ".git"]


def _files(home: Home) -> Iterator[Path]:
    return (folder / name for folder, _, names in walk(home) for name in names if (folder / name).is_file())


def _is_readable_and_holds(file: Path, purged: Purged) -> bool:
    return os.access(file, os.R_OK) and holds(file, purged)


def _editable_text(home: Home, file: Path) -> str | None:
    """Bytes that are not UTF-8 are carried over as they are."""
    is_setting = file in (home.config_file, home.service_file) or file.name in _SETTINGS
    if is_setting or file.parent == home.root / "keys" or file.is_symlink() or file.stat().st_size > _LARGEST_EDITED:
        return None
    content = file.read_bytes()
    is_ours = file.parent == home.log_file.parent or file.name in _SCRATCH
    return content.decode(errors="surrogateescape") if is_ours or b"\0" not in content else None


def _named(home: Home, file: Path) -> tuple[Path, str] | None:
    """Its memory/ folder, and its path within that."""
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
    """In place and at the same length, since the daemon has it open and may be adding to it."""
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
