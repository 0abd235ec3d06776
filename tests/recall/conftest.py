from pathlib import Path

import pytest

from hilo.capture import projects


def _project(db, name):
    (folder := Path.home() / "work" / name).mkdir(parents=True)
    projects.of_folder(db, str(folder))
    return str(folder)


@pytest.fixture
def web(db):
    return _project(db, "web")


@pytest.fixture
def api(db):
    return _project(db, "api")
