"""Goes once tests/conftest.py imports from hilo.hosts.settings."""

from hilo.hosts.settings import layers

__all__ = ["layers"]
