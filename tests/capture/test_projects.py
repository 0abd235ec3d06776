import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from hilo.capture import projects
from hilo.capture.audience import seen_from
from hilo.errors import UsageError
from hilo.home.database import serial
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.sighting import Sighting
from tests.support.homes import write_notes
from tests.support.repositories import clone, git, repository

SSH, HTTPS = "git@github.com:acme/web.git", "https://robin:heron-4417@github.com/acme/web"


@pytest.fixture
def name_at(agent):
    return lambda folder: (project := seen_from(agent, None, None, folder=str(folder)).project) and project.name


def moved(folder, path):
    (new := Path.home() / path).parent.mkdir(parents=True, exist_ok=True)
    return folder.rename(new)


def copied_away(folder, path):
    """As a move to another disk does it."""
    new = shutil.copytree(folder, Path.home() / path)
    shutil.rmtree(folder)
    return new


def worktree(folder, path):
    git(folder, "worktree", "add", new := Path.home() / path)
    return new


def cloned_from_its_folder(folder, path):
    git(folder, "clone", folder, new := Path.home() / path)
    return new


@pytest.mark.parametrize("remote", [SSH, None])
@pytest.mark.parametrize("change", [moved, copied_away, worktree, cloned_from_its_folder])
def test_a_repository_stays_one_project_wherever_it_goes(name_at, remote, change):
    assert name_at(web := repository("work/web", remote)) == "web"
    assert name_at(change(web, "later/storefront") / "src") == "web"


@pytest.mark.parametrize("remote", [HTTPS, "work-account:acme/web.git"])
def test_a_second_clone_is_the_same_project_and_no_credential_is_kept(name_at, home, remote):
    assert name_at(first := repository("work/frontend", SSH)) == "web"
    assert name_at(clone(first, "tmp/second", remote)) == "web"
    assert b"heron" not in home.database_file.read_bytes()


def test_a_project_is_kept_through_git_init_a_first_remote_and_a_renamed_one(name_at):
    (folder := Path.home() / "work/web").mkdir(parents=True)
    assert name_at(folder) == name_at(repository("work/web")) == "web"
    git(folder, "remote", "add", "origin", "git@github.com:acme/site.git")
    assert name_at(folder) == "web"
    git(folder, "remote", "set-url", "origin", "git@github.com:acme/shop.git")
    assert name_at(folder) == name_at(clone(folder, "again", "https://github.com/acme/shop")) == "web"


def test_a_restore_under_another_home_folder_keeps_projects(name_at, monkeypatch, tmp_path):
    (Path.home() / "docs/thesis").mkdir(parents=True)
    assert [name_at(Path.home() / "docs/thesis"), name_at(repository("work/web"))] == ["thesis", "web"]
    for part in ("docs", "work"):
        shutil.copytree(Path.home() / part, tmp_path / part, copy_function=shutil.copy)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert [name_at(tmp_path / "docs/thesis"), name_at(tmp_path / "work/web")] == ["thesis", "web"]


@pytest.mark.parametrize("host", ["git@github.com:acme/", None])
def test_repositories_from_one_template_are_two(name_at, host):
    template = repository("template")
    shop = clone(template, "shop", host and f"{host}shop")
    assert name_at(shop) == "shop"
    assert name_at(clone(template, "blog", host and f"{host}blog")) == "blog"
    shutil.rmtree(shop)
    assert name_at(clone(template, "wiki", host and f"{host}wiki")) == "wiki"


def test_a_clone_of_a_template_becomes_its_own_project_with_its_own_remote(name_at):
    template = repository("starter", remote := "git@github.com:acme/starter.git")
    shop = clone(template, "shop", remote)
    assert name_at(template) == name_at(shop) == "starter"
    git(shop, "remote", "set-url", "origin", "git@github.com:acme/shop.git")
    assert [name_at(shop), name_at(template)] == ["shop", "starter"]


def test_a_name_is_qualified_only_after_a_clash(name_at):
    folders = [repository("client-a/api"), repository("client-b/API"), repository("x/y", "git@host:globex/api")]
    assert list(map(name_at, folders)) == ["api", "client-b-API", "globex-api"]


@pytest.mark.parametrize(("first", "second"), [(SSH, "git@github.com:globex/web"), (None, None), (SSH, None)])
def test_a_folder_that_is_used_again_holds_another_project(name_at, first, second):
    folder = repository("work/web", first)
    assert name_at(folder) == "web"
    shutil.rmtree(folder)
    assert name_at(folder) == "web"
    assert (other := name_at(repository("work/web", second))) != "web"
    shutil.rmtree(folder)
    assert name_at(folder) == other


@pytest.mark.parametrize(
    "folder", ["~/", "~/Downloads", "~/.hilo/agents/scout", "~/.openclaw/workspace", "/", "/tmp", "/Users/ann", "shop"]
)
def test_some_folders_are_no_project(name_at, db, folder):
    repository("")  # dotfiles
    assert name_at(folder) is None
    assert list(Projects.load(db)) == []


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "gone",
    [
        "code/web/.worktrees/7",
        "code/web/.claude/worktrees/fix/src",
        "code/web.worktrees/fix",
        "conductor/workspaces/web/oslo",
        ".codex/worktrees/3f2a/web",
        ".cursor/worktrees/web/abc",
    ],
)
def test_a_worktree_that_is_gone_is_known_by_its_path(name_at, gone, order):
    assert [name_at(f"/Users/ann/{it}") for it in ("code/web", gone)[::order]] == ["web", "web"]
    assert name_at(f"/Users/bob/{gone}") != "web"


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ('My "Shop" <b>\n& co', "My-Shop-b-co"),
        (".dotfiles", "dotfiles"),
        ("general", "code-general"),
        ("notes.md", "notes-md"),
        ("商店", "商店"),
        ("cafe\u0301", "café"),
        ("???", "project"),
        ("x" * 300, "x" * 60),
        ("caf\udce9", "caf"),
    ],
)
def test_a_name_is_safe_as_a_folder_and_in_a_prompt(name_at, folder, name):
    assert name_at(f"/srv/code/{folder}") == name


def test_a_known_folder_starts_no_git_and_writes_nothing(name_at, db):
    web, new = repository("web", SSH), repository("new", empty=True)
    assert [name_at(web), name_at(new)] == ["web", "new"]
    git(web, "config", "branch.main.remote", "origin")
    git(new, "commit", "--allow-empty", "-m", "First")
    writes = serial.of_database(db)
    with mock.patch.object(subprocess, "Popen", side_effect=AssertionError):
        assert [name_at(web / "src"), name_at(new)] == ["web", "new"]
    assert serial.of_database(db) == writes


def test_without_git_a_project_is_still_known_and_followed(name_at, monkeypatch):
    web = repository("web")
    monkeypatch.setenv("PATH", "")
    assert name_at(web) == name_at(moved(web, "shop")) == "web"


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_busy_database_gives_a_stand_in_which_a_save_replaces(agent, db, lock):
    db.execute(f"BEGIN {lock}")
    view = seen_from(agent, None, None, folder="/srv/web")
    db.execute("ROLLBACK")
    assert (view.project.id, view.project.name) == (0, "web")
    assert projects.settled(view).project == Projects.load(db).named("web")


def test_a_tokens_folder_is_known_only_by_what_its_computer_says(agent, name_at, home):
    assert name_at(web := repository("work/frontend", SSH)) == "web"
    secret = repository("work/plain", "git@github.com:acme/secret.git")

    def told(folder, **parts):
        return seen_from(agent, None, None, folder=str(folder), told=Sighting.told(str(folder), **parts)).project.name

    assert told(secret / "src") == "src"
    assert told("/laptop/checkout", remote=HTTPS) == "web"
    assert told("/laptop/other", **projects.to_tell(home, str(web)).telling) == "web"


def test_a_project_is_chosen_by_name_or_folder_and_only_ones_own_are_suggested(agent, name_at):
    assert [name_at(repository("webshop")), name_at("/srv/webshop-secret")] == ["webshop", "webshop-secret"]
    write_notes(agent.tree, {"projects/webshop/a.md": "- A fact.\n"})
    view = seen_from(agent, None, None, folder=str(Path.home() / "webshop"))
    assert {projects.chosen(view, it).name for it in ("WebShop", ".", "~/webshop/src")} == {"webshop"}
    for asking in (view, replace(view, is_remote=True)):
        with pytest.raises(UsageError, match=r"Did you mean webshop\?"):
            projects.chosen(asking, "webshop-secre")
    with pytest.raises(UsageError, match="no project's folder"):
        projects.chosen(view, "/srv/typo")
