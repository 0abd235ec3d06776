import shutil
from pathlib import Path

from hilo.capture.projects import of_folder
from tests.support.cli import hilo
from tests.support.repositories import clone, say_in


def listing(*options):
    return hilo("project", "list", *options, "--json").json


def test_looking_at_memory_from_a_plain_folder_lists_nothing(agent, monkeypatch):
    for folder in ("Downloads", "Downloads/unpacked"):
        (Path.home() / folder).mkdir()
        monkeypatch.chdir(Path.home() / folder)
        hilo("search", "anything")
    assert listing()["projects"] == []


def test_projects_that_may_be_one_stay_two_and_the_merge_is_suggested(db, web, api):
    of_folder(db, str(clone(web, "blog", "git@github.com:acme/blog.git")))
    of_folder(db, str(clone(api, "backend")))
    hilo("source", "add", "claude-code", say_in("/Users/ann/old/web", "We use pnpm."))
    hilo("capture")
    found = listing("--all")
    assert [(it["name"], it["conversations"]) for it in found["projects"]][:1] == [("old-web", 1)]
    assert sorted(it["command"] for it in found["suggested_merges"]) == [
        "hilo project merge backend api",
        "hilo project merge old-web web",
    ]
    hilo("project", "merge", "old-web", "web")
    assert [(it["name"], it["conversations"]) for it in listing()["projects"]][:1] == [("web", 1)]
    assert "backend may be api: they have the same first commit." in hilo("project", "list", "--all").out


def test_a_restore_under_another_home_folder_keeps_projects_and_exclusions(web, api, tmp_path, monkeypatch):
    (Path.home() / "private").mkdir()
    hilo("project", "exclude", Path.home() / "private")
    hilo("project", "rename", "api", "backend")
    archive = hilo("backup", "--out", tmp_path, "--json").json["archive"]
    shutil.copytree(api, tmp_path / "work/api", copy_function=shutil.copy)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HILO_HOME", str(tmp_path / ".hilo"))
    hilo("restore", archive)
    monkeypatch.chdir(tmp_path / "work/api")
    hilo("context")
    found = listing("--all")
    assert {it["name"]: len(it["folders"]) for it in found["projects"]} == {"web": 1, "backend": 2}
    assert found["excluded_folders"] == [str(tmp_path / "private")]


def test_a_repository_that_was_only_looked_at_is_not_listed(db, web, api, monkeypatch):
    def listed():
        return sorted(it["name"] for it in listing()["projects"])

    monkeypatch.chdir(web)
    hilo("search", "pnpm")
    monkeypatch.chdir(api)
    hilo("remember", "The staging database listens on port 5433.")
    assert listed() == ["api"]
    of_folder(db, str(clone(api, "backend")))
    assert listed() == ["api", "backend"]  # it may be the same project
