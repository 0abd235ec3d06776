"""Making a home, and changing its settings."""

from collections.abc import Mapping

from hilo.home import database, locks
from hilo.home.files import write_atomically
from hilo.home.layout import Home
from hilo.home.settings import NodeSettings, node_settings
from hilo.home.settings_file import edited, render, spelling, with_changes


def init_home(home: Home) -> bool:
    """Make whatever is missing and change nothing else. Says whether the home is new."""
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.root.chmod(0o700)
    for folder in ("agents", "identity", "backups", "locks"):
        (home.root / folder).mkdir(mode=0o700, exist_ok=True)
    with locks.changing_settings(home), database.connect(home):
        if home.config_file.exists():
            node_settings(home)
            return False
        write_atomically(home.config_file, render(with_changes(NodeSettings, {})).encode())
        return True


def set_node_settings(home: Home, changes: Mapping[str, object]) -> list[str]:
    """Returns the keys that were set."""
    with locks.changing_settings(home):
        write_atomically(home.config_file, edited(NodeSettings, home.config_file, changes).encode())
    return [spelling(key) for key in changes]
