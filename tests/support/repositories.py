"""Real git repositories, and sessions held in them."""

import json
import subprocess
import uuid
from pathlib import Path

from hilo import clock


def git(folder, *arguments):
    who = ["-c", "user.name=Robin", "-c", "user.email=robin@example.com"]
    subprocess.run(["git", "-C", folder, *who, *map(str, arguments)], check=True, capture_output=True)


def repository(path, remote=None, *, empty=False):
    """A repository under the home folder, with a first commit that no other has."""
    (folder := Path.home() / path).mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    if not empty:
        git(folder, "commit", "--allow-empty", "-m", uuid.uuid4())
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def clone(source, path, remote=None):
    """A clone whose origin is `remote`, or which has none."""
    git(source, "clone", source, folder := Path.home() / path)
    git(folder, "remote", *(("set-url", "origin", remote) if remote else ("remove", "origin")))
    return folder


def say_in(folder, text, *, at=None, now_in=None):
    """Write a Claude Code session that started in a folder, and return the folder of all such transcripts."""
    (transcripts := Path.home() / "transcripts" / "sessions").mkdir(parents=True, exist_ok=True)
    session = str(uuid.uuid4())
    record = {"type": "user", "sessionId": session, "timestamp": at or clock.stamp(), "cwd": str(now_in or folder)}
    said = record | {"uuid": str(uuid.uuid4()), "message": {"role": "user", "content": text}}
    first = said | {"uuid": str(uuid.uuid4()), "cwd": str(folder), "message": {"role": "user", "content": "Hello."}}
    lines = [first, said | {"parentUuid": first["uuid"]}] if now_in else [said]
    (transcripts / f"{session}.jsonl").write_text("".join(json.dumps(it) + "\n" for it in lines))
    return transcripts.parent
