import os
from pathlib import Path

import pytest

from hilo.actions.connect.obstacles import layers


@pytest.fixture(autouse=True)
def no_real_hosts(isolated, monkeypatch):
    """Administrators' settings are looked for in the test's HOME, and no variable leads to a real host's files."""
    monkeypatch.setattr(layers, "SYSTEM_ROOT", Path.home())
    for name in [it for it in os.environ if it.startswith(("HERMES_", "OPENCLAW_"))]:
        monkeypatch.delenv(name)
