"""The Python environment that Hilo runs from, and the copy of it in which a release is installed and tried."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.tags import sys_tags
from packaging.utils import canonicalize_name, parse_wheel_filename

from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.exchange import exchange, sync_all
from hilo.home.files import sync
from hilo.updates import state
from hilo.updates.wheels import fault_of

_TELL = "Nothing was changed; tell its publisher."
_BY_HAND = "Update it the way you installed it."


@dataclass(frozen=True)
class Stage:
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    @property
    def wheels(self) -> Path:
        return self.folder / "wheels"

    @property
    def packages(self) -> Path:
        return self.folder / _packages().relative_to(sys.prefix)

    def install(self, version: str) -> None:
        """Install from the verified wheels alone. The user's pip settings could name an index, so they are left out."""
        offered = {}
        for wheel in sorted(self.wheels.iterdir(), key=lambda it: parse_wheel_filename(it.name)[1]):
            if fault := fault_of(wheel):
                raise HiloError(f"The channel's {wheel.name} {fault}.", _TELL)
            name, its_version, *_ = parse_wheel_filename(wheel.name)
            offered[str(name)] = f"{name}=={its_version}"
        if "hilo" not in offered:
            raise HiloError(f"The channel has no wheel of Hilo {version} that fits this computer.", _TELL)
        venv.create(self.folder, symlinks=True)
        # Hard links take no room, and pip replaces files instead of writing into them.
        shutil.copytree(_packages(), self.packages, symlinks=True, copy_function=os.link, dirs_exist_ok=True)
        plain = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        options = ["--quiet", "--no-index", "--no-cache-dir", "--disable-pip-version-check", "--find-links", "."]
        options.append("--no-compile")  # the health check imports every module, which compiles those in use
        pip = subprocess.run(
            [self.python, "-I", "-m", "pip", "install", *options, *offered.values()],
            env=plain | {"PIP_CONFIG_FILE": os.devnull},
            cwd=self.wheels,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if pip.returncode:
            errors = [line.removeprefix("ERROR: ") for line in pip.stderr.splitlines() if line.startswith("ERROR: ")]
            raise HiloError(
                f"Hilo {version} cannot be installed here: {(errors or [pip.stderr[-300:]])[0].strip().rstrip('.')}.",
                "Nothing was changed; if it needs a library, the channel's publisher has to add that wheel.",
            )
        sync_all(self.packages)

    def swap(self) -> None:
        """Swap the staged packages with the running ones. A second swap undoes the first."""
        exchange(self.packages, _packages(), _BY_HAND)
        sync(_packages().parent)


def check_updatable() -> None:
    origin = json.loads(metadata.distribution("hilo").read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable") or not Path(__file__).resolve().is_relative_to(_packages().resolve()):
        raise HiloError("This Hilo runs from a checkout, which it does not replace.", "Use `git pull` there.")
    if sys.prefix == sys.base_prefix or not os.access(sys.prefix, os.W_OK):
        raise HiloError("This Hilo is not in a virtual environment that you can write to.", _BY_HAND)


def needed(wheels: list[str]) -> list[str]:
    """The wheels that fit this computer and are not installed yet."""
    usable, present = set(sys_tags()), {(canonicalize_name(it.name), it.version) for it in metadata.distributions()}
    parsed = ((wheel, *parse_wheel_filename(wheel)) for wheel in wheels)
    return [wheel for wheel, name, version, _, tags in parsed if tags & usable and (name, str(version)) not in present]


@contextmanager
def staged() -> Iterator[Stage]:
    """A locked, empty stage. It lies within the environment, since a swap works only on one disk."""
    stage = Stage(Path(sys.prefix, ".hilo-update"))
    with locks.hold(state.update_lock(), "updating Hilo", wait=1):
        shutil.rmtree(stage.folder, ignore_errors=True)
        try:
            stage.wheels.mkdir(parents=True)
            yield stage
        finally:
            shutil.rmtree(stage.folder, ignore_errors=True)


def _packages() -> Path:
    return Path(sysconfig.get_path("purelib"))
