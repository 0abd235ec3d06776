"""Agents that share workspaces and users."""

import pytest

from tests.support.cli import hilo
from tests.support.homes import make_agent


@pytest.fixture
def shop(home, agent, tmp_path):
    """scout and pilot share the shop's workspace and are authorised by robin and sam. loner has the lab."""
    for name in ("pilot", "loner"):
        make_agent(home, name, semantic=False)
    for project in ("shop", "lab"):
        (tmp_path / project / ".git").mkdir(parents=True)
    hilo("workspace", "add", "shop", "scout", "pilot", "--project", tmp_path / "shop")
    hilo("workspace", "add", "lab", "scout", "loner", "--project", tmp_path / "lab")
    hilo("user", "add", "robin", "scout", "pilot", "--host-id", "tg:41")
    hilo("user", "add", "sam", "scout", "pilot", "loner")
    return tmp_path / "shop"
