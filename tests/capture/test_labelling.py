import shutil
from datetime import timedelta

from hilo import clock
from hilo.capture.labelling import Labeller
from hilo.capture.projects import of_folder
from hilo.capture.reader import Utterance
from hilo.memory.projects.catalog import Projects
from tests.support.repositories import git, repository


def name_of(db, home, folder, remote=None, at=None):
    said = Utterance("1", "s", "user", "Hello.", at or clock.now(), folder=str(folder), remote=remote)
    its_id = Labeller(db, home).project(said)
    return Projects.load(db).get(its_id).name


def test_a_transcripts_remote_names_a_folder_that_is_gone(db, home):
    assert name_of(db, home, "/old/checkout", "https://github.com/acme/web") == "web"
    assert name_of(db, home, "/old/checkout") == "web"
    assert name_of(db, home, repository("site", "git@github.com:acme/web.git")) == "web"
    assert name_of(db, home, "/old/checkout", "https://github.com/acme/api") == "api"


def test_a_session_that_is_captured_after_its_folder_was_used_again_keeps_its_project(db, home, set_clock):
    set_clock(earlier := clock.now() - timedelta(days=1))
    of_folder(db, str(folder := repository("work", "git@github.com:acme/web.git")))
    shutil.rmtree(folder)
    repository("work", "git@github.com:acme/api.git")
    assert [name_of(db, home, folder, at=earlier + timedelta(days=it)) for it in (0.5, 2)] == ["web", "api"]


def test_a_repository_that_was_empty_gets_its_first_commit_at_a_capture(db, home):
    of_folder(db, str(folder := repository("web", empty=True)))
    git(folder, "commit", "--allow-empty", "-m", "First")
    name_of(db, home, folder)
    shutil.rmtree(folder)
    assert name_of(db, home, repository("web")) == "web-2"
