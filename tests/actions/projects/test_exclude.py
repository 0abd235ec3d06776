import json
from pathlib import Path

import pytest

import hilo as package
from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_call import Helpers
from tests.support.cli import hilo
from tests.support.homes import make_agent, write_notes
from tests.support.mcp_client import tools_of
from tests.support.repositories import git, repository, say_in


def stored(db):
    return sorted(text for (text,) in db.execute("SELECT text FROM messages"))


def test_an_excluded_project_is_not_captured_wherever_it_is_and_that_outlasts_the_exclusion(db, web, api, monkeypatch):
    hilo("project", "exclude", "web")
    git(web, "worktree", "add", worktree := Path.home() / "elsewhere")
    say_in(worktree, "In a worktree.")
    say_in(api, "After changing folder.", now_in=web)
    say_in(moved := web.rename(web.with_name("shop")), "After a move.")
    git(moved, "worktree", "repair")
    hilo("source", "add", "claude-code", say_in(api, "In the other one."))
    hilo("capture")
    with package.open(workspace=moved) as memory:
        assert memory.add_messages("chat", [package.Message("user", "Through Python.")]) == 0
    assert stored(db) == ["Hello.", "In the other one."]

    monkeypatch.chdir(moved)
    assert "web is excluded" in hilo("status").out
    assert "excluded" in hilo("handover", "write", "--objective", "Ship", "--next", "Test", code=1).err
    hilo("project", "include", ".")
    assert hilo("status", "--json").json["excluded_here"] is None
    say_in(moved, "Afterwards.")
    hilo("capture", "--reread")
    assert stored(db) == ["Afterwards.", "Hello.", "In the other one."]


def test_what_waited_in_an_excluded_project_reaches_no_model(db, web, api):
    say_in(web, "Private.")
    hilo("source", "add", "claude-code", say_in(api, "Public."))
    hilo("capture")
    assert "(1 message)" in hilo("project", "exclude", web).out
    assert dict(db.execute("SELECT text, state FROM messages").fetchall()) == {
        "Private.": "skipped",
        "Public.": "pending",
    }


@pytest.mark.parametrize("event", ["session-start", "prompt"])
def test_a_hook_there_shows_and_marks_nothing(home, db, web, event):
    write_notes(make_agent(home, semantic=False, formation=True).tree, {"MEMORY.md": "# Memory\n- Priya.\n"})
    hilo("project", "exclude", "web")
    said, sent = {"session_id": "s", "cwd": str(web), "prompt": "Remember that we always use pnpm."}, []
    before = home.database_file.read_bytes()
    hooks.answer(home, [event], json.dumps(said).encode(), Helpers(None, None), sent.append)
    assert (sent, home.database_file.read_bytes() == before) == ([""], True)


def test_an_agents_tools_there_neither_read_nor_save(agent, web):
    write_notes(agent.tree, {"people.md": "- My accountant is Priya.\n"})
    call = tools_of(agent, folder=str(web))
    hilo("project", "exclude", "web")
    for answer in (call("search", query="accountant"), call("remember", text="The client is Heronwood.")):
        assert answer.is_error and "excluded" in answer.content[0].text
    hilo("project", "include", "web")
    assert "Priya" in call("search", query="accountant").content[0].text


def test_connect_excludes_a_folder_with_the_repositories_that_it_gets_later(agent, db, api, monkeypatch):
    (clients := Path.home() / "clients").mkdir()
    assert "no folder" in hilo("connect", "claude-code", "--exclude", "~/clinets", code=2).err
    hilo("connect", "claude-code", "--exclude", clients, "--dry-run")
    assert hilo("project", "list", "--json").json["excluded_folders"] == []
    hilo("connect", "claude-code", "--exclude", clients, "--yes")
    say_in(secret := repository("clients/heronwood"), "Private.")
    hilo("source", "add", "claude-code", say_in(api, "Public."))
    hilo("capture")
    monkeypatch.chdir(secret)
    assert f"{clients} is excluded" in hilo("status", code=None).out
    assert stored(db) == ["Public."]
    assert "heronwood" not in hilo("project", "list", "--all").out
    assert f"hilo project include {clients}" in hilo("project", "include", secret, code=1).err
    hilo("project", "include", clients)
    assert hilo("status", "--json", code=None).json["excluded_here"] is None


def test_a_folders_projects_are_excluded_and_included_with_it(web, api):
    def excluded():
        return sorted(it["name"] for it in hilo("project", "list", "--json").json["projects"] if it["excluded"])

    hilo("project", "exclude", "api")
    hilo("project", "exclude", web.parent)
    assert excluded() == ["api", "web"]
    assert "which is excluded" in hilo("project", "include", "web", code=1).err
    hilo("project", "include", web.parent)
    assert excluded() == ["api"]


def test_restoring_an_older_backup_keeps_an_exclusion(web, tmp_path):
    archive = hilo("backup", "--out", tmp_path, "--json").json["archive"]
    hilo("project", "exclude", "web")
    hilo("restore", archive, "--yes")
    assert hilo("project", "list", "--json").json["projects"][0]["excluded"]
