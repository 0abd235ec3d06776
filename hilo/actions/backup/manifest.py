"""An archive's first member, which says exactly what the others are."""

import json

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hilo.errors import HiloError
from hilo.home.layout import CONFIG, DATABASE, FOLDERS

FORMAT = 1
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 100_000_000


class BadArchiveError(HiloError):
    def __init__(self, fault: str) -> None:
        super().__init__(f"The archive cannot be used: {fault}.", "Nothing was changed; use another backup.")


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Member(_Record):
    path: str
    size: int = Field(ge=0, lt=2**60)
    sha256: str
    mtime_ns: int = Field(gt=-(2**63), lt=2**63)
    executable: bool


class Manifest(_Record):
    format: int
    hilo: str
    created: str
    # Parents come before their children.
    folders: list[str]
    files: list[Member]
    # What the backup left out or changed, to be told again at a restore.
    remarks: list[str]
    # The names of the keys that the home had stored.
    keys: list[str]

    def encoded(self) -> bytes:
        # Not pydantic's JSON, which refuses file names that are not UTF-8.
        content = json.dumps(self.model_dump(), indent=1).encode()
        if len(content) > MAX_MANIFEST_BYTES:
            raise HiloError(
                f"The home's {len(self.files):,} files are too many for one archive.",
                "Move files that are not notes out of the notes' folders.",
            )
        return content


def parse(content: bytes) -> Manifest:
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        raise BadArchiveError(f"its {MANIFEST} is not JSON") from None
    if isinstance(fields, dict) and isinstance(written := fields.get("format"), int) and written > FORMAT:
        raise HiloError(
            f"The archive has format {written}, from a newer Hilo; this one reads format {FORMAT}.",
            "Upgrade Hilo to restore it.",
        )
    try:
        manifest = Manifest.model_validate(fields)
    except ValidationError:
        raise BadArchiveError(f"its {MANIFEST} is not one that Hilo wrote") from None
    _check_paths(manifest)
    return manifest


def is_plain(path: str) -> bool:
    """Whether the path stays below the folder that it is joined to."""
    return "\0" not in path and not {"", ".", ".."} & set(path.split("/"))


def shown(path: str) -> str:
    return repr(path[:200])


def _check_paths(manifest: Manifest) -> None:
    folders, seen = {""}, set()
    for path, is_folder in [*((it, True) for it in manifest.folders), *((it.path, False) for it in manifest.files)]:
        if not is_plain(path):
            raise BadArchiveError(f"the path {shown(path)} is unsafe")
        if path in seen:
            raise BadArchiveError(f"it lists {shown(path)} twice")
        parent, _, name = path.rpartition("/")
        if not (parent in folders if parent else name in (FOLDERS if is_folder else (CONFIG, DATABASE))):
            raise BadArchiveError(f"{shown(path)} has no place in a home")
        seen.add(path)
        if is_folder:
            folders.add(path)
    for needed in (CONFIG, DATABASE):
        if needed not in seen:
            raise BadArchiveError(f"{needed} is missing")
