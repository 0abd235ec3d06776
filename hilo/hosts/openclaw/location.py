"""Where OpenClaw keeps the files of a profile."""

import os
from pathlib import Path

from hilo.errors import HiloError
from hilo.hosts.settings.location import DEFAULT_PROFILE, PROFILE_NAME, Location, path_in


def locate(profile: str | None) -> Location:
    home = path_in("OPENCLAW_HOME", Path.home()) or Path.home()
    state, file = path_in("OPENCLAW_STATE_DIR", home), path_in("OPENCLAW_CONFIG_PATH", home)
    inherited = _profile_folder(home, os.environ.get("OPENCLAW_PROFILE", "").strip() or DEFAULT_PROFILE)
    # A gateway hands its own profile's paths down to its shells, and a named profile overrules only those.
    if profile is not None and state in (None, inherited):
        file = None if inherited and file == inherited / "openclaw.json" else file
        if not (state := _profile_folder(home, profile)):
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


def _profile_folder(home: Path, name: str) -> Path | None:
    if name.lower() == DEFAULT_PROFILE:
        return home / ".openclaw"
    return folder if PROFILE_NAME.fullmatch(name) and (folder := home / f".openclaw-{name}").is_dir() else None
