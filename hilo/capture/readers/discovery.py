"""Finding transcript files under a folder."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from hilo.capture.reader import Discovery
from hilo.capture.sources import missing
from hilo.memory.tree import change_mark


def find_files(
    root: Path, only: Collection[Path] | None, wanted: Callable[[str], bool], skipped_folders: Collection[str] = ()
) -> Discovery:
    """`root` itself if it is a file, else the files below it whose names are wanted. Hidden ones are passed over."""
    found, walked = Discovery(), set[tuple[int, int]]()

    def passed_over(name: str) -> bool:
        return name.startswith(".") or name in skipped_folders

    def visit(entry: Path | os.DirEntry[str]) -> None:
        path = os.fspath(entry)
        try:
            if entry.is_dir():
                status = entry.stat()
                if (status.st_dev, status.st_ino) not in walked:  # links can lead in a circle
                    walked.add((status.st_dev, status.st_ino))
                    for child in list(os.scandir(path)):
                        if not passed_over(child.name):
                            visit(child)
            elif (wanted(entry.name) or entry == root) and entry.is_file():
                found.fingerprints[path] = change_mark(entry.stat())
            elif entry == root:
                found.problems.append(missing(root))
        except FileNotFoundError:
            return  # hosts delete old sessions at any moment
        except OSError as error:
            found.problems.append(f"Cannot read {path}: {error.strerror}. Check its permissions.")

    for parts in [()] if only is None else set(_below(root, only)):
        if not any(map(passed_over, parts)):
            visit(root.joinpath(*parts))
    return found


def _below(root: Path, paths: Collection[Path]) -> Iterator[tuple[str, ...]]:
    for path in paths:
        # File events may name a file by a link to the folder, or by a link inside it.
        for spelling in (Path(path).absolute(), Path(os.path.realpath(path))):
            if spelling.is_relative_to(root):
                yield spelling.relative_to(root).parts
                break
