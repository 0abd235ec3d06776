"""Conformance: every registered host goes through the same cases. A new one needs a writer, and a row in HOOKS."""

import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from hilo.actions.connect.check import check_hosts
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source, list_sources
from hilo.host_registry import CONNECTABLE, HOSTS, READABLE
from hilo.hosts.connector import connector_for, installed
from hilo.hosts.settings.host_files import SettingsFile
from tests.capture.records import spoken, stored
from tests.hosts.calls import HOOKS, answer
from tests.hosts.writers import ERROR, WRITERS, Chat
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.exports import START, Turn, turns
from tests.support.homes import write_notes

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

TALK = ('Which port does 数据库 use? 🎉\n\n- `a < b` && "c"', "Use 8080.", "Again?", "Use 8080.")
WITHOUT_FOLDERS = ("chatgpt", "claude-ai")
WITHOUT_STEPS = (*WITHOUT_FOLDERS, "jsonl")
# These write the same file anew for a rewind. The others have ways of their own, which their own tests cover.
REWRITING = ("copilot", "cursor", "opencode/1", "opencode/2")


def test_no_host_is_left_out():
    assert {name.partition("/")[0] for name in WRITERS} == set(READABLE)
    assert set(HOOKS) == {name for name in CONNECTABLE if connector_for(name).has_hooks}
    table = (Path(__file__).parents[2] / "docs/reference/hosts.md").read_text()
    assert [name for name in CONNECTABLE if f"| `{name}` |" not in table] == []


def test_the_names_load_no_code():
    code = "import sys, hilo.host_registry; print(*(it for it in sys.modules if it.startswith(('hilo.', 'pydantic'))))"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) == {"hilo.errors", "hilo.host_registry"}


class Transcripts:
    def __init__(self, agent, root, kind):
        self.agent, self.root, self.kind, self.host = agent, root, kind, kind.partition("/")[0]
        self.shop = root.with_name("work") / "the shop"
        self.shop.mkdir(parents=True)

    def save(self, said, name="chat-1", folder=None):
        WRITERS[self.kind](self.root, Chat(name, str(folder or self.shop), said))

    def add(self, since="all", **options):
        return add_source(self.agent, self.host, self.root, since=since, **options)

    def capture(self, **options):
        result = capture(self.agent, **options)
        assert result.warnings == []
        return result


@pytest.fixture(params=WRITERS)
def source(agent, folder, request):
    return Transcripts(agent, folder, request.param)


def of(said):
    return [(it.role, it.text) for it in said]


def test_what_was_said_is_stored_once_and_nothing_else(agent, source):
    source.save(said := turns(*TALK))
    before = {it: it.read_bytes() for it in source.root.rglob("*") if it.is_file()}
    assert source.add().taken.messages == source.capture().messages == 4
    assert spoken(agent) == of(said)
    assert [it.at for it in stored(agent) if it.role == "user"] == [it.at for it in said[::2]]
    assert {(it.harness, it.conversation) for it in stored(agent)} == {(source.host, "chat-1")}
    assert {it.workspace for it in stored(agent)} == {None if source.host in WITHOUT_FOLDERS else str(source.shop)}
    assert (source.capture().files, source.capture(reread=True).messages) == (0, 0)
    assert {it: it.read_bytes() for it in source.root.rglob("*") if it.is_file()} == before


def test_a_chat_that_goes_on_adds_only_what_is_new_and_outlives_its_file(agent, source):
    said = turns(*TALK, f"My key is {fake_api_key()}. <private>I am ill.</private>")
    source.save(said[:2])
    source.add()
    for length, new in ((2, 2), (3, 1), (5, 2)):
        source.save(said[:length])
        assert source.capture().messages == new
    for file in (it for it in source.root.rglob("*") if it.is_file()):
        file.unlink()
    capture(agent)
    *earlier, (_, last) = spoken(agent)
    assert earlier == of(said[:4])
    assert (last.startswith("My key is"), fake_api_key() in last, "ill" in last) == (True, False, False)


def test_old_chats_and_excluded_folders_are_left_out(agent, source):
    later, secret = START + timedelta(days=9), source.shop.with_name("secret")
    secret.mkdir()
    source.save(turns("Old.", "Yes.", prefix="a"), "chat-1")
    source.save(new := turns("New.", "No.", at=later, prefix="b"), "chat-2")
    if source.host not in WITHOUT_FOLDERS:
        source.save(turns("Secret.", "Oh.", at=later, prefix="c"), "chat-3", secret)
    options = {} if source.host in WITHOUT_FOLDERS else {"exclude": [secret]}
    source.add(since=f"{START + timedelta(days=2):%Y-%m-%d}", **options)
    source.capture()
    assert spoken(agent) == of(new)


@pytest.mark.parametrize("source", [it for it in WRITERS if it not in WITHOUT_STEPS], indirect=True)
def test_a_command_becomes_a_step(agent, source):
    source.save([*turns("Migrate."), Turn("t", "tool", "make migrate", START + timedelta(seconds=5))])
    source.add()
    source.capture()
    outcome = "ran" if source.host == "cursor" else f"failed (exit 2)\n! {ERROR}"
    assert spoken(agent) == [("user", "Migrate."), ("tool", f"$ make migrate\n{outcome}")]


@pytest.mark.parametrize("source", REWRITING, indirect=True)
def test_a_turn_is_taken_back_once_another_stands_in_its_place(agent, source):
    source.save(said := turns(*TALK))
    source.add()
    source.capture()
    source.save(said[:2])
    source.capture()
    assert spoken(agent) == of(said)
    source.save(kept := [*said[:2], *turns("Instead?", "Use 8080.", at=START + timedelta(hours=1), prefix="n")])
    source.capture()
    assert spoken(agent) == of(kept)
    assert source.capture(reread=True).messages == 0


def test_a_damaged_file_is_named_and_stops_nothing(agent, source):
    source.save(said := turns(*TALK))
    source.add()
    (file,) = (it for it in source.root.rglob("*") if it.is_file() and "subagents" not in it.parts)
    whole = file.read_bytes()
    file.write_bytes(b"\x00\xffdamaged\n" * 50)
    assert str(file) in " ".join(capture(agent).warnings)
    file.write_bytes(whole)
    source.capture()
    assert (spoken(agent), [it.problems for it in list_sources(agent) if it.problems]) == (of(said), [])


@pytest.mark.parametrize("source", ["claude-code", "codex", "copilot", "cursor", "openclaw", "jsonl"], indirect=True)
def test_a_bom_crlf_blank_lines_and_a_half_written_line_change_nothing(agent, source):
    source.save(said := turns(*TALK))
    (file,) = (it for it in source.root.rglob("*.jsonl") if "subagents" not in it.parts)
    saved = b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip()
    source.add()
    for length in (len(saved) // 2, len(saved)):
        file.write_bytes(saved[:length])
        source.capture()
    assert spoken(agent) == of(said)


def hosts_files():
    return {it: it.read_bytes() for it in Path.home().rglob("*") if it.is_file() and ".hilo" not in it.parts}


THEIRS = {
    "TOML": '# mine\r\ntheirs = "é"\r\n',
    "YAML": '# mine\r\ntheirs: "é"\r\n',
    "JSON": '\ufeff{\r\n\t"theirs": "é"\r\n}',
    "JSON5": '// mine\n{\n  theirs: "é", /* too */\n}\n',
}


@pytest.mark.parametrize("name", CONNECTABLE)
def test_connect_doctor_and_disconnect(agent, name):
    host = connector_for(name)
    assert ("+++" in hilo("connect", HOSTS[name].title.removesuffix(" CLI"), "--dry-run").out, installed()) == (
        True,
        [],
    )
    for it in host.files(agent.home, host.locate(None)):
        if isinstance(it, SettingsFile):
            it.file.parent.mkdir(parents=True, exist_ok=True)
            it.file.write_bytes(THEIRS[it.format.name].encode())
    before = hosts_files()
    assert [it.name for it in installed()] == [name]

    assert hilo("connect", name, "--json").json["warnings"] == []
    assert [state for state, _ in check_hosts(agent)] == ["ok"]
    assert [it.harness for it in list_sources(agent)] == [name] * (name in READABLE)
    connected = hosts_files()
    assert all(
        "é".encode() in connected[it] and connected[it].count(b"mine") == before[it].count(b"mine") for it in before
    )
    assert "already connected" in hilo("connect", name).out
    assert hosts_files() == connected

    (file := next(iter(before))).write_bytes(before[file])
    ((state, finding),) = check_hosts(agent)
    assert (state, str(file) in finding, f"hilo connect {name}" in finding) == ("failed", True, True)
    hilo("connect", name)
    hilo("disconnect")
    assert (hosts_files(), list_sources(agent)) == (before, [])


@pytest.mark.parametrize("name", HOOKS)
def test_hooks_give_context_and_recall_only_once_connected(agent, name, tmp_path):
    write_notes(agent.tree, {"a.md": "- My accountant these days is Priya.\n", "MEMORY.md": "- [Tax](a.md)\n"})
    hooks = HOOKS[name]
    asked = hooks.prompt(str(tmp_path), "Who is my accountant these days?")
    assert answer(agent, name, "prompt", asked) == ""
    hilo("connect", name)
    started = hooks.start and hooks.shown(answer(agent, name, "session-start", hooks.start(str(tmp_path))))
    recalled = hooks.shown(answer(agent, name, "prompt", asked))
    assert ("[Tax]" in (started or recalled), "Priya" in recalled) == (True, True)
    for payload in ([], {"cwd": 1, "prompt": {}, "workspace_roots": [None], "toolName": [], "extra": 1}):
        assert "Priya" not in answer(agent, name, "prompt", payload)


@pytest.mark.parametrize("name", ["copilot", "opencode"])
def test_the_owners_own_file_of_hilos_name_is_neither_replaced_nor_removed(agent, name):
    host = connector_for(name)
    (file := host.files(agent.home, host.locate(None))[0].file).parent.mkdir(parents=True)
    file.write_text('{"mine": "hilo-hook prompt --agent scout"}')
    before = hosts_files()
    assert f"{file}, and did not write" in " ".join(hilo("connect", name, code=1).err.split())
    hilo("disconnect", name)
    hilo("uninstall")
    assert hosts_files() == before
