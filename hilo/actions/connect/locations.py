"""Where a host would look for its files if it were started from this terminal."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hilo.errors import HiloError, UsageError

DEFAULT_PROFILE = "default"
_PROFILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Location:
    """Where a host keeps its files. A field that is None means the host's usual place."""

    # The folder for settings, plugins and skills.
    moved_to: Path | None = None
    settings_file: Path | None = None
    # The folder of the transcripts, which only OpenClaw can keep apart. The source records it.
    state: Path | None = field(default=None, compare=False)


def by_variable(variable: str, profile: str | None) -> Location:
    if profile is not None:
        raise UsageError("Only Hermes and OpenClaw have profiles with their own settings.", "Leave out --profile.")
    return Location(_path_in(variable, Path.home()))


def hermes(profile: str | None) -> Location:
    usual = Path.home() / ".hermes"
    root = _path_in("HERMES_HOME", Path.home()) or usual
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
    if not (_PROFILE_NAME.fullmatch(name) and (folder := root / "profiles" / name).is_dir()):
        if profile is None:
            raise HiloError(f"{marker} names a profile that is not there.", "Choose one with `hermes profile use`.")
        raise HiloError(f"Hermes has no profile {name[:64]!r} in {root}.", "See `hermes profile list`.")
    return Location(folder)


def openclaw(profile: str | None) -> Location:
    home = _path_in("OPENCLAW_HOME", Path.home()) or Path.home()
    state, file = _path_in("OPENCLAW_STATE_DIR", home), _path_in("OPENCLAW_CONFIG_PATH", home)
    inherited = _openclaw_profile(home, os.environ.get("OPENCLAW_PROFILE", "").strip() or DEFAULT_PROFILE)
    # A gateway hands its own profile's paths down to its shells, and a named profile overrules only those.
    if profile is not None and state in (None, inherited):
        file = None if inherited and file == inherited / "openclaw.json" else file
        if not (state := _openclaw_profile(home, profile)):
            raise HiloError(
                f"OpenClaw has no profile {profile[:64]!r} in {home}.",
                "Check the name, or make it with `openclaw --profile NAME setup`.",
            )
    elif not state and os.environ.get("OPENCLAW_PROFILE", "").strip():
        state = inherited
    # Plugins and skills lie beside a moved settings file, unless the state's folder is named too.
    folder = state or (file.parent if file else home / ".openclaw")
    state = state or home / ".openclaw"
    # OpenClaw goes by its former name only while nothing has the new one, so a new folder would hide the old.
    if state == home / ".openclaw" and not state.exists() and (home / ".clawdbot").exists():
        raise HiloError(
            f"OpenClaw still keeps its files in {home / '.clawdbot'}.", "Run `openclaw doctor --fix` first."
        )
    if not file and not (folder / "openclaw.json").exists() and (folder / "clawdbot.json").exists():
        file = folder / "clawdbot.json"
    return Location(
        None if folder == Path.home() / ".openclaw" else folder,
        None if file == folder / "openclaw.json" else file,
        state,
    )


def _openclaw_profile(home: Path, name: str) -> Path | None:
    if name.lower() == DEFAULT_PROFILE:
        return home / ".openclaw"
    return folder if _PROFILE_NAME.fullmatch(name) and (folder := home / f".openclaw-{name}").is_dir() else None


def _path_in(variable: str, home: Path) -> Path | None:
    """The path in an environment variable, with `home` for `~`."""
    if not (spelled := os.environ.get(variable, "").strip()):
        return None
    path = Path(spelled)
    return home.joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path.expanduser().absolute()
