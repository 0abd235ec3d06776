"""The manual's commands work on the demo's week, and print what the pages show."""

import os
import shutil
from pathlib import Path

import pytest

from hilo.actions.demo.run import WEEK
from tests.docs import examples
from tests.docs.test_manual import PAGES
from tests.support.cli import hilo
from tests.support.exports import chatgpt, save_zip, turns

FROM_NOTHING = {"README.md", "getting-started.md"}


@pytest.fixture(scope="module")
def sample_home(tmp_path_factory):
    """Where the first test that needs the sample home leaves a copy for the others."""
    return tmp_path_factory.mktemp("sample") / "home"


@pytest.fixture
def reader(page, sample_home, monkeypatch):
    """Someone with a week of transcripts, a project and some notes, who has done what the page takes for granted."""
    user = Path(os.environ["HOME"])
    monkeypatch.chdir(user)
    shutil.copytree(WEEK, user / ".claude/projects")
    for folder in ("work/shop", "work/client-b", "notes"):
        (user / folder).mkdir(parents=True)
    (user / "notes/people.md").write_text("# People\n\n- My dentist is Dr Okafor, on Mill Lane.\n")
    if page.name in FROM_NOTHING:
        return
    if sample_home.exists():
        shutil.copytree(sample_home, user / ".hilo")
    else:
        hilo("init")
        hilo("agent", "add", "scout")
        hilo("agent", "set", "scout", "connection=extractive")
        hilo("source", "add", "claude-code", WEEK, "--since", "all")
        hilo("consolidate")
        shutil.copytree(user / ".hilo", sample_home)
    if page.name == "recover-a-failed-run.md":
        hilo("agent", "set", "scout", "connection=claude-api")
        hilo("backfill", "--since", "all", "--redo", code=1)
    if page.name == "import-chat-history.md":
        said = turns("My loaf is dense and flat.", "Feed the starter twice a day.")
        save_zip(user / "Downloads/chatgpt.zip", chatgpt("bread", said, "Sourdough rescue"))


def _has_examples(page):
    return any(examples.blocks(page.read_text()))


@pytest.mark.parametrize("page", list(filter(_has_examples, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_work_in_order(page, reader):
    for block in examples.blocks(page.read_text()):
        runnable = True
        for example in block:
            # The rest of a block may rest on the line that cannot be run here.
            runnable = runnable and not example.needs_the_world
            if not runnable:
                assert example.shown is None, f"nothing checks the output of: {example.line}"
                examples.parse(example.line)
                continue
            printed = examples.run(example.line)
            assert example.shown is None or examples.agrees(example.shown, printed), f"$ {example.line}\n{printed}"


def test_drift_is_noticed():
    assert examples.agrees("Saved m-00000000\n…\non 2027-01-01.", "Saved m-3f9a2c1d today, on 2028-02-02.")
    assert not examples.agrees("Saved 1 note.\n…", "Saved 2 notes.")
    assert not examples.agrees("Said on 2026-03-05.", "Said on 2026-03-06.")
    with pytest.raises(Exception, match="--no-such"):
        examples.parse("hilo daemon install --no-such")
