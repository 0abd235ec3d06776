"""A purge and the notes folders. Their files are the owner's to edit, so the text is named there and hidden."""

from collections.abc import Iterator

from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory.notes_folders import purges
from hilo.memory.notes_folders.settings import FILE_NAME, PURGES_FILE_NAME
from hilo.memory.notes_folders.tree import NotesFolder, load_all
from hilo.memory.purged import Purged
from hilo.memory.tree import NOTES_FOLDERS, Tree
from hilo.text.lines import plain

_EDIT_IT = "is in a notes folder, which Hilo never changes. Search will hide the text; edit the file to remove it."


def hide(home: Home, db: Database) -> None:
    """Tell every notes folder of all purges, even one whose settings do not load just now."""
    purged = Purged.load(db)
    for file in home.agents_folder.glob(f"*/{NOTES_FOLDERS}/*/{FILE_NAME}"):
        purges.store(file.with_name(PURGES_FILE_NAME), purged)


def survey(home: Home, purged: Purged) -> tuple[list[str], list[str]]:
    """The notes that hold the text, and warnings of those that could not be looked through."""
    remains, warnings = list[str](), list[str]()
    for name in home.agent_names():
        folders, problems = load_all(Tree(home.agent_folder(name)))
        warnings += map(str, problems)
        for folder in folders:
            remains += (f"{place} {_EDIT_IT}" for place in _places(folder, purged, warnings))
    unchecked = (purged.scrub(f"Not looked through: {it}") for it in warnings)
    return list(dict.fromkeys(remains)), list(dict.fromkeys(unchecked))


def _places(folder: NotesFolder, purged: Purged, problems: list[str]) -> Iterator[str]:
    try:
        listing = folder.list_all()
    except HiloError as error:
        problems.append(str(error))
        return
    problems += listing.problems
    for path in sorted(listing.notes):
        try:
            text, file = plain(folder.read_exact(path) or ""), purged.scrub_path(str(folder.file(path)))
        except HiloError as error:
            problems.append(str(error))
            continue
        if starts := [start for (start, _), is_meant in purged.matches(text) if is_meant]:
            lines = sorted({text.count("\n", 0, start) + 1 for start in starts[:100]})
            yield f"{file}:{','.join(map(str, lines))}"
        elif purged.is_in(path):
            yield file
