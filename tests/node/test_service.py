import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hilo.node import logs
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent

AWKWARD = 'my "100%" $HOME\\home'


@pytest.fixture(autouse=True)
def manager(tmp_path, monkeypatch):
    """Stands in for systemctl and launchctl: it notes each call, and starts the daemon with only the unit's PATH."""
    calls = tmp_path / "calls"
    for name in ("systemctl", "launchctl"):
        (tmp_path / name).write_text(
            f'#!/bin/sh\necho "$*" >> {calls}\ncase "$*" in *restart*|bootstrap*)\n'
            f'  env -i HOME="$HOME" HILO_HOME="$HILO_HOME" {sys.executable} -m hilo daemon run >/dev/null 2>&1 & ;;\n'
            "esac\n"
        )
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    yield calls
    hilo("daemon", "stop", code=None)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit_whatever_the_homes_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HILO_HOME", str(tmp_path / AWKWARD))
    hilo("init")
    unit = Path(hilo("daemon", "install", "--no-start", "--json").json["file"])
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path), "SYSTEMD_LOG_LEVEL": "warning"}
    verified = subprocess.run(["systemd-analyze", "--user", "verify", unit], capture_output=True, env=environment)
    assert (verified.returncode, verified.stderr) == (0, b"")
    assert r'/my \"100%%\" $$HOME\\home"' in unit.read_text()


def test_the_launchd_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("HILO_HOME", str(tmp_path / AWKWARD))
    monkeypatch.setattr("hilo.node.service.sys", type("Mac", (), {"platform": "darwin"}))
    hilo("init")
    installed = hilo("daemon", "install", "--json").json
    file = Path(installed["file"])
    plist = plistlib.loads(file.read_bytes())
    assert installed["running"] and file.parent == Path.home() / "Library/LaunchAgents"
    assert (plist["Label"], plist["RunAtLoad"]) == (file.stem, True)
    assert plist["ProgramArguments"][-4:] == ["daemon", "run", "--home", str(tmp_path / AWKWARD)]
    hilo("daemon", "uninstall")
    assert not file.exists()


def test_the_key_reaches_the_service_through_the_keys_folder_alone(home, manager, monkeypatch):
    make_agent(home, semantic=False)
    monkeypatch.setenv("ANTHROPIC_API_KEY", key := fake_api_key())
    monkeypatch.setenv("HTTPS_PROXY", "http://me:proxy-password@127.0.0.1:9")
    installed = hilo("daemon", "install", "--json").json
    assert (installed["running"], installed["keys_stored"]) == (True, ["ANTHROPIC_API_KEY", "HTTPS_PROXY"])
    assert manager.read_text() == "--user daemon-reload\n--user enable hilo.service\n--user restart hilo.service\n"
    files = [file for file in Path.home().rglob("*") if file.is_file()]
    assert [file for file in files if key.encode() in file.read_bytes()] == [home.root / "keys/ANTHROPIC_API_KEY"]
    assert (home.root / "keys/ANTHROPIC_API_KEY").stat().st_mode & 0o777 == 0o600
    assert "proxy-password" not in Path(installed["file"]).read_text()

    hilo("daemon", "stop")
    assert "installed but not running" in hilo("status", code=1).out
    hilo("daemon", "uninstall")
    assert not Path(installed["file"]).exists()
    hilo("status")


def test_a_missing_key_and_a_failing_manager_are_said(agent, tmp_path):
    (tmp_path / "systemctl").write_text("#!/bin/sh\necho 'Failed to connect to bus' >&2; exit 1\n")
    ran = hilo("daemon", "install")
    assert all(text in ran.err for text in ("hilo key set ANTHROPIC_API_KEY", "connect to bus", "hilo daemon start"))
    assert "not running" in ran.out


def test_the_log_rotates_and_holds_no_credential(home):
    key = fake_api_key()
    script = (
        "import logging, sys; from hilo.home.layout import Home; from hilo.node import logs;"
        "logs.start_logging(Home.open()); line = sys.stdin.read();"
        "[logging.getLogger('hilo.node').info(line) for _ in range(70)]"
    )
    subprocess.run([sys.executable, "-c", script], input=f"{key} " + "words " * 16_000, text=True, check=True)
    files = list(home.log_file.parent.iterdir())
    assert len(files) == logs.OLD_LOGS + 1
    assert all(file.stat().st_size <= logs.LOG_BYTES and key not in file.read_text() for file in files)
