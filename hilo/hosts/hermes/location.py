"""Where Hermes keeps the files of a profile."""

from contextlib import suppress
from pathlib import Path

from hilo.errors import HiloError
from hilo.hosts.settings.location import DEFAULT_PROFILE, PROFILE_NAME, Location, path_in


def locate(profile: str | None) -> Location:
    usual = Path.home() / ".hermes"
    root = path_in("HERMES_HOME", Path.home()) or usual
    if root.parent.name == "profiles":
        if profile is None:
            return Location(root)
        root = root.parent.parent
    marker, name = root / "active_profile", profile
    if name is None:
        # Hermes too passes over a marker that it cannot read.
        with suppress(OSError, UnicodeDecodeError):
            name = marker.read_text("utf-8-sig").strip() or None
    if name is None or (name := name.lower()) == DEFAULT_PROFILE:
        return Location(None if root == usual else root)
    if not (PROFILE_NAME.fullmatch(name) and (folder := root / "profiles" / name).is_dir()):
        if profile is None:
            raise HiloError(f"{marker} names a profile that is not there.", "Choose one with `hermes profile use`.")
        raise HiloError(f"Hermes has no profile {name[:64]!r} in {root}.", "See `hermes profile list`.")
    return Location(folder)
