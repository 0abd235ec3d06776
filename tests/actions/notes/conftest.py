from pathlib import Path

import pytest

from hilo.capture import projects


@pytest.fixture
def work_in(agent, db, monkeypatch):
    """Goes to the folder of one of the projects `web` and `api`, or with "" to the home folder."""
    for name in ("web", "api"):
        (Path.home() / name).mkdir()
        projects.of_folder(db, str(Path.home() / name))
    return lambda name: monkeypatch.chdir(Path.home() / name)
