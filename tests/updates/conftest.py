from contextlib import closing

import pytest

from tests.support.releases import Installed, LocalChannel


@pytest.fixture
def channel(home, tmp_path):
    with closing(LocalChannel(tmp_path)) as channel:
        yield channel


@pytest.fixture
def installed(isolated, tmp_path):
    return Installed(tmp_path)
