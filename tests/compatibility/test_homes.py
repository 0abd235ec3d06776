"""What users stored with a release opens whole: its home, its backup, its tokens and the hooks that it installed."""

import json
import os
import shlex
import tarfile
from pathlib import Path

import pytest

from tests.compatibility.record import HOMES, INTERFACES, PROGRAMS, USER
from tests.compatibility.tour import PURGED_KEY, PURGED_NAME, say, serving
from tests.support.cli import hilo
from tests.support.hooks import hook_process
from tests.support.nights import files_holding

RELEASES = sorted(file.stem for file in INTERFACES.glob("*.json"))


def narrowed(now, then):
    """Today's answer, without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: narrowed(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(narrowed, now, then))
    return now


def written(root):
    return {file.relative_to(root): file.read_bytes() for file in root.rglob("*.md")}


def unpack(name, folder):
    with tarfile.open(HOMES / f"{name}.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "home", Path(os.environ["HILO_HOME"])


@pytest.mark.parametrize("from_backup", [False, True])
@pytest.mark.parametrize("name", sorted(file.name.removesuffix(".tar.gz") for file in HOMES.glob("*.tar.gz")))
def test_it_opens_whole_and_goes_on_working(tmp_path, name, from_backup):
    stored, home = unpack(name, tmp_path)
    files = {path: text for path, text in written(stored).items() if path.parts[0] != "backups"}
    if from_backup:
        hilo("restore", *(stored / "backups").glob("hilo-*.tar.gz"))
    else:
        stored.rename(home)

    for question, then in json.loads((tmp_path / "answers.json").read_text()):
        assert narrowed(json.loads(hilo(*question, "--json").out.replace(str(home), "HOME")), then) == then
    hilo("agent", "set", "scout", "connection=extractive", "semantic=true")
    hilo("index")
    assert "Priya" in hilo("search", "who does my tax return?", "--json").json["hits"][0]["text"]
    assert {path: text for path, text in written(home).items() if path.parts[0] != "backups"} == files

    for source in hilo("source", "list", "--json").json["sources"]:
        hilo("source", "remove", source["id"])
    (Path.home() / "transcripts").mkdir()
    say(f"Remember that my dentist is {PURGED_NAME}.", "Remember that the plumber is Marek.")
    hilo("source", "add", "jsonl", Path.home() / "transcripts", "--since", "all")
    assert hilo("consolidate", "--json").json["pending_messages"] == 2  # the frozen run comes first
    hilo("consolidate")
    hilo("unforget", hilo("forget", "--list", "--json").json["forgotten"][-1]["id"])
    assert all(word in str(written(home)) for word in ("kiln", "plumber", "Fernet", "turquoise"))
    assert files_holding(home, *PURGED_NAME.split()) == []


@pytest.mark.parametrize("release", RELEASES)
def test_a_purged_key_stays_out_also_inside_a_longer_token(tmp_path, release):
    stored, home = unpack(release, tmp_path)
    stored.rename(home)
    (Path.home() / "transcripts").mkdir()
    say(f"The locker is {PURGED_KEY}, or lock{PURGED_KEY}x, says Marek.")
    hilo("source", "add", "jsonl", Path.home() / "transcripts", "--since", "all")
    hilo("capture", code=None)
    assert files_holding(home, "says Marek") == ["org.sqlite3"]
    assert files_holding(home, PURGED_KEY) == []


@pytest.mark.parametrize("release", RELEASES)
def test_its_installed_hooks_and_its_tokens_still_work(tmp_path, release):
    stored, home = unpack(release, tmp_path)
    stored.rename(home)
    said = {}
    for event, (group,) in json.loads((tmp_path / "claude-settings.json").read_text())["hooks"].items():
        for hook in group["hooks"]:
            program, *arguments = shlex.split(hook["command"].replace(str(USER / ".hilo"), str(home)))
            assert program == f"{PROGRAMS}/hilo-hook"
            answer = hook_process(*arguments, session_id="new", cwd="/srv", prompt="Is Priya Raman my accountant?")
            said[event] = said.get(event, "") + answer
    assert "Always answer in metric units." in said["SessionStart"]
    assert "Priya Raman" in said["UserPromptSubmit"]

    with serving((tmp_path / "token").read_text()) as http:
        assert (
            "Priya" in http.post("/api/v1/agents/scout/search", json={"query": "accountant"}).json()["hits"][0]["text"]
        )
