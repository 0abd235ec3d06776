import json
from pathlib import Path

import pytest

from hilo.memory.projects.folder_names import dashed
from tests.support.cli import hilo
from tests.support.host_settings import saved
from tests.support.repositories import repository

pytestmark = pytest.mark.agent(semantic=False)


def test_each_adopted_folder_keeps_its_project(agent):
    web, gone = repository("code/my.web"), Path.home() / "code" / "old-api"
    (web / "ui").mkdir()
    (admin := Path.home() / "code" / "my.web-admin").mkdir()
    for number, folder in enumerate((web, web / "ui", admin, gone, Path.home())):
        saved(f".claude/projects/{dashed(str(folder))}/memory/facts.md", f"Tea number {number}.")
    saved(f".claude/projects/{dashed(str(gone))}/a.jsonl", f"not JSON\n[]\n{json.dumps({'cwd': str(gone)})}\n")
    assert hilo("connect", "claude-code", "--adopt", "--yes", "--json").json["files_adopted"] == 5
    hits = sorted(hilo("search", "tea", "--json").json["hits"], key=lambda hit: hit["text"])
    assert [hit["project"] for hit in hits] == ["my.web", "my.web", "my.web-admin", "old-api", None]
    assert hilo("connect", "claude-code", "--adopt", "--yes", "--json").json["files_adopted"] == 0
