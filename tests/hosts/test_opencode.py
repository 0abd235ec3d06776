import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import json5
import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources
from hilo.capture.readers.host_database import HostDatabase
from hilo.hosts.connector import connector_for
from hilo.hosts.opencode.reader import OpenCodeReader
from tests.capture.hosts import SHOP
from tests.capture.records import spoken, stored
from tests.hosts import writers
from tests.hosts.writers import Chat, milliseconds, opencode_database, opencode_dump, put, text_block
from tests.support.cli import hilo
from tests.support.exports import START, turns
from tests.support.host_settings import saved

SAID = turns("Hello.", "Hi.", "Use npm.", "Noted.")
LATER = START + timedelta(hours=1)


@pytest.fixture(params=[1, 2])
def version(agent, folder, request):
    add_source(agent, "opencode", folder, since="all")
    return request.param


def save_reply(folder, version, *parts, is_complete=True, changed=0):
    """Write a reply after SAID, or update it in place."""
    at = milliseconds(LATER)
    time = {"created": at} | ({"completed": at} if is_complete else {})
    row = {"session_id": "chat", "time_created": at, "time_updated": at + changed}
    with opencode_database(folder, version) as db:
        if version == 1:
            put(db, "message", id="reply", data={"role": "assistant", "time": time}, **row)
            for number, part in enumerate(parts):
                put(db, "part", id=f"part{number}", message_id="reply", data=part, **row)
        else:
            put(
                db, "session_message", id="reply", type="assistant", seq=9, data={"time": time, "content": parts}, **row
            )


def tool(name, given, status="completed", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, "input": given, **state}}


def test_the_sample_and_no_credential_beside_it(agent, folder, version):
    with closing(sqlite3.connect(folder / "opencode.db")) as db:
        db.executescript(f"{opencode_dump(version)} CREATE TABLE credential AS SELECT 'NOISE' AS value")
    assert capture(agent).warnings == []
    assert spoken(agent) == [
        ("user", "Run the tests. We use pnpm here, never npm."),
        ("assistant", "I will run the tests first."),
        ("tool", "$ sh ./run-tests.sh\nfailed (exit 2)\n! sh: 0: cannot open ./run-tests.sh: No such file"),
        ("assistant", "That failed, so I will read the notes."),
        ("assistant", "The test script and NOTES.md are both missing. I will use pnpm from now on."),
        ("user", "Ask a helper what is in this project."),
        ("assistant", "There is one file: README.md."),
        ("assistant", "The helper found only README.md."),
        ("user", "Search memory for the package manager."),
        ("assistant", "Memory says the shop uses pnpm."),
        ("user", "Trigger an outage."),
        ("user", "Thanks, that is all."),
        ("assistant", "Understood."),
    ]
    assert {it.workspace for it in stored(agent)} == {SHOP}
    assert "Shop test run" in hilo("conversation", "list").out


def test_a_reply_is_stored_only_once_it_is_whole(agent, folder, version):
    writers.opencode(version, folder, Chat("chat", SHOP, SAID))
    running, ended = (
        tool("bash", {"command": "make"}, "running"),
        tool("bash", {"command": "make"}, metadata={"exit": 0}),
    )
    stages = [
        [text_block("I wi")],
        [text_block("I will."), running],
        [text_block("I will."), ended, text_block("Done.")],
    ]
    for number, parts in enumerate(stages):
        save_reply(folder, version, *parts, is_complete=number == 2, changed=number)
        assert capture(agent).warnings == []
    assert spoken(agent)[4:] == [("assistant", "I will."), ("tool", "$ make\nok"), ("assistant", "Done.")]


def test_steps_and_what_the_owner_typed_into_a_tool(agent, folder, version):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Never force."
    writers.opencode(version, folder, Chat("chat", SHOP, SAID))
    save_reply(
        folder,
        version,
        tool("bash", {"command": "git push -f"}, "error", error=refusal),
        tool("other_server", {}, "error", error=refusal.replace("Never", "Always")),
        tool("shell", {"command": "make"}, "error", error={"message": "Tool execution interrupted: shell"}),
        tool("edit", {"filePath": f"{SHOP}/a.py"}),
        tool("write", {"path": f"{SHOP}/a.py"}),
        tool("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: b.py\n+heron"}),
        tool("question", {"questions": [{"question": "Which queue?"}]}, metadata={"answers": [["NATS"]]}),
        tool("webfetch", {}, output="A page."),
    )
    capture(agent)
    assert spoken(agent)[4:] == [
        ("tool", "$ git push -f\ndeclined"),
        ("user", "Never force."),
        ("tool", "$ make\ninterrupted"),
        ("tool", "Edited a.py"),
        ("tool", "Edited b.py"),
        ("user", "> Which queue?\n\nNATS"),
    ]


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ('See?\n\n<file name="a.txt">\nNOISE\n</file>\n\n<file name="b.txt">\nNOISE\n\n</file>', "See?"),
        ('Why is\n\n<file name="a">\nx\n</file>\n\nnot valid?', None),
        (
            "Create or update `AGENTS.md` for this repository.\n\nNOISE (honor these):\nBe brief."
            "\n\n## How to investigate\n\nNOISE",
            "/init Be brief.",
        ),
        ("Create or update `AGENTS.md` for this repository.", None),
        ("You are a code reviewer. Your job is to review code NOISE\n\n---\n\nInput: \n\n---\n\nNOISE", "/review"),
        (
            "NOISE\n\nBase directory for this skill: /skills/deploy\nRelative paths in this skill NOISE\n\nto staging",
            "/deploy to staging",
        ),
    ],
)
def test_files_and_commands_texts_are_not_the_owners_words(agent, folder, version, prompt, typed):
    writers.opencode(version, folder, Chat("chat", SHOP, turns(prompt, "Yes.")))
    capture(agent)
    assert spoken(agent) == [("user", typed or prompt), ("assistant", "Yes.")]


def test_the_second_versions_copy_of_a_prompt_with_attachments_is_not_new(agent, folder):
    add_source(agent, "opencode", folder, since="all")
    writers.opencode(1, folder, Chat("chat", SHOP, turns("Look. ", "Yes.")))
    with opencode_database(folder, 1) as db:
        row = {"message_id": "chat-m0", "session_id": "chat", "time_created": 0, "time_updated": 0}
        put(db, "part", id="z", data=text_block("And here."), **row)
    lost = "[Attachment unavailable after migration: a (1).txt (text/plain)]"
    writers.opencode(2, folder, Chat("chat", SHOP, turns(f"{lost}\n\nLook. \n\n{lost}\n\nAnd here.", "Yes.")))
    assert capture(agent).warnings == []
    assert spoken(agent) == [("user", "Look. \n\nAnd here."), ("assistant", "Yes.")]


def test_a_reply_in_rows_of_its_own_overrides_the_one_inside(agent, folder):
    add_source(agent, "opencode", folder, since="all")
    writers.opencode(2, folder, Chat("chat", SHOP, SAID[:2]))
    with opencode_database(folder, 2) as db:
        row = {"message_id": "chat-m1", "session_id": "chat", "type": "text", "time_created": 0, "time_updated": 0}
        for ordinal, text in ((10, "Second."), (9, "First.")):
            put(db, "session_part", ordinal=ordinal, data={"text": text}, **row)
    capture(agent)
    assert spoken(agent)[1:] == [("assistant", "First."), ("assistant", "Second.")]


def test_what_is_undone_waits_for_redo(agent, folder, version):
    writers.opencode(version, folder, Chat("chat", SHOP, SAID))
    for revert, length in ((json.dumps({"messageID": "chat-m2"}), 2), (None, 4)):
        with opencode_database(folder, version) as db:
            db.execute(f"UPDATE {'session' if version == 1 else 'session_v2'} SET revert = ?", [revert])
        capture(agent)
        assert len(spoken(agent)) == length


def test_copies_are_stored_once_and_undo_in_a_fork_spares_its_origin(agent, folder, version):
    new = turns("Use pnpm.", "Noted.", at=LATER, prefix="n")
    for tables, name, said in (
        (version, "chat", SAID),
        (3 - version, "chat", SAID),
        (2, "fork", SAID),
        (2, "fork", new),
    ):
        writers.opencode(tables, folder, Chat(name, SHOP, said))
        assert capture(agent).warnings == []
    assert spoken(agent) == [(it.role, it.text) for it in (*SAID, *new)]


def test_a_file_event_opens_the_database_only_if_it_has_changed(agent, folder, version, monkeypatch):
    with opencode_database(folder, version) as running:
        running.execute("SELECT * FROM project").fetchall()
        writers.opencode(version, folder, Chat("chat", SHOP, SAID))
        assert capture(agent, only=[folder / "log/opencode.log"]).messages == 0
        assert capture(agent, only=[folder / "opencode.db-wal"]).messages == 4
        monkeypatch.setattr(HostDatabase, "rows", lambda *_: pytest.fail("opened again"))
        assert capture(agent, only=[folder / "opencode.db-wal"]).files == 0


def test_a_title_made_from_a_private_prompt_is_left_out(agent, folder, version):
    writers.opencode(version, folder, Chat("chat", SHOP, turns("Help. <private>I am ill.</private>", "Yes.")))
    reader = OpenCodeReader(agent.settings.zone)
    (transcript,) = reader.discover(folder).fingerprints
    (first,) = reader.read(transcript, None)
    (second,) = reader.read(transcript, first.position)
    assert first.titles == second.titles == {}


@pytest.mark.parametrize(
    "change", ["ALTER TABLE {0} RENAME TO chats", "UPDATE {1} SET data = '[' WHERE id = 'chat-m3'"]
)
def test_a_shape_that_is_not_known_is_reported(agent, folder, version, change):
    writers.opencode(version, folder, Chat("chat", SHOP, SAID))
    with opencode_database(folder, version) as db:
        db.execute(change.format(*(("session", "message") if version == 1 else ("session_v2", "session_message"))))
    (warning,) = capture(agent).warnings
    assert (str(folder / "opencode.db") in warning, "Upgrade Hilo" in warning) == (True, True)


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("opencode.json", '{"mcp": {"other": {"type": "local"}}}', ["hilo"]),
        ("opencode.jsonc", '{\n  // mine\n  "mcp": {"servers": {"other": {},},},\n}\n', ["servers", "hilo"]),
        ("opencode.json", '{"mcp": {"servers": {"type": "remote"}}}', ["hilo"]),
    ],
)
def test_the_server_joins_the_file_and_the_layout_in_use(agent, name, text, keys):
    file = saved(f".config/opencode/{name}", text)
    hilo("connect", "opencode")
    entry = json5.loads(file.read_text())["mcp"]
    for key in keys:
        entry = entry[key]
    assert entry["command"][1:4] == ["mcp", "--connected", "opencode"]
    hilo("disconnect")
    assert {it.name: it.read_text() for it in file.parent.rglob("*") if it.is_file()} == {name: text}


def test_its_variables_move_the_settings_and_the_database(agent, monkeypatch):
    home = Path.home()
    database = saved("data/opencode/work.sqlite", "")
    for name, value in {"XDG_CONFIG_HOME": "~/dots", "XDG_DATA_HOME": "~/data", "OPENCODE_DB": database.name}.items():
        monkeypatch.setenv(name, value)
    assert connector_for("opencode").is_installed()
    hilo("connect", "opencode")
    assert [it.path for it in list_sources(agent)] == [database]
    assert (home / "dots/opencode/plugins/hilo.js").exists()
    monkeypatch.delenv("XDG_CONFIG_HOME")
    hilo("disconnect")
    assert [it for it in (home / "dots").rglob("*") if it.is_file()] == []


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_plugin_fails_no_turn_when_hilo_is_gone(agent, tmp_path):
    plugin = connector_for("opencode").files(agent.home, connector_for("opencode").locate(None))[0].text
    (tmp_path / "hilo.mjs").write_text(plugin.replace("hilo-hook", "no-such-program"))
    script = """
        const { default: plugin } = await import("./hilo.mjs");
        const hooks = await plugin.server({ client: { session: { get: async () => ({ data: {} }) } } });
        const turn = { message: {}, parts: [{ type: "text", text: "Hello." }], system: ["Prompt."] };
        for (const hook of Object.values(hooks)) await Promise.all([hook({ sessionID: "s" }, turn), hook()]);
        await plugin.setup({});
        console.log(turn.parts.length, turn.system.length);
    """
    ran = subprocess.run(["node", "--input-type=module", "-e", script], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("1 1\n", "")
