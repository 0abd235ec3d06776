"""Where things lie in a node's home."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from hilo.errors import HiloError

AGENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
MAIN_NODE_TOKEN = "HILO_MAIN_NODE_TOKEN"
CONFIG = "config.yaml"
DATABASE = "org.sqlite3"
TREE_FOLDERS = ("agents", "workspaces", "users")
FOLDERS = ("identity", *TREE_FOLDERS)
# A backup's working copy of the database.
DATABASE_COPY = ".backup.sqlite3"


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls, given: Path | str | None = None) -> "Home":
        """The given folder, else HILO_HOME, else ~/.hilo. It may not exist yet."""
        return cls(Path(given or os.environ.get("HILO_HOME") or "~/.hilo").expanduser().resolve())

    @classmethod
    def open(cls, given: Path | str | None = None) -> "Home":
        home = cls.locate(given)
        if not home.config_file.is_file():
            raise HiloError(
                f"There is no Hilo home at {home.root}.", "Run `hilo setup`, or `hilo init` for an empty one."
            )
        return home

    @property
    def config_file(self) -> Path:
        return self.root / CONFIG

    @property
    def database_file(self) -> Path:
        return self.root / DATABASE

    @property
    def serial_file(self) -> Path:
        """Holds how many transactions the database has had. Like the locks, it is true only of this very folder."""
        return self.root / "locks" / "database.serial"

    @property
    def socket_file(self) -> Path:
        """The daemon's socket, or a link to it where this path is too long for one."""
        return self.root / "daemon.sock"

    @property
    def pid_file(self) -> Path:
        return self.root / "daemon.pid"

    @property
    def service_file(self) -> Path:
        """Holds the path of the installed service's unit or plist."""
        return self.root / "service"

    @property
    def log_file(self) -> Path:
        return self.root / "logs" / "daemon.log"

    @property
    def backups_folder(self) -> Path:
        return self.root / "backups"

    @property
    def updates_folder(self) -> Path:
        return self.root / "updates"

    @property
    def agents_folder(self) -> Path:
        return self.root / "agents"

    def agent_names(self) -> list[str]:
        folders = (file.parent.name for file in self.agents_folder.glob("*/agent.yaml"))
        return sorted(name for name in folders if AGENT_NAME.fullmatch(name))

    def tree_ids(self) -> list[str]:
        """Every agent's, workspace's and user's folder, as in `agents/scout`, whether or not its settings load."""
        folders = (folder for kind in TREE_FOLDERS for folder in self.root.glob(f"{kind}/[!.]*") if folder.is_dir())
        return sorted(f"{folder.parent.name}/{folder.name}" for folder in folders)

    def agent_folder(self, name: str) -> Path:
        folder = self.agents_folder / name
        if not (AGENT_NAME.fullmatch(name) and (folder / "agent.yaml").is_file()):
            raise HiloError(
                f"There is no agent named {name!r}.", "See `hilo agent list`, or make one with `hilo agent add NAME`."
            )
        return folder

    def agent_file(self, name: str) -> Path:
        return self.agent_folder(name) / "agent.yaml"

    def lock_file(self, name: str) -> Path:
        return self.root / "locks" / f"{quote(name, safe='')}.lock"

    def run_lock(self, agent: str) -> Path:
        return self.lock_file(f"run-{agent}")


def agent_template() -> Path:
    """What a new agent starts with: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent.parent
    installed = package / "agents_template"
    return installed if installed.is_dir() else package.parent / "agents_template"
