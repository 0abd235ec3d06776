"""`hilo connect` and `disconnect`, on hosts' files as people keep them."""

import json
import tomllib
from pathlib import Path

import json5
import pytest
import yaml

from hilo.actions.connect.check import check_hosts
from hilo.actions.conversations.sources import list_sources
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent
from tests.support.host_settings import saved
from tests.support.turns import notes_of

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

THEIR_HOOK = {"matcher": "startup", "hooks": [{"type": "command", "command": "say héllo"}]}
THEIRS = {
    "model": "opus",
    "novel": {"x": 1.5},
    "hooks": {"SessionStart": [THEIR_HOOK]},
    "permissions": {"allow": ["Ls"]},
}


def loaded(file):
    return json.loads(file.read_bytes())


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(THEIRS, indent=2) + "\n",
        "\ufeff" + json.dumps(THEIRS, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
        json.dumps(THEIRS),
    ],
    ids=["plain", "bom and crlf", "one line"],
)
@pytest.mark.parametrize("linked", [False, True])
def test_twice_then_back(agent, text, linked):
    settings = real = saved("dotfiles/claude.json" if linked else ".claude/settings.json", text)
    if linked:
        (settings := Path.home() / ".claude/settings.json").parent.mkdir()
        settings.symlink_to(real)
    assert "+++ " + str(settings) in hilo("connect", "claude-code", "--dry-run").out
    assert (real.read_bytes(), list_sources(agent)) == (text.encode(), [])

    backup = hilo("connect", "Claude Code", "--json").json["backup"]
    assert [it.read_bytes() for it in Path(backup).iterdir()] == [text.encode()]
    after = loaded(real)
    assert (after["novel"], after["hooks"]["SessionStart"][0]) == (THEIRS["novel"], THEIR_HOOK)
    assert after["permissions"]["allow"] == ["Ls", "mcp__hilo"]
    assert "autoMemoryEnabled" not in after
    assert loaded(Path.home() / ".claude.json")["mcpServers"]["hilo"]["alwaysLoad"] is True
    assert real.read_bytes().startswith(text.encode()[:1])
    assert "already connected" in hilo("connect", "claude-code").out
    assert (loaded(real), len(list_sources(agent))) == (after, 1)

    hilo("disconnect")
    assert (real.read_bytes(), settings.is_symlink(), list_sources(agent)) == (text.encode(), linked, [])
    assert not (Path.home() / ".claude.json").exists()
    assert "nothing changed" in hilo("disconnect", "claude-code").out


def test_what_was_added_meanwhile_stays(agent):
    hilo("connect", "claude-code")
    settings = loaded(file := Path.home() / ".claude/settings.json")
    settings["hooks"]["SessionEnd"][0]["hooks"].append(THEIR_HOOK["hooks"][0])
    file.write_text(json.dumps(settings | {"theme": "dark \ud83d"}))
    hilo("disconnect", "claude-code")
    assert loaded(file) == {"hooks": {"SessionEnd": [{"hooks": THEIR_HOOK["hooks"]}]}, "theme": "dark \ud83d"}


@pytest.mark.parametrize(
    ("harness", "name", "content", "cause"),
    [
        ("claude-code", ".claude.json", '{"a": 1,\n}', "not valid JSON (line 2)"),
        ("claude-code", ".claude/settings.json", "[]", "mapping"),
        ("claude-code", ".claude/settings.json", '{"hooks": []}', "hooks is not a mapping"),
        ("claude-code", ".claude/settings.json", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", ".codex/config.toml", "a = 1\nb =", "not valid TOML (line 2)"),
        ("hermes", ".hermes/config.yaml", "a: 1\nb: [", "not valid YAML"),
        ("openclaw", ".openclaw/openclaw.json", "{\na: ", "not valid JSON5 (line 2)"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone_with_all_the_others(agent, harness, name, content, cause):
    file = saved(name, content)
    assert cause in hilo("connect", harness, code=1).err
    assert [it for it in Path.home().rglob("*") if it.is_file() and ".hilo" not in it.parts] == [file]
    assert list_sources(agent) == []


@pytest.mark.parametrize(
    ("harness", "name", "text", "load", "server"),
    [
        ("codex", ".codex/config.toml", '# mine\nmodel = "x"\n[mcp_servers.a]\ncommand = "a"\n', tomllib.loads, None),
        ("hermes", ".hermes/config.yaml", "# mine\nvoice: off\nkey: null\ntools:\n  - web\n", yaml.safe_load, None),
        ("hermes", ".hermes/config.yaml", "# mine\n", yaml.safe_load, None),
        ("hermes", ".hermes/config.yaml", "hooks: {}\nmcp_servers:\nmode: '1' # mine\n", yaml.safe_load, None),
        ("openclaw", ".openclaw/openclaw.json", "// mine\n{plugins: {allow: ['a'],},}", json5.loads, "mcp"),
    ],
)
def test_the_other_hosts_keep_their_settings(agent, harness, name, text, load, server):
    file = saved(name, text)
    ran = hilo("connect", harness)
    after = load(file.read_text())
    assert "--connected" in (after["mcp"]["servers"] if server else after["mcp_servers"])["hilo"]["args"]
    if harness == "openclaw":
        assert after["plugins"]["allow"] == ["a", "hilo"]
        assert (file.read_text().split("\n")[0], "comments" in ran.err) == ("// mine", False)
    else:
        assert set(text.replace("hooks: {}", "").split("\n")) - {""} <= set(file.read_text().split("\n"))
    assert hilo("connect", harness, "--json").json["changes"] == []
    hilo("disconnect", harness)
    assert [(it, it.read_text()) for it in file.parent.rglob("*") if it.is_file()] == [(file, text)]


def test_the_diff_shows_no_key(agent):
    key = fake_api_key()
    saved(".claude.json", json.dumps({"primaryApiKey": key}))
    assert key not in hilo("connect", "claude-code").out


def test_a_no_changes_nothing(agent):
    hilo("connect", "claude-code", terminal=True, stdin="n\n", code=1)
    assert not (Path.home() / ".claude").exists()


def test_a_write_that_fails_takes_the_others_back(agent):
    settings = saved(".claude/settings.json", "{}")
    (Path.home() / ".hilo-write.tmp").mkdir()
    hilo("connect", "claude-code", code=1)
    assert (settings.read_text(), list_sources(agent)) == ("{}", [])


def test_auto_memory_is_offered_copied_unchanged_and_left_on(agent):
    shop = saved("shop/README.md", "").parent
    note = "\ufeff# Tea\r\n- Mara prefers tea.\r\n".encode()
    encoded = "".join(it if it.isalnum() else "-" for it in str(shop))
    original = saved(f".claude/projects/{encoded}/memory/MEMORY.md", note)
    saved(".claude/projects/-elsewhere/memory/MEMORY.md", "- Another project.")
    assert "--adopt copies it in" in hilo("connect", "claude-code", "--project", shop, "--yes").out
    assert notes_of(agent.tree) == {}
    hilo("connect", "claude-code", "--project", shop, terminal=True, stdin="y\n")
    assert (notes_of(agent.tree), original.read_bytes()) == ({"auto-memory/shop/MEMORY.md": note}, note)
    assert hilo("log", "--json").json["revisions"][0]["author"] == "adoption"
    assert hilo("connect", "claude-code", "--project", shop, "--adopt", "--json").json["files_adopted"] == 0


def test_a_source_that_the_owner_added_keeps_its_rules_and_outlasts_the_connection(agent):
    saved(".claude/projects/x/a.jsonl", "")
    hilo("source", "add", "claude-code", Path.home() / ".claude", "--exclude", Path.home() / "private")
    before = list_sources(agent)
    hilo("connect", "claude-code")
    hilo("connect", "claude-code", "--project", Path.home())
    assert [it.exclude for it in list_sources(agent)] == [before[0].exclude] * 2
    hilo("disconnect", "claude-code", "--project", Path.home())
    assert "hilo-hook" in (Path.home() / ".claude/settings.json").read_text()
    assert "hilo source remove 1" in hilo("disconnect", "claude-code").out
    assert [it.id for it in list_sources(agent)] == [1]


def test_another_agent_takes_over_and_a_removed_one_leaves_no_claim(home, agent):
    other = make_agent(home, "other", semantic=False)
    hilo("connect", "codex", "-a", "scout")
    assert "scout keeps its notes" in hilo("connect", "codex", "-a", "other").err
    assert (len(list_sources(agent)), len(list_sources(other))) == (0, 1)
    assert "not scout" in hilo("disconnect", "codex", "-a", "scout", code=1).err
    hilo("agent", "remove", "other", "--yes")
    assert hilo("disconnect", "codex", "--json").json["changes"]


def test_doctor_sees_entries_that_are_gone_from_a_moved_folder(agent, monkeypatch, tmp_path):
    def verdict():
        return next(it for it in hilo("doctor", "--json", code=None).json["checks"] if it["name"] == "hosts")

    with monkeypatch.context() as patched:
        patched.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
        hilo("connect", "claude-code")
    assert verdict()["result"] == "ok"
    (tmp_path / ".claude.json").write_text("{}")
    assert verdict()["result"] == "failed"
    assert "hilo connect claude-code -a scout" in verdict()["detail"]


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["emacs"], 2, "cannot connect"),
        (["hermes", "--project", "."], 2, "as a whole"),
        (["codex", "--project", "/nowhere"], 1, "no folder"),
        (["codex", "--since", "soon"], 2, "soon"),
    ],
)
def test_bad_requests_change_nothing(agent, arguments, code, cause):
    assert cause in hilo("connect", *arguments, code=code).err
    assert [it.name for it in Path.home().iterdir()] == [".hilo"]


def test_the_owners_own_server_of_that_name_comes_back(agent):
    config = saved(".codex/config.toml", text := '[mcp_servers.hilo]\ncommand = "mine"\n')
    hilo("connect", "codex")
    hilo("disconnect")
    assert config.read_text() == text


@pytest.mark.parametrize(
    ("settings", "named"),
    [({"permissions": {"deny": ["mcp__hilo"]}}, "permissions.deny"), ({"disableAllHooks": True}, "disableAllHooks")],
)
def test_settings_that_override_ours_are_named(agent, settings, named):
    saved(".claude/settings.json", json.dumps(settings))
    assert named in hilo("connect", "claude-code").err
    assert named in hilo("doctor", code=None).out


def test_doctor_names_the_failure_hook_that_an_earlier_connection_lacks(agent):
    hilo("connect", "claude-code")
    settings = json.loads((file := Path.home() / ".claude" / "settings.json").read_text())
    (group,) = settings["hooks"].pop("PostToolUseFailure")
    assert ("Bash" in group["matcher"], "tool-failure" in group["hooks"][0]["command"]) == (True, True)
    file.write_text(json.dumps(settings))
    ((verdict, text),) = check_hosts(agent)
    assert (verdict, "no PostToolUseFailure hook" in text, "hilo connect claude-code" in text) == (
        "warning",
        True,
        True,
    )
    hilo("connect", "claude-code")
    assert [verdict for verdict, _ in check_hosts(agent)] == ["ok"]
    hilo("disconnect")
    assert not file.exists() or "hilo-hook" not in file.read_text()


@pytest.mark.parametrize(("since", "gaps"), [("14d", 0), ("now", 1)])
def test_connect_resumes_the_source_that_an_uninstall_kept(agent, since, gaps):
    saved(".claude/settings.json", "{}")
    hilo("connect", "claude-code")
    hilo("uninstall")
    (kept,) = list_sources(agent)
    assert (kept.paused, hilo("connect", "claude-code", "--since", since, "--json").json["warnings"]) == (True, [])
    assert [(it.id, it.since, it.paused, len(it.gaps)) for it in list_sources(agent)] == [
        (kept.id, kept.since, False, gaps)
    ]
    hilo("disconnect")
    assert list_sources(agent) == []


def test_connect_leaves_the_owners_own_pause_after_an_uninstall(agent):
    hilo("connect", "claude-code")
    hilo("source", "pause")
    hilo("uninstall")
    assert "hilo source resume" in hilo("connect", "claude-code").err
    assert [it.paused for it in list_sources(agent)] == [True]
