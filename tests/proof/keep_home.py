"""Write a home with this version, for later versions to open: `python -m tests.proof.keep_home`."""

import json
import os
import shutil
import tarfile
from importlib.metadata import version
from pathlib import Path

from hilo.home.layout import Home
from hilo.memory.agent import Agent
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import MODEL_CACHE, MODEL_VARIABLES, write_notes

HOMES = Path(__file__).parents[1] / "fixtures" / "homes"
PURGED = "Zorblax Quixley"
QUESTIONS = [
    ["agent", "show", "scout"],
    ["config", "show"],
    ["log"],
    ["diff", "2"],
    ["why", "own.md:1"],
    ["run", "list"],
    ["handover", "list", "--all"],
    ["forget", "--list"],
    ["identity", "show"],
]


def live_in(home):
    hilo("init")
    hilo("agent", "add", "scout")
    hilo("agent", "set", "scout", "connection=extractive", "timezone=Europe/Madrid", "batch_limit=3")
    scout = Agent.load(home, "scout")
    say(scout, "My accountant is Priya Raman.", "Remember that the office runs on Fernet VPN.")
    say(scout, f"My dentist is {PURGED}.", "We still need to migrate the invoices table tomorrow.")
    hilo("consolidate")
    write_notes(scout.tree, {"own.md": "\ufeff- The van is turquoise.\r\n"})
    say(scout, "We decided to use Postgres.", conversation="c2")
    hilo("consolidate")
    hilo("undo")
    hilo("forget", "the office runs on Fernet VPN")
    hilo("purge", "--yes", stdin=PURGED)
    hilo("identity", "edit", "voice", stdin="Speak plainly.")
    hilo("recall", "Is Priya Raman my accountant?", "--session", "s1")
    hilo("index")
    # With no key, this leaves a frozen run.
    say(scout, "Remember that the kiln key hangs in the shed.", conversation="c3")
    hilo("agent", "set", "scout", "connection=claude-api")
    hilo("consolidate", code=1)
    hilo("backup")


def main():
    user = Path("/tmp/robin")  # it is stored in the home, so it should tell nothing of this machine
    user.mkdir()
    for name in [name for name in os.environ if name.startswith((*MODEL_VARIABLES, "HILO_"))]:
        del os.environ[name]
    os.environ.update(HOME=str(user), HILO_MODEL_CACHE=str(MODEL_CACHE), TZ="UTC")
    try:
        live_in(home := Home.locate())
        cited = hilo("search", "accountant", "--json").json["hits"][0]
        questions = [*QUESTIONS, ["why", f"{cited['path']}:{cited['start_line']}"]]
        answers = json.dumps([[it, hilo(*it, "--json").json] for it in questions], indent=1)
        (home.root.parent / "answers.json").write_text(answers.replace(str(home.root), "HOME"))
        HOMES.mkdir(exist_ok=True)
        with tarfile.open(HOMES / f"{version('hilo')}.tar.gz", "x:gz") as archive:
            archive.add(home.root, "home")
            archive.add(user / "answers.json", "answers.json")
    finally:
        shutil.rmtree(user)


if __name__ == "__main__":
    main()
