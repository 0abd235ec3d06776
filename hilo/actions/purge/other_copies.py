"""The copies that a purge does not change: backups, and the hosts' own transcripts."""

from pathlib import Path
from zoneinfo import ZoneInfo

from hilo.actions.purge import files
from hilo.capture import sources
from hilo.capture.intake import chunks
from hilo.capture.reader import Reader
from hilo.capture.readers import reader_for
from hilo.home.backup_copies import archives
from hilo.home.database import Database, upgrade_copies
from hilo.home.layout import Home
from hilo.memory.purged import Purged


def backups(home: Home) -> list[str]:
    """Archives, homes that a restore kept aside, removed agents and git repositories. None is opened."""
    repositories = (folder / ".git" for folder, inside, _ in files.walk(home) if ".git" in inside)
    deleted = {it.name for it in upgrade_copies.all_files(home)}
    kept = (it for it in home.backups_folder.resolve().glob("*") if it.name not in deleted)
    return sorted(map(str, {*archives(home), *kept, *repositories}))


def transcripts(home: Home, db: Database, purged: Purged) -> list[str]:
    """The transcripts that hold the text, in a message or elsewhere, and those that cannot be read."""
    readers: dict[str, Reader] = {}
    for name in home.agent_names():
        for source in sources.of_agent(db, name):
            reader = reader_for(source.harness, ZoneInfo("UTC"))
            readers |= dict.fromkeys(reader.discover(source.path, None).fingerprints, reader)
    return [purged.scrub(it) for it, reader in sorted(readers.items()) if _may_hold(reader, it, purged)]


def _may_hold(reader: Reader, transcript: str, purged: Purged) -> bool:
    file = Path(transcript)
    try:
        if file.is_file() and files.holds(file, purged):
            return True
    except OSError:
        return True
    # A database or a compressed file does not show its text in its bytes.
    read = () if file.suffix == ".jsonl" else chunks(reader, transcript, None)
    return any(chunk.problem or any(purged.is_in(said.text) for said in chunk.utterances) for chunk in read)
