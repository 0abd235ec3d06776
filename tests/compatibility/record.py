"""Record what a release offers and what it stores, for later versions to be tested against.

Copy this folder into a checkout of the release, run `python -m tests.compatibility.record` there, and copy back the two
files that it names. A recorded file is never rewritten.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.compatibility.python_names import python_names
from tests.compatibility.tour import Tour
from tests.support.cli import hilo
from tests.support.homes import MODEL_VARIABLES

FIXTURES = Path(__file__).parents[1] / "fixtures"
HOMES, INTERFACES = FIXTURES / "homes", FIXTURES / "interfaces"
# These are stored in the home and the host's settings, so they should tell nothing of the recording machine.
USER, PROGRAMS = Path("/tmp/robin"), "/opt/hilo/bin"
QUESTIONS = [
    ["agent", "show", "scout"],
    ["config", "show"],
    ["log", "--limit", "100"],
    ["log", "--tree", "workspace", "--workspace", "shop"],
    ["log", "--tree", "user", "--user", "robin"],
    ["why", "own.md:1"],
    ["run", "list"],
    ["handover", "list", "--all"],
    ["forget", "--list"],
    ["identity", "show"],
    ["workspace", "list"],
    ["user", "list"],
    ["domain", "list"],
    ["recent"],
]


def flags_by_command():
    """A flag that takes a value is written `--limit=1`."""
    from tests.docs.reference import commands

    return {
        words: [
            name if it.is_flag else f"{name}=1" if name.startswith("--") else f"{name}1"
            for it in command.params
            if it.param_type_name == "option"
            for name in (*it.opts, *it.secondary_opts)
        ]
        for words, command in commands()
    }


def answers():
    cited = hilo("search", "accountant", "--json").json["hits"][0]
    revisions = hilo("log", "--limit", "100", "--json").json["revisions"]
    questions = [*QUESTIONS, ["why", f"{cited['path']}:{cited['start_line']}"]]
    questions += [["diff", str(it["revision"])] for it in revisions]
    return [[it, hilo(*it, "--json").json] for it in questions]


def record(release):
    (tour := Tour()).take()
    (USER / "answers.json").write_text(json.dumps(answers(), indent=1).replace(str(tour.home), "HOME"))
    (USER / "token").write_text(tour.token)
    settings = (USER / ".claude" / "settings.json").read_text().replace(str(Path(sys.executable).parent), PROGRAMS)
    (USER / "claude-settings.json").write_text(settings)
    with tarfile.open(HOMES / f"{release}.tar.gz", "x:gz") as archive:
        archive.add(tour.home, "home")
        for name in ("answers.json", "token", "claude-settings.json"):
            archive.add(USER / name, name)
    tour.take_apart()
    interface = {"flags": flags_by_command(), "json": tour.shapes, "python": python_names()}
    with (INTERFACES / f"{release}.json").open("x") as file:
        file.write(json.dumps(interface, indent=1) + "\n")


def main():
    release = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], text=True).strip()
    INTERFACES.mkdir(exist_ok=True)
    USER.mkdir()
    for name in [name for name in os.environ if name.startswith((*MODEL_VARIABLES, "HILO_", "XDG_"))]:
        del os.environ[name]
    closed = "http://127.0.0.1:9"
    os.environ.update(HOME=str(USER), HILO_HOME=str(USER / ".hilo"), PATH="/usr/bin:/bin", TZ="UTC")
    os.environ.update(ANTHROPIC_BASE_URL=closed, OPENAI_BASE_URL=closed)
    os.chdir(USER)
    try:
        record(release)
    finally:
        shutil.rmtree(USER)
    print(INTERFACES / f"{release}.json", HOMES / f"{release}.tar.gz", sep="\n")


if __name__ == "__main__":
    main()
