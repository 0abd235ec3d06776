"""Edits of a host's settings change Hilo's entries and nothing else, however the file is spelled."""

import json
import os
import re
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

import json5
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.hosts.settings import host_files
from hilo.hosts.settings.entries import Items, Key
from hilo.hosts.settings.formats import JSON, JSON5, TOML, YAML
from hilo.hosts.settings.host_files import SettingsFile
from tests.support import spellings
from tests.support.cli import hilo
from tests.support.effort import STRESS
from tests.support.host_settings import saved

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

SERVER = {"command": "/home/it's #1/é/hilo", "args": ["mcp", "--connected", "x"], "approve": True}
HOOK = {"command": "'/home/a #1/hilo-hook' prompt", "timeout": 3}
TEXTS = ["", "a", "two words", "é🎉", "it's", 'a "b" c', "C:\\x", "a # b", "http://x/*y", "}],", "no"]
TEXTS += ["x\n[mcp_servers.hilo]\nhooks:\n# y"]
NAMES = st.sampled_from(["a", "b", "model", "/srv/shop", "x.y", "é", "two words", "args", "a#b"])
VALUES = st.recursive(
    st.sampled_from([*TEXTS, None, True, False, 0, 255, 1.5]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)
TABLES = st.dictionaries(NAMES, VALUES, max_size=3)
# What each format's host reads it with, and what the owner adds at the end of the file.
FORMATS = {
    "JSON": (JSON, spellings.Json, json.loads, "\n\n"),
    "JSON5": (JSON5, spellings.Json5, json5.loads, "\n// note-later\n"),
    "TOML": (TOML, spellings.Toml, tomllib.loads, "\n# note-later\n[later]\nkey = 1\n"),
    "YAML": (YAML, spellings.Yaml, yaml.safe_load, "# note-later\n"),
}


@st.composite
def documents(draw, name):
    nothing = st.nothing() if name == "TOML" else st.none()
    own = st.sampled_from([{"command": "mine"}, {"command": "mine", "args": ["a", "b"], "env": {"A": "1"}}])
    servers = st.fixed_dictionaries({}, optional={"a": TABLES, "hilo": own, "b": TABLES})
    hooks = st.fixed_dictionaries({}, optional={"prompt": nothing | st.lists(TABLES, max_size=2), "other": VALUES})
    ours = st.fixed_dictionaries({}, optional={"mcp_servers": servers | nothing, "hooks": hooks | nothing})
    return dict(draw(st.permutations(list((draw(TABLES) | draw(ours)).items()))))


def notes(text):
    return re.findall(r"note-\w+", text)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=1000 if STRESS else 30)
@given(data=st.data(), random=st.randoms(use_true_random=True))
def test_every_spelling_gets_whole_entries_and_loses_only_them(name, data, random):
    format, speller, parse, addition = FORMATS[name]

    def read(text):
        return json.loads(json.dumps(parse(text.removeprefix("\ufeff").replace("\r\n", "\n")) or {}, default=str))

    def said(document):
        return json.dumps(document, sort_keys=True)

    before = speller(random).saved(data.draw(documents(name)))
    expected, entries = read(before), [Key(("mcp_servers", "hilo"), SERVER)]
    servers = expected["mcp_servers"] = expected.get("mcp_servers") or {}
    servers["hilo"] = servers.get("hilo", {}) | SERVER
    if format is not TOML:
        entries.append(Items(("hooks", "prompt"), [HOOK]))
        hooks = expected["hooks"] = expected.get("hooks") or {}
        hooks["prompt"] = [*(hooks.get("prompt") or []), HOOK]

    with tempfile.TemporaryDirectory() as folder:
        home, file = Home(Path(folder)), SettingsFile(Path(folder) / "settings", format, entries)
        file.file.write_bytes(before.encode())
        host_files.apply(home, [edit := file.connecting()])
        assert said(read(edit.after)) == said(expected)
        assert notes(edit.after) == notes(before)
        assert edit.after.startswith("\ufeff") == before.startswith("\ufeff")
        assert len(set(re.findall(r"\r?\n", before + edit.after))) <= 1
        assert file.connecting().after == edit.after
        assert file.disconnecting(home).after == before

        # Once the owner has edited the file, the backup's bytes cannot be given back.
        addition = addition if edit.after.endswith("\n") or format is not YAML else ""
        file.file.write_bytes((later := edit.after + addition).encode())
        after = file.disconnecting(home).after
        assert said(read(after)) == said(read(before) | ({"later": {"key": 1}} if format is TOML else {}))
        assert notes(after) == notes(later)


@pytest.mark.parametrize(
    "text",
    [
        '[mcp_servers.a]\ncommand = "a"\n\n[projects."/srv/shop"]\ntrust_level = "trusted"\n\n[mcp_servers.b]\nx = 1\n',
        'mcp_servers.a.command = "a"\nmodel = "x"\n',
        'mcp_servers = { a = { command = "a" } } # mine\n',
        '["mcp_servers"]\n\'a\' = { command = "a" }\n',
    ],
)
def test_codex_gets_a_whole_entry_and_keeps_what_was_added_later(agent, text):
    file = saved(".codex/config.toml", text)
    hilo("connect", "codex")
    after = tomllib.loads(file.read_text())
    assert after["mcp_servers"].pop("hilo").keys() == {"command", "args", "default_tools_approval_mode"}
    assert after == tomllib.loads(text)
    file.write_text(file.read_text() + (later := "\n# my later note\n[tui]\nx = 1\n"))
    hilo("disconnect")
    assert file.read_text() == text + later


def test_toml_1_1_is_edited_too(agent):
    file = saved(".codex/config.toml", 'mcp_servers = {\n  a = { command = "a" }, # mine\n}\n')
    hilo("connect", "codex")
    assert file.read_text().startswith('mcp_servers = {\n  a = { command = "a" }, # mine\n  hilo = {command = ')


@pytest.mark.parametrize(
    "text",
    [
        "model: x\n",
        "# above\nmcp_servers:\n# below\n\nmodel: x\n",
        "mcp_servers:  # beside\n  # inside\nhooks: {}  # none yet\n",
        "mcp_servers:\n    a:\n        command: a\n    # b is off\nhooks:\n  pre_llm_call:\n    - command: mine\n",
        "base: &base {timeout: 5}\nmcp_servers:\n  a:\n    <<: *base\n",
    ],
)
def test_hermes_loses_only_hilos_lines(agent, text):
    file = saved(".hermes/config.yaml", text)
    hilo("connect", "hermes")
    file.write_text(file.read_text() + (later := "# my later note\nlater: 1\n"))
    hilo("disconnect")
    assert file.read_text() == text + later


def test_comments_among_hilos_lines_stay(agent):
    file = saved(".hermes/config.yaml", "model: x\n")
    hilo("connect", "hermes")
    file.write_text(file.read_text().replace("    args:\n", "    # mine\n    args: # mine too\n"))
    hilo("disconnect")
    assert file.read_text() == "model: x\n    # mine\n# mine too\n"


@pytest.mark.parametrize(
    "text",
    [
        "mcp_servers: &shared\n  a: {command: a}\nspare: *shared\n",
        "spare: &shared\n  a: {command: a}\nmcp_servers: *shared\n",
        "base: &base\n  mcp_servers: {a: {command: a}}\n<<: *base\n",
    ],
)
def test_an_edit_that_would_reach_further_is_left_to_the_owner(agent, text):
    file = saved(".hermes/config.yaml", text)
    ran = hilo("connect", "hermes", code=1)
    assert "Add mcp_servers.hilo, hooks.pre_llm_call, hooks.on_session_end by hand" in ran.err
    assert [(it, it.read_text()) for it in file.parent.rglob("*")] == [(file, text)]
    file.write_text(ran.out)
    assert [it["file"] for it in hilo("connect", "hermes", "--json").json["changes"]] == [
        str(file.parent / "skills/remember/SKILL.md")
    ]


def test_a_removal_that_would_reach_further_is_left_to_the_owner(agent):
    hilo("connect", "hermes")
    file = Path.home() / ".hermes/config.yaml"
    file.write_text(text := file.read_text().replace("mcp_servers:", "mcp_servers: &all") + "spare: *all\n")
    assert "Remove Hilo's part of mcp_servers.hilo" in hilo("disconnect", code=1).err
    assert file.read_text() == text


@pytest.mark.parametrize(
    ("format", "text"), [(JSON, '{"n": 1}'), (JSON5, "{n: 1}"), (TOML, "n = 1\n"), (YAML, "n: 1\n")]
)
@pytest.mark.parametrize("slip", ["true", "1.0", "["])
def test_a_faulty_editor_is_caught(format, text, slip):
    faulty = replace(format, edit=lambda text, change: format.edit(text, change).replace("1", slip, 1))
    with pytest.raises(HiloError, match=r"Add mcp_servers\.hilo by hand"):
        SettingsFile(saved("settings", text), faulty, [Key(("mcp_servers", "hilo"), SERVER)]).connecting()


@pytest.mark.parametrize("name", FORMATS)
def test_the_bytes_to_be_saved_are_what_is_read_back(name):
    format, _, parse, _ = FORMATS[name]
    server = SERVER | {"command": os.fsdecode(b"/caf\xe9/hilo")}
    file = SettingsFile(saved("settings", ""), format, [Key(("mcp_servers", "hilo"), server)])
    if name.startswith("JSON"):
        assert parse(file.connecting().after.encode()) == {"mcp_servers": {"hilo": server}}
    else:
        with pytest.raises(HiloError, match="cannot add its entries"):
            file.connecting()


@pytest.mark.parametrize("command", ["connect", "disconnect"])
def test_the_empty_entry_that_stops_codex_is_mended(agent, command):
    file = saved(".codex/config.toml", '[mcp_servers.a]\ncommand = "a"\n\n[mcp_servers.hilo]\n\n[tui]\nx = 1\n')
    hilo(command, "codex")
    servers = tomllib.loads(file.read_text())["mcp_servers"]
    assert [name for name in servers if "command" in servers[name]] == list(servers)
    assert ("hilo" in servers) == (command == "connect")


def test_json5_that_was_rewritten_as_json_gets_its_comments_back(agent):
    file = saved(".openclaw/openclaw.json", text := "// mine\n{\n    gateway: {port: 1},\n}\n")
    hilo("connect", "openclaw")
    file.write_text(json.dumps(json5.loads(file.read_text()), indent=4) + "\n")
    hilo("disconnect")
    assert file.read_text() == text
