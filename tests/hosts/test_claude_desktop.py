import json
import os
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.support.cli import hilo
from tests.support.repositories import repository

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

FOLDER = "Library/Application Support/Claude" if sys.platform == "darwin" else ".config/Claude"


def test_its_entry_starts_a_server_in_no_project_wherever_the_app_runs(agent, tmp_path):
    assert "as a whole" in hilo("connect", "claude-desktop", "--project", tmp_path, code=2).err
    assert "keeps no transcripts" in hilo("source", "add", "claude-desktop", tmp_path, code=2).err
    hilo("connect", "claude-desktop")
    entry = json.loads((Path.home() / FOLDER / "claude_desktop_config.json").read_text())["mcpServers"]["hilo"]
    variables = {"PATH": "/usr/bin:/bin", "HOME": os.environ["HOME"]}

    async def remember():
        async with Client(StdioServerParameters(**entry, env=variables, cwd=repository(tmp_path / "shop"))) as client:
            return await client.call_tool("workspace_memory_remember", {"text": "The van is turquoise."})

    assert not anyio.run(remember).is_error
    assert [it["project"] for it in hilo("search", "van", "--json").json["hits"]] == [None]
