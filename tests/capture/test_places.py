import shutil
import subprocess
from pathlib import Path

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.capture.places import locate
from tests.capture.records import claude, numbered, plain, stored, texts, write

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="the repositories are made with git")
PROJECTS = ("client-a/api", "client-b/api", "shop-web", "shop/web")


def git(folder, *arguments):
    identity = ("-c", "user.name=Alex", "-c", "user.email=alex@example.com")
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


@pytest.fixture
def work(tmp_path, folder):
    """Four repositories and a worktree of the first, with one session in each and one in a subfolder."""
    work = tmp_path.resolve() / "work"
    for name in PROJECTS:
        (work / name).mkdir(parents=True)
        git(work / name, "init")
    git(work / PROJECTS[0], "commit", "--allow-empty", "-m", "Start")
    git(work / PROJECTS[0], "worktree", "add", work / "hotfix")
    for number, name in enumerate((*PROJECTS, "hotfix", "hotfix/private")):
        write(folder / f"{number}.jsonl", claude(number, cwd=str(work / name)))
    return work


def test_a_worktree_joins_its_main_checkout(agent, folder, work):
    add_source(agent, "claude-code", folder, since="all")
    capture(agent)
    assert [it.workspace for it in stored(agent)] == [str(work / it) for it in (*PROJECTS, PROJECTS[0], PROJECTS[0])]


@pytest.mark.parametrize(
    ("project", "exclude", "taken"),
    [
        ("client-a/api", [], (0, 4, 5)),
        ("shop", [], (3,)),
        ("hotfix", [], (4, 5)),
        (None, ["client-a", "shop"], (1, 2)),
        ("client-a", ["client-a/api/private"], (0, 4)),
    ],
)
def test_project_and_exclude_go_by_whole_folders(agent, folder, work, project, exclude, taken):
    rules = {"project": project and work / project, "exclude": [work / name for name in exclude]}
    added = add_source(agent, "claude-code", folder, since="all", **rules)
    capture(agent)
    assert texts(agent) == numbered(*taken)
    assert (added.taken.messages, added.elsewhere) == (len(taken), 6 - len(taken))


def test_a_session_keeps_its_workspace_when_it_changes_folder_but_exclusions_follow_it(agent, folder):
    visits = ("/srv/shop", "/srv/other", "/srv/private/x", "/srv/shop")
    write(folder / "a.jsonl", *(claude(number, cwd=cwd) for number, cwd in enumerate(visits)))
    add_source(agent, "claude-code", folder, project="/srv/shop", exclude=["/srv/private"], since="all")
    capture(agent)
    assert texts(agent) == numbered(0, 1, 3)
    assert {it.workspace for it in stored(agent)} == {"/srv/shop"}


def test_a_named_workspace_is_excluded_by_a_folder_of_that_name(agent, folder):
    write(folder / "a.jsonl", plain(1, workspace="Diary"), plain(2, workspace="shop"), plain(3))
    add_source(agent, "jsonl", folder, exclude=["diary"], since="all")
    capture(agent)
    assert texts(agent) == numbered(2, 3)


def test_a_repository_of_dotfiles_is_not_everyones_workspace():
    git(Path.home(), "init")
    assert locate("~/notes").workspace == str(Path.home().resolve() / "notes")
