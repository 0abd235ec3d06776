"""What the owner has decided about one notes folder. It is a file, since a search must work without the database."""

from dataclasses import dataclass
from datetime import datetime

from hilo.home.setting_values import count, flag, text, texts
from hilo.home.settings_file import Settings, setting

FILE_NAME = "notes-folder.yaml"
# Beside it, and written by `purges.store`.
PURGES_FILE_NAME = "purges.json"


def _whole_path(path: object) -> str:
    # Not stripped, since a folder's name may end in a space.
    if not (isinstance(path, str) and path.startswith("/") and "\0" not in path):
        raise ValueError("write it from /")
    return path


def _time(written: str) -> str:
    return datetime.fromisoformat(written).astimezone().isoformat()


@dataclass(frozen=True)
class FolderSettings(Settings):
    when_emptied = "Delete the folder that holds this file, and run `hilo source add notes DIR` again."

    path: str = setting("", "where the notes lie", _whole_path)
    number: int = setting(0, "its number in `hilo source list`", count(0))
    exclude: tuple[str, ...] = setting((), "paths from a leading /, names or patterns that are left out", texts)
    project: int | None = setting(None, "the id of the project that the notes belong to; empty for general", count(1))
    project_name: str | None = setting(None, "its name when they were added, which checks the id", text)
    recall: bool | None = setting(None, "offer the notes with prompts; empty for only within their project", flag)
    share: bool = setting(False, "open them to tokens, and to hosts where several people can speak", flag)
    embedder: str | None = setting(None, "the one remote embedder that they may be sent to", text)
    paused_at: str | None = setting(None, "set by `hilo source pause`", text, _time)
    identity: str | None = setting(None, "the folder's device and inode, which tell it from a bare mount point", text)
    mounts: tuple[str, ...] = setting((), "subfolders that are disks of their own", texts)
