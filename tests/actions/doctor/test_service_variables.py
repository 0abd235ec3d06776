"""The service gets the terminal's network settings, and its unit holds no secret."""

import os
import plistlib
from pathlib import Path
from unittest import mock

import pytest

from hilo.actions.doctor.checks import doctor
from hilo.actions.doctor.service_variables import missing_from_service
from hilo.actions.runs.consolidate import start
from hilo.consolidate.connections.claude_code import program
from hilo.home.keys import key_file
from hilo.node import service
from hilo.node.service_files import launchd_agent, systemd_unit
from tests.support.chat_servers import chat_agent
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.openai_server import OpenAIServer
from tests.support.proxies import Proxy

pytestmark = pytest.mark.usefixtures("bare_terminal")


@pytest.fixture
def bare_terminal(isolated):
    kept = {name: value for name, value in os.environ.items() if name.startswith(("HOME", "HILO", "PATH", "TZ", "COL"))}
    with mock.patch.dict(os.environ, kept, clear=True):
        yield


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr("hilo.node.service.sys", type("Mac", (), {"platform": "darwin"}))


def install(**variables):
    """In a terminal that has these variables. Returns the command's JSON and the unit's bytes."""
    with mock.patch.dict(os.environ, variables):
        installed = hilo("daemon", "install", "--no-start", "--json").json
    return installed, Path(installed["file"]).read_bytes()


def enter_service(unit):
    """Give this process the environment in which the daemon does its work."""
    os.environ.update(plistlib.loads(unit)["EnvironmentVariables"])
    with mock.patch("hilo.node.daemon.run"):
        hilo("daemon", "run")


def test_every_network_and_host_setting_reaches_the_service(home, mac, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY CODEX_HOME"
    paths += " HERMES_HOME OPENCLAW_HOME OPENCLAW_STATE_DIR OPENCLAW_CONFIG_PATH REQUESTS_CA_BUNDLE"
    words = "ANTHROPIC_WORKSPACE_ID ANTHROPIC_DEFAULT_SONNET_MODEL CLAUDE_CODE_CERT_STORE HTTP_PROXY all_proxy no_proxy"
    plain = {name: f"value-of-{name}" for name in words.split()}

    installed, unit = install(**plain, **dict.fromkeys(paths.split(), "here"), UNRELATED="x", ANTHROPIC_AUTH_TOKEN="x")

    other_case = {name.swapcase(): value for name, value in plain.items() if name.lower().endswith("_proxy")}
    usual = {name: os.environ[name] for name in ("PATH", "HILO_MODEL_CACHE")}
    absolute = dict.fromkeys(paths.split(), str(tmp_path / "here"))
    assert plistlib.loads(unit)["EnvironmentVariables"] == plain | other_case | absolute | usual
    assert installed["keys_stored"] == []


@pytest.mark.parametrize(("lower", "expected"), [("http://lower:1", "http://lower:1"), ("", None)])
def test_the_lower_case_wins_as_it_does_in_the_terminal(home, mac, lower, expected):
    enter_service(install(HTTPS_PROXY="http://me:hush@upper:1", https_proxy=lower)[1])

    assert (os.environ.get("HTTPS_PROXY"), os.environ.get("https_proxy")) == (expected, expected)


def test_secrets_are_keys_and_reach_the_sdk_and_claude_code(home, mac):
    with OpenAIServer() as server, Proxy(server.url, "me:hush") as proxy:
        agent = chat_agent(home, server, base_url="http://chat.invalid/v1")
        say(agent, "Invoices go out on the third of each month.")
        secrets = {
            "http_proxy": f"me:hush@{proxy.address}",
            "OPENAI_CUSTOM_HEADERS": "X-Team: hush-1\nX-Gate: hush-2",
            "ANTHROPIC_CUSTOM_HEADERS": "X-Team: hush-3",
            "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE": " hush and a space ",
        }
        installed, unit = install(**secrets)
        enter_service(unit)

        assert start(agent).outcome == "saved"
    assert b"hush" not in unit and "hush" not in str(installed)
    assert installed["keys_stored"] == sorted(map(str.upper, secrets))
    assert {key_file(home, name).stat().st_mode & 0o777 for name in installed["keys_stored"]} == {0o600}
    assert (proxy.asked, server.requests[0].headers["x-gate"]) == (["chat.invalid"], "hush-2")
    for_claude = program.environment(agent.settings)
    assert (for_claude["HTTP_PROXY"], for_claude["CLAUDE_CODE_CLIENT_KEY_PASSPHRASE"]) == (
        secrets["http_proxy"],
        " hush and a space ",
    )


def test_installing_again_replaces_or_removes_a_stored_proxy(home, mac):
    install(HTTPS_PROXY="http://me:old@proxy:1", ALL_PROXY="socks5://me:old@proxy:2")
    hilo("key", "set", "OPENAI_CUSTOM_HEADERS", stdin="X-One: 1\r\nX-Two: 2\r\n")

    installed, unit = install(HTTPS_PROXY="http://me:new@proxy:1")
    enter_service(unit)

    assert (os.environ["https_proxy"], os.environ.get("ALL_PROXY")) == ("http://me:new@proxy:1", None)
    assert os.environ["OPENAI_CUSTOM_HEADERS"].splitlines() == ["X-One: 1", "X-Two: 2"]
    assert "Removed the stored ALL_PROXY" in installed["warnings"][0]


def test_a_daemon_without_a_service_takes_no_stored_proxy(home, mac):
    installed, unit = install(HTTPS_PROXY="http://me:hush@proxy:1")
    Path(installed["file"]).unlink()
    enter_service(unit)

    assert "HTTPS_PROXY" not in os.environ


@pytest.mark.parametrize("suffix", [".plist", ".service"])
def test_what_an_older_service_lacks_is_named_until_it_is_installed_again(home, tmp_path, suffix):
    old = {"PATH": "/bin", "HILO_MODEL_CACHE": os.environ["HILO_MODEL_CACHE"], "https_proxy": "http://proxy:1"}
    old["SSL_CERT_FILE"] = '/my "100%" $HOME\\ca.pem'
    file = tmp_path / f"hilo{suffix}"
    file.write_bytes(launchd_agent("hilo", ["hilo"], old) if suffix == ".plist" else systemd_unit(["hilo"], old))
    home.service_file.write_text(str(file))
    os.environ.update(HTTPS_PROXY=old["https_proxy"], SSL_CERT_FILE=old["SSL_CERT_FILE"])
    assert missing_from_service(home) == []

    os.environ.update(all_proxy="socks5://me:hush@proxy:2", SSL_CERT_DIR="/ca", HTTPS_PROXY="http://moved:1")
    assert missing_from_service(home) == ["ALL_PROXY", "HTTPS_PROXY", "SSL_CERT_DIR"]
    install()
    assert missing_from_service(home) == []


def test_doctor_names_a_proxy_that_the_service_lacks_but_not_its_login(home):
    def about_the_service():
        return [(it.result, it.detail) for it in doctor(home).checks if it.name == "service"]

    install()
    assert about_the_service() == []

    os.environ["HTTPS_PROXY"] = "http://me:hush@127.0.0.1:1"
    assert about_the_service() == [
        ("warning", "It lacks this terminal's HTTPS_PROXY. `hilo daemon install` passes that on.")
    ]
    install()
    assert about_the_service() == []


@pytest.mark.parametrize(("code", "failures", "starts"), [(5, 2, True), (5, 1000, False), (1, 1, False)])
def test_bootstrap_is_retried_while_launchd_is_still_unloading(
    home, mac, tmp_path, monkeypatch, code, failures, starts
):
    calls = tmp_path / "calls"
    (tmp_path / "launchctl").write_text(
        f'#!/bin/sh\n[ "$1" = bootstrap ] || exit 0\necho >> {calls}\n[ $(wc -l < {calls}) -gt {failures} ] && exit 0\n'
        f"echo 'Bootstrap failed: {code}: Input/output error' >&2; exit {code}\n"
    )
    (tmp_path / "launchctl").chmod(0o700)
    os.environ["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
    monkeypatch.setattr(service.control, "await_running", lambda _: mock.Mock(running=True))
    if failures > 10:
        monkeypatch.setattr(service, "BOOTSTRAP_SECONDS", 0.1)

    installed = hilo("daemon", "install", "--json").json

    assert ("Bootstrap failed" not in str(installed["warnings"])) is starts
    assert failures > 10 or len(calls.read_text()) == failures + starts
    assert plistlib.loads(Path(installed["file"]).read_bytes())["ProcessType"] == "Interactive"
