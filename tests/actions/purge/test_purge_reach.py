"""How far a purge reaches: its preview, odd files, the copies of upgrades, and being killed."""

import os
import re
import shutil
import sqlite3
import sys

import pytest

from hilo.actions.purge import rows, steps
from hilo.home.database import upgrade_copies
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.history import ledger, versions
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.effort import STRESS
from tests.support.homes import write_notes
from tests.support.purges import traces_of

pytestmark = pytest.mark.agent(semantic=False)

LANDLORD, REVIEW = "Ed Chan is my landlord.", "The reviewer requested changes."


def purge(text, *options, code=0):
    return hilo("purge", "--yes", "--json", *options, stdin=text, code=code).json


def messages(db):
    return [text for (text,) in db.execute("SELECT text FROM messages ORDER BY seq")]


def test_a_name_goes_and_words_with_its_letters_stay_then_and_later(home, agent, db):
    write_notes(agent.tree, {"a.md": LANDLORD, "requested-changes.md": REVIEW})
    say(agent, LANDLORD, REVIEW)
    hilo("capture")
    assert purge("Ed Chan")["files"] == ["agents/scout/memory/a.md:1"]
    assert (agent.tree.read("a.md"), agent.tree.read("requested-changes.md")) == ("[purged] is my landlord.", REVIEW)
    say(agent, LANDLORD, REVIEW)
    hilo("capture")
    assert messages(db) == ["####### is my landlord.", REVIEW] * 2
    hilo("remember", "We merged changes on Friday.")
    assert traces_of(home, "Ed Chan is") == []


def test_a_message_that_an_earlier_purge_cut_into_is_still_the_same_message(agent, db):
    say(agent, REVIEW)
    hilo("capture")
    purge("Ed Chan")
    db.execute("UPDATE messages SET text = 'The reviewer request#######ges.'")
    assert hilo("capture", "--reread", "--json").json == {"messages": 0, "files": 1, "warnings": []}


def test_the_preview_shows_each_distinct_surrounding_and_no_secret(agent):
    key = fake_api_key()
    write_notes(agent.tree, {"a.md": f"{LANDLORD}\n{LANDLORD}\n{REVIEW}\nPay Ed Chan, ED CHAN\n{key} Ed Chan {key}"})
    found = purge("Ed Chan", "--dry-run")
    assert (found["surroundings"]["[purged] is my"], len(found["surroundings"])) == (2, 4)
    assert found["left_alone"] == {"The reviewer request[text]ges.": 1}
    shown = hilo("purge", stdin="Ed Chan", code=2).err
    assert all(it in shown for it in (*found["surroundings"], *found["left_alone"]))
    assert not any(it in shown.lower() for it in ("ed chan", key[:12].lower(), key[-8:].lower()))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_note_that_is_not_utf8_is_named(agent, encoding):
    write_notes(agent.tree, {"work.md (conflicted copy).md": "Zoë Müller".encode(encoding), "a.md": "Zoë Müller"})
    ran = hilo("purge", "--yes", stdin="Zoë Müller")
    assert "warning: agents/scout/memory/work.md (conflicted copy).md is not UTF-8" in ran.err
    assert agent.tree.read("a.md") == "[purged]"


@pytest.mark.skipif(sys.platform == "darwin", reason="its disks refuse a name that is not UTF-8")
def test_notes_with_odd_names_are_purged_and_a_linked_folder_is_named(home, agent, tmp_path):
    odd = [os.fsdecode(b"caf\xe9.md"), os.fsdecode(b"\xe9 Ed Chan.md"), "a\nb.md", "a\\b.md", ".hidden.md"]
    write_notes(agent.tree, dict.fromkeys(odd, LANDLORD))
    (agent.tree.memory / "linked").symlink_to(tmp_path)
    ran = hilo("purge", "--yes", stdin="Ed Chan")
    assert r"memory/caf\xe9.md:1" in ran.out
    assert "warning: agents/scout/memory/linked is a link" in ran.err
    files = [it for it in agent.tree.memory.iterdir() if it.is_file()]
    assert [(it.read_text(), "Chan" in it.name) for it in files] == [("[purged] is my landlord.", False)] * len(odd)


def test_the_copies_that_upgrades_took_are_announced_and_deleted(home, agent):
    say(agent, LANDLORD)
    hilo("capture")
    copy = upgrade_copies.take(home)
    assert f"before an upgrade:\n  {copy}" in hilo("purge", "--dry-run", stdin="Ed Chan").out
    assert b"Ed Chan" in copy.read_bytes()
    result = purge("Ed Chan")
    assert (result["upgrade_copies"], result["backups"], list(copy.parent.iterdir())) == ([str(copy)], [], [])


def test_an_update_channels_signed_files_are_not_edited(home, agent):
    home.updates_folder.mkdir()
    (signed := home.updates_folder / "root.json").write_text('{"signatures": []}')
    assert purge("signatures")["files"] == []
    assert signed.read_text() == '{"signatures": []}'


def test_rows_are_reached_across_many_reads_and_writes(home, agent, db, monkeypatch):
    monkeypatch.setattr(rows, "_ROWS_PER_READ", 2)
    monkeypatch.setattr(rows, "_ROWS_PER_WRITE", 2)
    say(agent, *[LANDLORD, REVIEW] * 5)
    hilo("capture")
    db.executemany("INSERT INTO session_audiences VALUES ('scout', ?, '', NULL, 'Ed Chan')", "abcde")
    assert purge("Ed Chan")["records"] == {"messages": 5, "session_audiences": 5}
    assert traces_of(home, "Ed Chan ", "aEd Chan", "eEd Chan") == []


def test_text_that_deltas_split_goes_from_every_revision_and_the_rest_stays(home, agent, db):
    filler = "".join(f"- Line {number} of a long note.\n" for number in range(40))
    endings = ["Zorblax", "Zorblax Quixley", "ZORBLAX QUIXLEY", "Zorblax\nQuixley", "nobody"]
    written = [f"{filler}- Week {number // 5}: ask {endings[number % 5]}\n" for number in range(20)]
    for number, text in enumerate(written):
        if number == 10:
            (agent.tree.memory / "a.md").unlink()
        write_notes(agent.tree, {"a.md" if number < 10 else "moved/a.md": text})
        ledger.notice_hand_edits(db, agent.tree)
    assert db.execute("SELECT count(base) FROM note_texts").fetchone()[0] >= 19
    purge("Zorblax Quixley")
    changes = (it for path in ("a.md", "moved/a.md") for it in versions.changes_to(db, agent.tree.id, path))
    expected = [re.sub(r"(?i)zorblax\squixley", "[purged]", it) for it in written]
    assert [it.after for it in changes if it.after] == expected
    assert traces_of(home, "quixley") == []


def killed_at(home, commit):
    """Purge in a child that dies just before this commit. False if there are fewer."""
    if not (child := os.fork()):
        connect, left = sqlite3.connect, [commit]

        def count_down(statement):
            left[0] -= statement == "COMMIT" or statement.startswith("UPDATE purges")
            if left[0] < 0:
                os._exit(9)

        def traced(*arguments, **options):
            db = connect(*arguments, **options)
            db.set_trace_callback(count_down)
            return db

        try:
            sqlite3.connect = traced
            steps.purge(home, ["Zorblax Quixley"])
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9)
    return code == 9


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_purge_that_is_killed_at_any_commit_can_be_finished(home, agent, tmp_path):
    for extra in ("", "- Pay Zorblax Quixley.\n"):
        write_notes(
            agent.tree, {"a.md": f"- Zorblax Quixley called.\n{extra}", "zorblax-quixley.md": f"- Hi.\n{extra}"}
        )
        hilo("log")
    say(agent, "Zorblax Quixley is my landlord.")
    hilo("capture")
    finished = 0
    for commit in range(0, 100, 1 if STRESS else 2):
        copy = Home(shutil.copytree(home.root, tmp_path / str(commit)))
        if not killed_at(copy, commit):
            break
        if hilo("purge", "--finish", "--home", copy.root, code=None).code and not finished:
            continue  # it died before the purge was recorded
        finished += 1
        assert traces_of(copy, "zorblax", "quixl") == []
        assert Agent.load(copy, "scout").tree.read("a.md") == "- [purged] called.\n- Pay [purged].\n"
        assert hilo("why", "a.md:1", "--json", "--home", copy.root).json["lines"][0]["source"] == "hand"
    assert finished >= 3
