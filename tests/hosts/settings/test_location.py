"""Profiles, variables and includes: `connect`, its source and `doctor` go where the host itself goes."""

import json
import re
import shlex
from pathlib import Path

import json5
import pytest

from hilo.actions.connect.check import check_hosts
from hilo.actions.conversations.sources import list_sources
from tests.support.cli import hilo
from tests.support.host_settings import saved

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)


def files():
    found = (it for it in Path.home().rglob("*") if it.is_file() and ".hilo" not in it.parts)
    return {str(it.relative_to(Path.home())): it.read_bytes() for it in found}


def results(agent):
    return [result for result, _ in check_hosts(agent)]


def follow_advice(agent, monkeypatch):
    words = shlex.split(re.search("Run `(.*)`", next(check_hosts(agent))[1])[1])
    with monkeypatch.context() as patched:
        while (word := words.pop(0)) != "hilo":
            patched.setenv(*word.split("=", 1))
        hilo(*words)


@pytest.mark.parametrize(
    ("variable", "marker", "flags", "folder"),
    [
        (None, "work\n", [], ".hermes/profiles/work"),
        (None, "\ufeffWork\r\n", [], ".hermes/profiles/work"),
        (None, "default\n", [], ".hermes"),
        (None, "", [], ".hermes"),
        (None, "work", ["--profile", "default"], ".hermes"),
        (None, "work", ["--profile", "play"], ".hermes/profiles/play"),
        ("~/.hermes/profiles/play", "work", [], ".hermes/profiles/play"),
        ("~/.hermes/profiles/play", "", ["--profile", "work"], ".hermes/profiles/work"),
        ("~/data", "work", [], "data/profiles/work"),
    ],
)
def test_hermes(agent, monkeypatch, variable, marker, flags, folder):
    for root in (".hermes", "data"):
        saved(f"{root}/active_profile", marker)
        for place in ("", "profiles/work/", "profiles/play/"):
            saved(f"{root}/{place}config.yaml", "model: x\n")
    before = files()
    monkeypatch.setenv("HERMES_HOME", variable or "")
    hilo("connect", "hermes", *flags)
    changed = {name for name, content in files().items() if before.get(name) != content}
    assert changed == {f"{folder}/config.yaml", f"{folder}/skills/remember/SKILL.md"}
    assert [it.path for it in list_sources(agent)] == [Path.home() / folder]
    monkeypatch.delenv("HERMES_HOME")
    hilo("disconnect")
    assert files() == before


@pytest.mark.parametrize(
    ("variables", "flags", "settings", "plugins", "state"),
    [
        ({"CONFIG_PATH": "~/etc/claw.json5"}, [], "etc/claw.json5", "etc", ".openclaw"),
        ({"HOME": "~/svc"}, [], "svc/.openclaw/openclaw.json", "svc/.openclaw", "svc/.openclaw"),
        ({"HOME": "~/svc", "STATE_DIR": "~/s"}, [], "svc/s/openclaw.json", "svc/s", "svc/s"),
        ({"HOME": "~/svc", "CONFIG_PATH": "~/etc/c.json"}, [], "svc/etc/c.json", "svc/etc", "svc/.openclaw"),
        ({"STATE_DIR": "~/s", "CONFIG_PATH": "~/etc/c.json"}, [], "etc/c.json", "s", "s"),
        ({"PROFILE": "work"}, [], ".openclaw-work/openclaw.json", ".openclaw-work", ".openclaw-work"),
        ({"PROFILE": "default"}, [], ".openclaw/openclaw.json", ".openclaw", ".openclaw"),
        ({}, ["--profile", "work"], ".openclaw-work/openclaw.json", ".openclaw-work", ".openclaw-work"),
        (
            {"STATE_DIR": "~/.openclaw", "CONFIG_PATH": "~/.openclaw/openclaw.json"},
            ["--profile", "work"],
            ".openclaw-work/openclaw.json",
            ".openclaw-work",
            ".openclaw-work",
        ),
        ({"STATE_DIR": "~/s"}, ["--profile", "work"], "s/openclaw.json", "s", "s"),
        ({}, [], ".openclaw/clawdbot.json", ".openclaw", ".openclaw"),
    ],
)
def test_openclaw(agent, monkeypatch, variables, flags, settings, plugins, state):
    file, before = saved(settings, "{gateway: {}}"), files()
    with monkeypatch.context() as patched:
        for name, value in variables.items():
            patched.setenv(f"OPENCLAW_{name}", value)
        hilo("connect", "openclaw", *flags)
    assert "hilo" in json5.loads(file.read_text())["mcp"]["servers"]
    assert {name for name in files() if name.endswith("index.js")} == {f"{plugins}/extensions/hilo/index.js"}
    assert [it.path for it in list_sources(agent)] == [Path.home() / state]
    assert results(agent) == ["ok"]
    file.write_bytes(before[settings])
    assert results(agent) == ["failed"]
    follow_advice(agent, monkeypatch)
    assert "hilo" in file.read_text()
    hilo("disconnect")
    assert files() == before


@pytest.mark.parametrize(("first", "second"), [("default", "work"), ("work", "default"), ("work", "play")])
def test_doctor_sees_that_hermes_has_changed_profile(agent, monkeypatch, first, second):
    for name in ("work", "play"):
        saved(f".hermes/profiles/{name}/config.yaml", "")
    saved(".hermes/active_profile", first)
    hilo("connect", "hermes")
    saved(".hermes/active_profile", second)
    assert results(agent) == ["warning"]
    follow_advice(agent, monkeypatch)
    assert results(agent) == ["ok"]
    said = hilo("disconnect", "hermes", "--profile", first)
    # The default profile's source reads the other profiles too, so the present connection needs it.
    assert ("hilo source remove" in said.out + said.err) == (first != "default")
    assert results(agent) == ["ok"]
    hilo("disconnect")
    assert [name for name, content in files().items() if b"hilo" in content] == []


@pytest.mark.parametrize(
    ("arguments", "name", "cause"),
    [
        (["hermes"], ".hermes/active_profile", "names a profile that is not there"),
        (["hermes", "--profile", ".."], ".hermes/profiles/a/x", "no profile"),
        (["openclaw", "--profile", "wrok"], ".openclaw-work/x", "no profile"),
        (["openclaw"], ".clawdbot/clawdbot.json", "openclaw doctor"),
        (["codex", "--profile", "work"], "x", "Leave out --profile"),
    ],
)
def test_a_place_that_the_host_would_not_use_is_refused(agent, arguments, name, cause):
    saved(name, "gone")
    assert cause in hilo("connect", *arguments, code=None).err
    assert list(files()) == [name]


def include(*names):
    return {"$include": names[0] if len(names) == 1 else names}


@pytest.mark.parametrize(
    ("top", "parts", "allowed_in", "plugin_in"),
    [
        ({"plugins": include("./p.json5")}, {"p.json5": {"allow": ["a"]}}, "p.json5", "p.json5"),
        (include("p"), {"p": {"plugins": {"allow": ["a"]}}}, "p", "p"),
        ({"plugins": include("d/p")}, {"d/p": include("../q"), "q": {"allow": ["a"]}}, "q", "q"),
        ({"plugins": include("p", "q")}, {"p": {}, "q": {"allow": ["a"]}}, "q", "openclaw.json"),
        ({"plugins": include("p") | {"enabled": True}}, {"p": {"allow": ["a"]}}, "p", "openclaw.json"),
        ({"plugins": include("p")}, {"p": {"allow": []}}, None, "p"),
    ],
)
def test_entries_go_to_the_included_file(agent, top, parts, allowed_in, plugin_in):
    every = {"openclaw.json": top} | parts
    paths = {name: saved(f".openclaw/{name}", f"// mine\n{json.dumps(it)}") for name, it in every.items()}
    before = files()
    assert hilo("connect", "openclaw", "--json").json["warnings"] == []
    assert [name for name, it in paths.items() if '["a", "hilo"]' in it.read_text()] == [allowed_in] * bool(allowed_in)
    assert [name for name, it in paths.items() if "allowConversationAccess" in it.read_text()] == [plugin_in]
    assert (results(agent), hilo("connect", "openclaw", "--json").json["changes"]) == (["ok"], [])
    hilo("disconnect")
    assert files() == before


def test_an_allow_list_that_is_included_later_is_noticed(agent, monkeypatch):
    hilo("connect", "openclaw")
    settings = json.loads((file := Path.home() / ".openclaw/openclaw.json").read_text())
    settings["plugins"] |= include("p")
    file.write_text(json.dumps(settings))
    part = saved(".openclaw/p", "{allow: ['a']}")
    assert results(agent) == ["warning"]
    follow_advice(agent, monkeypatch)
    assert (results(agent), part.read_text()) == (["ok"], "{allow: ['a', \"hilo\"]}")


@pytest.mark.parametrize(("target", "cause"), [("gone", "not there"), ("openclaw.json", "circle"), (".", "not there")])
def test_a_broken_include_is_named(agent, target, cause):
    saved(".openclaw/openclaw.json", json.dumps({"plugins": include(target)}))
    assert cause in hilo("connect", "openclaw", code=1).err
    assert list(files()) == [".openclaw/openclaw.json"]
