"""Writing a release channel: static files in the layout of The Update Framework."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from packaging.utils import parse_wheel_filename
from tuf.api.metadata import Metadata, MetaFile, Snapshot, TargetFile, Targets, Timestamp

from hilo import clock
from hilo.errors import UsageError
from hilo.home.files import write_atomically
from hilo.updates import signing_keys
from hilo.updates.release import METADATA, RELEASE, TARGETS, Release
from hilo.updates.wheels import fault_of

_NOTHING = "Nothing was published;"


@dataclass(frozen=True)
class Published:
    version: str
    expires: datetime
    # The SHA-256 of the first root, which is all that a user has to be given.
    root: str
    new_keys: bool


def publish(folder: Path, wheels: Sequence[Path], keys_folder: Path, days: int) -> Published:
    """Sign a release. Nothing in the folder is signed again, since whoever hosts the folder could have changed it."""
    release = _release_of(wheels)
    known = signing_keys.signed_roots(keys_folder)
    _check_folders(folder, keys_folder, known)
    keys = signing_keys.open_keys(keys_folder, lasting := timedelta(days=days))
    version, expires = _next_version(folder), (clock.now() + lasting).replace(microsecond=0)

    def put(name: str, content: bytes) -> None:
        write_atomically(file := folder / name, content)
        # For the web server, which is seldom the same user.
        file.chmod(0o644)
        file.parent.chmod(0o755)

    def signed(role: Targets | Snapshot | Timestamp) -> bytes:
        (metadata := Metadata(role)).sign(keys.release)  # type: ignore[type-var]
        return metadata.to_bytes()

    folder.mkdir(parents=True, exist_ok=True)
    targets = Targets(version=version, expires=expires)
    contents = {RELEASE: release.model_dump_json().encode(), **{wheel.name: wheel.read_bytes() for wheel in wheels}}
    for name, content in contents.items():
        target = targets.targets[name] = TargetFile.from_data(name, content, ["sha256"])
        put(f"{TARGETS}/{target.get_prefixed_paths()[0]}", content)
    for number, root in enumerate(keys.roots, 1):
        put(f"{METADATA}/{number}.root.json", root)
    put(f"{METADATA}/{version}.targets.json", signed(targets))
    snapshot = Snapshot(version=version, expires=expires, meta={"targets.json": MetaFile(version)})
    put(f"{METADATA}/{version}.snapshot.json", signed(snapshot))
    # Last, so that a reader sees the old release or the new one whole.
    timestamp = Timestamp(version=version, expires=expires, snapshot_meta=MetaFile(version))
    put(f"{METADATA}/timestamp.json", signed(timestamp))
    return Published(release.version, expires, hashlib.sha256(keys.roots[0]).hexdigest(), new_keys=not known)


def _release_of(wheels: Sequence[Path]) -> Release:
    versions = set()
    for wheel in wheels:
        if fault := fault_of(wheel):
            raise UsageError(f"{wheel} {fault}.", f"{_NOTHING} correct that, or build it with `uv build --wheel`.")
        name, version, *_ = parse_wheel_filename(wheel.name)
        if name == "hilo":
            versions.add(str(version))
    if len(versions) != 1:
        given = ", ".join(sorted(versions)) or "none"
        raise UsageError(f"A release has one version of Hilo, and these have {given}.", f"{_NOTHING} name its wheel.")
    return Release(version=versions.pop(), wheels=sorted({wheel.name for wheel in wheels}))


def _check_folders(folder: Path, keys_folder: Path, roots: list[bytes]) -> None:
    if keys_folder.resolve().is_relative_to(folder.resolve()):
        raise UsageError("The keys would be published with the channel.", f"{_NOTHING} keep them outside {folder}.")
    published = signing_keys.signed_roots(folder / METADATA)
    if published and published[:1] != roots[:1]:
        raise UsageError(
            f"The channel in {folder} was not made with the keys in {keys_folder}.",
            f"{_NOTHING} give its own keys folder, or start a new channel in another folder.",
        )
    if published != roots[: len(published)]:
        raise UsageError(
            f"The release key was replaced since {keys_folder} was copied.",
            f"{_NOTHING} use the newest keys folder, or copy the channel's *.root.json files into this one.",
        )


def _next_version(folder: Path) -> int:
    """The metadata's version is the time, so that it also rises when each release is written to a new folder."""
    earlier = (file.name.partition(".")[0] for file in (folder / METADATA).glob("*.snapshot.json"))
    return max([int(clock.now().timestamp()), *(int(number) + 1 for number in earlier if number.isdecimal())])
