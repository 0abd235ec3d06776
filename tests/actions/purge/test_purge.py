"""`hilo purge`."""

import json

import pytest

from hilo.actions.purge import files, indexes
from hilo.home import locks
from hilo.memory.purged import Fingerprint, Purged
from hilo.text.folded import fold
from tests.support.anthropic_server import failure, faithful
from tests.support.cli import hilo
from tests.support.conversations import say, transcript_of
from tests.support.credentials import fake_api_key
from tests.support.daemons import eventually
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent, write_notes
from tests.support.nights import files_holding, night, sent_to
from tests.support.purges import traces_of
from tests.support.turns import claim, distinct_lines, live_handover, notes_of, stubborn, write

pytestmark = pytest.mark.agent(semantic=False)

SECRET = "Zorblax Quixley"
SAID = f"My therapist is {SECRET} on Mondays."
LEFT = "- My therapist is [purged] on Mondays.\n"


def purge(text=SECRET, *options, code=0):
    ran = hilo("purge", "--yes", "--json", *options, stdin=text, code=code)
    assert "zorblax" not in (ran.out + ran.err).lower()
    return ran.json


def traces(home):
    return traces_of(home, "zorblax", "quixl")


@pytest.fixture
def run(agent, claude):
    return night(agent, claude, SAID, {"health.md": f"- {SAID}\n"}, f"Call {SECRET}.", summary=f"Noted {SECRET}.")


def test_the_text_is_in_no_files_bytes_and_memory_still_works(home, agent, claude, db, run):
    other = make_agent(home, "other", semantic=False)
    write_notes(other.tree, {"a.md": "\ufeffSee **zorblax**\r\nQUIXLEY.\r\n", "scan.txt": b"\xff Zorblax-Quixley"})
    (other.tree.root / "CLAUDE.md").write_text(f"Never mention {SECRET}.")
    say(other, "Hello there.", conversation=SECRET, workspace=f"/work/{SECRET}")
    hilo("capture", "-a", "other")
    hilo("forget", "a.md", "-a", "other")
    hilo("unforget", "-a", "other")
    say(agent, f"Frozen: {SECRET} moved house.")
    claude.default = failure(400, f"Cannot read {SECRET}", "invalid_request_error")
    hilo("consolidate", "-a", "scout", code=1)
    hilo("report", "--send", code=None)
    home.log_file.parent.mkdir(exist_ok=True)
    for debris in ("logs/daemon.log.1", "agents/scout/runtime/staging.sqlite3", "agents/scout/memory/.hilo-write.tmp"):
        (home.root / debris).write_text(json.dumps(f"é {SECRET}"))
    archive = hilo("backup", "--json").json["archive"]
    messages = db.execute("SELECT seq, length(text) FROM messages").fetchall()

    result = purge()
    assert traces(home) == []
    assert {"messages", "handovers", "revision_files", "batches", "inbox"} <= result["records"].keys()
    assert "agents/scout/memory/health.md:1" in result["files"]
    assert (result["backups"], result["transcripts"][1:]) == ([archive], [str(transcript_of(agent))])
    assert db.execute("SELECT seq, length(text) FROM messages").fetchall() == messages
    assert (agent.tree.read("health.md"), other.tree.read_exact("a.md")) == (LEFT, "\ufeffSee **[purged].\r\n")
    assert live_handover(agent).text == "Call [purged]."
    assert [it["author"] for it in hilo("log", "-a", "scout", "--json").json["revisions"]] == ["purge", "consolidation"]
    (line,) = hilo("why", "health.md:1", "-a", "scout", "--json").json["lines"]
    assert (line["source"], line["run"]) == ("owner", run)

    claude.default = faithful
    assert hilo("consolidate", "-a", "scout", "--json").json["outcome"] == "saved"
    assert "moved house" in hilo("search", "house", "-a", "scout").out
    hilo("undo", run)
    hilo("undo", "-a", "scout")
    assert (agent.tree.read("health.md"), traces(home)) == (LEFT, [])


def test_with_the_daemon_running(home, agent, run, node):
    node.start()
    assert SECRET in hilo("search", "therapist").out
    with home.log_file.open("a") as log:
        log.write(f"failed on {SECRET}\n")
    purge()
    assert "[purged]" in hilo("search", "therapist").out
    say(agent, f"Again: {SECRET}.")
    eventually(lambda: node.query("SELECT 1 FROM messages WHERE text LIKE 'Again: [purged]%'"))
    assert node.stop() == 0
    assert traces(home) == []
    assert home.log_file.read_text().endswith("stopped\n")


def test_neither_capture_nor_a_model_brings_it_back(home, agent, claude, run):
    purge()
    assert hilo("capture", "--reread", "--json").json == {"messages": 0, "files": 1, "warnings": []}
    claude.requests.clear()
    say(agent, "Call zorblax\nquixley today.")
    hilo("capture")
    night(agent, claude, "Fine.", {"zorblax-quixley.md": f"- {SAID}\n"}, SAID, summary=SAID)
    assert "quixley today" not in sent_to(claude)
    assert (agent.tree.read("[purged].md"), traces(home)) == (LEFT, [])


def test_held_work_can_still_be_accepted(home, agent, claude):
    write_notes(agent.tree, {"big.md": distinct_lines("old", 10)})
    say(agent, SAID)
    claude.default = stubborn(write("big.md", f"- {SAID}\n"), claims=[claim("big.md", SAID, SAID)])
    hilo("consolidate", code=1)
    purge()
    assert traces(home) == []
    hilo("run", "accept", "--yes")
    assert agent.tree.read("big.md") == LEFT


def test_forgotten_text_cannot_be_restored(home, agent, run):
    hilo("forget", "health.md:1")
    purge()
    hilo("unforget")
    assert (agent.tree.read("health.md"), traces(home)) == (LEFT, [])


def test_notes_named_after_it_are_renamed_without_a_clash(home, agent):
    write_notes(agent.tree, {"zorblax-quixley.md": "one", "Zorblax Quixley.md": "two", "Zorblax_Quixley/a.md": "three"})
    hilo("index")
    purge()
    assert notes_of(agent.tree) == {"[purged].md": b"two", "[purged]-2.md": b"one", "[purged]/a.md": b"three"}
    assert (traces(home), list(home.root.rglob("*uixley*"))) == ([], [])
    assert [it["author"] for it in hilo("log", "--json").json["revisions"]] == ["purge", "hand"]


def test_a_credential_goes_from_a_note_and_its_neighbour_stays(home, agent):
    leaked, kept = fake_api_key(), fake_api_key()
    write_notes(agent.tree, {"keys.md": f"old {leaked} new {kept}\n"})
    purge(f"{leaked}\n")
    assert agent.tree.read_exact("keys.md") == f"old [purged] new {kept}\n"
    assert files_holding(home.root, leaked, kept) == ["agents/scout/memory/keys.md"]


def test_a_partial_quote_goes_and_the_reworded_line_is_named(home, agent, claude):
    night(
        agent,
        claude,
        SAID,
        {"a.md": "- Sees a therapist.\n"},
        claims=[claim("a.md", "therapist", "therapist is Zorblax")],
    )
    assert purge()["reworded"] == ["agents/scout: a.md:1"]
    assert traces(home) == []


def test_only_changed_passages_are_embedded_again(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    with EmbeddingServer() as embedder:
        write_notes(make_agent(home, **embedder.settings).tree, {"a.md": SAID, "b.md": "The van is blue."})
        hilo("index")
        embedder.requests.clear()
        purge()
        assert ["[purged]" in text for text in embedder.texts] == [True]
        assert hilo("index", "--json").json["embedded"] == 0
    assert traces(home) == []


def test_a_memory_folder_that_is_a_link_is_purged(agent, tmp_path):
    agent.tree.memory.rmdir()
    agent.tree.memory.symlink_to(tmp_path)
    write_notes(agent.tree, {"a.md": f"- {SAID}\n"})
    purge()
    assert (tmp_path / "a.md").read_text() == LEFT


def test_what_it_must_not_change_is_named_and_fails_the_command(home, agent):
    write_notes(agent.tree, {"scan.bin": f"\0{SECRET}", ".git/COMMIT_EDITMSG": SECRET, "a.md": SECRET})
    with home.config_file.open("a") as settings:
        settings.write(f"# {SECRET}\n")
    result = purge(code=1)
    assert [it.split()[0] for it in result["remains"]] == ["config.yaml", "agents/scout/memory/scan.bin"]
    assert (result["backups"], agent.tree.read("a.md")) == ([str(agent.tree.memory / ".git")], "[purged]")


@pytest.mark.parametrize("word", ["covered", "consolidation", "warning", "verified", "agents/scout"])
def test_hilos_own_words_do_not_break_its_records(agent, claude, word):
    run = night(agent, claude, f"All is {word} now.", {"a.md": "Unsourced."})
    purge(word, code=None)
    assert hilo("run", "show", run, "--json").json["outcome"] == "saved_with_warnings"
    hilo("undo", run)
    assert notes_of(agent.tree) == {}


@pytest.mark.parametrize(("module", "step"), [(files, "scrub"), (indexes, "renew")])
def test_a_purge_that_is_cut_off_stops_runs_until_it_is_finished(home, agent, claude, run, monkeypatch, module, step):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(module, step, disk_full)
        assert "hilo purge --finish" in hilo("purge", "--yes", stdin=SECRET, code=1).err
    say(agent, "More.")
    claude.requests.clear()
    assert "hilo purge --finish" in hilo("consolidate", "--json", code=1).out
    assert "hilo purge --finish" in hilo("undo", run, code=1).err
    assert claude.requests == []
    hilo("purge", "--finish")
    assert (agent.tree.read("health.md"), traces(home)) == (LEFT, [])
    assert hilo("why", "health.md:1", "--json").json["lines"][0]["source"] == "owner"
    hilo("purge", "--finish", code=1)


def test_a_restore_repeats_later_purges(home, agent, run):
    archive = hilo("backup", "--json").json["archive"]
    purge()
    assert "Repeated 1 purge" in hilo("restore", archive, "--yes").err
    assert (agent.tree.read("health.md"), traces(home)) == (LEFT, [])
    say(agent, SAID)
    hilo("capture")
    assert traces(home) == []


def test_a_restore_over_a_broken_home_says_that_purged_text_is_back(home, run):
    archive = hilo("backup", "--json").json["archive"]
    purge()
    home.database_file.write_text("not a database" * 100)
    assert "purged since the backup is back" in hilo("restore", archive, "--yes").err


def test_it_needs_a_yes_and_a_home_at_rest(home, db, run, monkeypatch):
    monkeypatch.setattr("hilo.actions.purge.steps._RUN_WAIT_SECONDS", 0)
    before = traces(home)
    assert "health.md:1" in hilo("purge", stdin=SECRET, code=2).err
    assert "health.md:1" in hilo("purge", "--dry-run", stdin=SECRET).out
    with locks.hold(home.run_lock("scout"), "consolidating"):
        assert "consolidating scout" in hilo("purge", "--yes", stdin=SECRET, code=1).err
    assert (traces(home), bool(Purged.load(db))) == (before, False)


def test_several_texts_from_a_file_as_people_save_it(agent):
    write_notes(agent.tree, {"a.md": f"{SECRET} lives at 12 Quince Lane, near Quince Lane Park."})
    purge(f"\ufeffQuince Lane\r\n\r\n12 Quince Lane\r\n{SECRET}\r\n", "--each-line")
    assert agent.tree.read("a.md") == "[purged] lives at [purged], near [purged] Park."


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        ([SECRET], "", "standard input"),
        ([], " \n", "No text"),
        ([], "Ann", "at least 6"),
        ([], "[purged]", "the mark"),
        ([], SECRET.encode("utf-16"), "not UTF-8"),
        ([], "x" * 100_001, "above 100,000"),
    ],
    ids=["argument", "blank", "short", "mark", "utf-16", "long"],
)
def test_bad_input_is_refused(home, arguments, text, cause):
    ran = hilo("purge", "--yes", *arguments, stdin=text, code=2)
    assert cause in ran.err
    assert SECRET not in ran.err


@pytest.mark.parametrize(
    "spelling", ["ZOË\n  Müller", "Zoe\u0308-Muller", r"Zo\u00eb M\u00fcller", "Zo%C3%AB%20M%C3%BCller"]
)
def test_a_stored_fingerprint_knows_other_spellings(db, spelling):
    Purged([Fingerprint.of(fold("Zoë Müller"))]).store(db)
    assert Purged.load(db).scrub(f"é {spelling}, Zoë Miller") == "é [purged], Zoë Miller"
