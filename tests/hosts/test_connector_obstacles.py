"""Each setting that would hide Hilo is named by `connect` and by `doctor`, with what to do about it."""

import json
import re
from pathlib import Path

import pytest
import yaml

from hilo.actions.connect.check import check_hosts
from hilo.actions.connect.steps import connect, plan_connect
from hilo.hosts.claude_code import obstacles as claude_code
from tests.support.cli import hilo
from tests.support.host_settings import saved

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

CLAUDE, MANAGED = ".claude/settings.json", f"{claude_code._MANAGED}/managed-settings.json"
CODEX, REQUIRED = ".codex/config.toml", "etc/codex/requirements.toml"
HERMES, OPENCLAW = ".hermes/config.yaml", ".openclaw/openclaw.json"
SANDBOX = "agents: {defaults: {sandbox: {mode: 'all'}}}"

# A host, its files, and words of the one message, or None where nothing is hidden.
CASES = [
    ("claude-code", {CLAUDE: {"allowedMcpServers": []}}, 'Add {"serverName": "hilo"}'),
    ("claude-code", {CLAUDE: {"allowedMcpServers": [{"serverName": "hilo"}]}}, None),
    ("claude-code", {CLAUDE: {"allowedMcpServers": [{"serverName": "hilo"}, {"serverCommand": ["a"]}]}}, '"mcp", "--c'),
    ("claude-code", {CLAUDE: {"deniedMcpServers": [{"serverName": "hilo"}]}}, "deniedMcpServers"),
    ("claude-code", {CLAUDE: {"permissions": {"deny": ["mcp__*"]}}}, "mcp__* in permissions.deny"),
    ("claude-code", {CLAUDE: {"permissions": {"ask": ["mcp__hilo__*"]}}}, "permissions.ask"),
    ("claude-code", {CLAUDE: {"permissions": {"deny": ["mcp__hilod", "Bash(*)"]}}}, None),
    ("claude-code", {CLAUDE: {"skillOverrides": {"learn": "off"}}}, "no /learn"),
    ("claude-code", {".claude.json": {"projects": {"/a": {"disabledMcpServers": ["hilo"]}}}}, "under /mcp"),
    ("claude-code", {MANAGED: {"allowManagedHooksOnly": True}}, "allowManagedHooksOnly"),
    ("claude-code", {MANAGED: {"allowManagedPermissionRulesOnly": True}}, 'add "mcp__hilo"'),
    ("claude-code", {MANAGED: {"strictPluginOnlyCustomization": ["hooks"]}}, "covers hooks"),
    ("claude-code", {MANAGED.replace(".json", ".d/a.json"): {"disableAllHooks": True}}, "disableAllHooks"),
    ("claude-code", {MANAGED.replace("settings", "mcp"): {"mcpServers": {}}}, "add mcpServers.hilo"),
    ("claude-code", {MANAGED: "{ not json"}, None),
    (
        "claude-code",
        {
            CLAUDE: {"allowedMcpServers": [{"serverName": "hilo"}]},
            MANAGED: {"allowedMcpServers": [], "allowManagedMcpServersOnly": True},
        },
        "managed-settings.json, allowedMcpServers",
    ),
    ("codex", {CODEX: "[features]\nhooks = false"}, "features.hooks is false"),
    ("codex", {CODEX: "features.codex_hooks = false"}, "features.codex_hooks is false"),
    ("codex", {CODEX: "mcp_servers.hilo.enabled = false"}, "hilo.enabled is false"),
    ("codex", {CODEX: "mcp_servers.hilo.enabled_tools = []"}, "enabled_tools"),
    ("codex", {CODEX: "mcp_servers.hilo.disabled_tools = ['a']"}, "disabled_tools"),
    ("codex", {CODEX: "mcp_servers.other.enabled = false"}, None),
    ("codex", {CODEX: "[[skills.config]]\nname = 'learn'\nenabled = false"}, "no $learn"),
    ("codex", {REQUIRED: "allow_managed_hooks_only = true"}, "allow_managed_hooks_only"),
    ("codex", {REQUIRED: "mcp_servers.a.identity.command = 'a'"}, "[mcp_servers.hilo] with identity"),
    ("hermes", {HERMES: "mcp_servers: {a: {}}\nplatform_toolsets: {cli: [web, a]}"}, "Add hilo to it"),
    ("hermes", {HERMES: "mcp_servers: {a: {}}\nplatform_toolsets: {cli: [a, hilo], slack: [web]}"}, None),
    ("hermes", {HERMES: "platform_toolsets: {telegram: [no_mcp]}"}, "telegram has no_mcp"),
    ("hermes", {HERMES: "agent: {disabled_toolsets: [mcp-hilo]}"}, "disabled_toolsets"),
    ("hermes", {HERMES: "mcp_servers: {hilo: {enabled: 'no'}}"}, "enabled is off"),
    ("hermes", {HERMES: "mcp_servers: {hilo: {tools: {include: a}}}"}, "has include"),
    ("hermes", {HERMES: "skills: {disabled: [remember]}"}, "no /remember"),
    ("hermes", {"etc/hermes/config.yaml": "hooks: {pre_llm_call: []}"}, "replaces your own"),
    ("openclaw", {OPENCLAW: "{plugins: {enabled: false}}"}, "plugins.enabled is false"),
    ("openclaw", {OPENCLAW: "{plugins: {deny: ['hilo']}}"}, "plugins.deny"),
    ("openclaw", {OPENCLAW: "{plugins: {entries: {hilo: {hooks: {allowPromptInjection: false}}}}}"}, "Injection"),
    ("openclaw", {OPENCLAW: "{plugins: {allow: {$include: 'p'}}}", ".openclaw/p": "['a']"}, 'Add "hilo"'),
    ("openclaw", {OPENCLAW: "{plugins: {$include: '../p'}}", "p": "{allow: ['a']}"}, 'Add "hilo"'),
    ("openclaw", {OPENCLAW: "{mcp: {servers: {hilo: {enabled: false}}}}"}, "hilo.enabled is false"),
    ("openclaw", {OPENCLAW: "{mcp: {servers: {hilo: {toolFilter: {exclude: ['*']}}}}}"}, "toolFilter"),
    ("openclaw", {OPENCLAW: "{tools: {$include: 't'}}", ".openclaw/t": "{allow: ['read']}"}, 'Add "hilo__*" to it'),
    ("openclaw", {OPENCLAW: "{tools: {allow: ['read', 'HILO__*'], deny: ['exec'], profile: 'coding'}}"}, None),
    ("openclaw", {OPENCLAW: "{tools: {allow: ['group:plugins']}}"}, None),
    ("openclaw", {OPENCLAW: "{tools: {deny: ['bundle-mcp']}}"}, "bundle-mcp in tools.deny"),
    ("openclaw", {OPENCLAW: "{tools: {profile: 'minimal'}}"}, "to tools.alsoAllow"),
    ("openclaw", {OPENCLAW: "{tools: {profile: 'minimal', alsoAllow: ['hilo__*']}}"}, None),
    ("openclaw", {OPENCLAW: "{tools: {byProvider: {openai: {allow: ['read']}}}}"}, "byProvider.openai.allow"),
    ("openclaw", {OPENCLAW: "{agents: {entries: {a: {tools: {allow: ['read']}}}}}"}, "entries.a.tools.allow"),
    ("openclaw", {OPENCLAW: "{agents: {list: [{id: 'a', sandbox: {mode: 'non-main'}}]}}"}, "sandboxed"),
    ("openclaw", {OPENCLAW: "{agents: {defaults: {skills: ['a']}}}"}, 'Add "remember"'),
    ("openclaw", {OPENCLAW: f"{{{SANDBOX}}}"}, "to tools.sandbox.tools.alsoAllow"),
    ("openclaw", {OPENCLAW: f"{{{SANDBOX}, tools: {{sandbox: {{tools: {{allow: ['a']}}}}}}}}"}, "sandbox.tools.allow"),
    ("openclaw", {OPENCLAW: f"{{{SANDBOX}, tools: {{sandbox: {{tools: {{alsoAllow: ['bundle-mcp']}}}}}}}}"}, None),
]


def warnings(agent):
    return [detail for result, detail in check_hosts(agent) if result != "ok"]


@pytest.mark.parametrize(("host", "files", "words"), CASES, ids=lambda it: it if isinstance(it, str) else "")
def test_connect_and_doctor_say_the_same(agent, host, files, words):
    (Path.home() / f".{host.removesuffix('-code')}").mkdir()
    for name, content in files.items():
        saved(name, content if isinstance(content, str) else json.dumps(content))
    said = plan_connect(agent, host, None).warnings
    assert [words in it for it in said] == [True] * bool(words)
    connect(agent, host, None)
    assert warnings(agent) == said


def test_a_projects_own_settings_count_for_that_project(agent):
    project = saved("shop/.claude/settings.local.json", '{"disableAllHooks": true}').parents[1]
    saved("shop/.codex/config.toml", "features.hooks = false")
    assert "disableAllHooks" in hilo("connect", "claude-code", "--project", project).err
    assert "features.hooks" in hilo("connect", "codex", "--project", project).err
    assert len(warnings(agent)) == 2


def test_the_current_folders_settings_count_for_a_connection_of_every_folder(agent, monkeypatch):
    monkeypatch.chdir(saved("shop/.claude/settings.json", '{"permissions": {"deny": ["mcp__*"]}}').parents[1])
    assert "shop/.claude/settings.json" in hilo("connect", "claude-code").err
    assert len(warnings(agent)) == 1
    monkeypatch.chdir(Path.home())
    assert warnings(agent) == []


def reminds(agent):
    ((result, detail),) = check_hosts(agent)
    assert result == "ok"
    return "not approved" in detail


def test_doctor_reminds_until_codex_trusts_the_hooks(agent):
    hilo("connect", "codex")
    hooks = Path.home() / ".codex/hooks.json"
    for event in json.loads(hooks.read_text())["hooks"]:
        assert reminds(agent)
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        with hooks.with_name("config.toml").open("a") as config:
            config.writelines(f'[hooks.state."{hooks}:{name}:0:{it}"]\ntrusted_hash = "sha256:1"\n' for it in range(9))
    assert not reminds(agent)


def test_doctor_reminds_until_hermes_allows_the_hooks(agent):
    hilo("connect", "hermes")
    text = (Path.home() / HERMES).read_text()
    approvals = [{"event": event, "command": it[0]["command"]} for event, it in yaml.safe_load(text)["hooks"].items()]
    for allowed, setting, expected in ((2, "", False), (1, "", True), (0, "hooks_auto_accept: true", False)):
        saved(".hermes/shell-hooks-allowlist.json", json.dumps({"approvals": approvals[:allowed]}))
        saved(HERMES, text + setting)
        assert reminds(agent) == expected


def test_a_codex_hook_that_was_switched_off_is_named_if_it_is_hilos(agent):
    hooks = saved(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}}))
    hilo("connect", "codex")
    text = (config := hooks.with_name("config.toml")).read_text()
    for group, expected in ((0, 0), (1, 1)):
        config.write_text(f'{text}[hooks.state."{hooks}:session_start:{group}:0"]\nenabled = false\n')
        assert len(warnings(agent)) == expected


@pytest.mark.parametrize(
    ("host", "name", "text", "cause"),
    [
        ("cursor", ".cursor/hooks.json", '{"hooks": {"stop": [{"command": "open https://a"}]}}', "// inside a string"),
        ("cursor", ".cursor/hooks.json", '{\n  "version": 1,\n}', "a comma after the last item"),
        ("copilot", ".copilot/settings.json", '// Mine.\n{"disableAllHooks": true}', "disableAllHooks is on"),
        ("copilot", ".copilot/settings.json", '{"disabledMcpServers": ["hilo"]}', "disabledMcpServers names hilo"),
        ("copilot", ".copilot/config.json", '{"disabledSkills": ["learn"]}', "disabledSkills names learn"),
        ("opencode", "opencode.json", '{"mcp": {"hilo": {"enabled": false}}}', "mcp.hilo.enabled is false"),
        ("opencode", ".config/opencode/opencode.json", '{"tools": {"hilo*": false}}', "hilo* in tools"),
        ("opencode", "opencode.jsonc", '{"permission": {"hilo_*": "allow", "*": "deny"}}', "* in permission"),
    ],
)
def test_what_hides_hilo_in_copilot_cursor_and_opencode(agent, host, name, text, cause):
    file = saved(name, text)
    hilo("connect", host)
    ((state, finding),) = check_hosts(agent)
    assert (state, str(file) in finding, cause in finding) == ("warning", True, True)
