"""API keys: from the environment, else from the home's owner-only `keys/` folder, which a service can read."""

import os
from pathlib import Path

from hilo.home.files import read_text, write_atomically
from hilo.home.layout import Home


def api_key(home: Home, variable: str) -> str | None:
    return os.environ.get(variable, "").strip() or stored_key(home, variable)


def stored_key(home: Home, variable: str) -> str | None:
    file = key_file(home, variable)
    return (read_text(file).strip() or None) if file.is_file() else None


def store_key(home: Home, variable: str, key: str) -> None:
    write_atomically(key_file(home, variable), key.strip().encode())


def key_file(home: Home, variable: str) -> Path:
    return home.root / "keys" / variable
