"""What real coding sessions would be pushed: whether any of it is another project's, and what follows a failure.

SESSIONS names the same folder as for the `sessions` benchmark. SHOW=1 prints each hint, to be read.
"""

import json
import os
import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from unittest import mock

from hilo import clock
from hilo.capture import projects
from hilo.capture.audience import seen_from
from hilo.capture.steps.making import of_command
from hilo.home import database
from hilo.index.indexer import refresh
from hilo.recall.earlier_fixes import hint_for
from hilo.recall.faults import Fault
from tests.bench import engines
from tests.bench.growth_forgettings import new_agent
from tests.support.cli import hilo
from tests.support.hooks import hook

RUN_OF_WORDS = 6


def runs_of_words(text):
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[at : at + RUN_OF_WORDS]) for at in range(len(words) - RUN_OF_WORDS + 1)}


def pushed_at(agent, db, questions, said_in, from_folder=None):
    """How many questions are pushed words of their own project, and words that only other projects have."""
    own = foreign = 0
    for number, it in enumerate(questions):
        place = {"cwd": from_folder or it["cwd"], "session_id": f"{clock.stamp()}-{number}"}
        text = hook(agent, "session-start", **place) + hook(agent, "prompt", prompt=it["question"], **place)
        here = projects.of_folder(db, it["cwd"]).id
        origins = [said_in[run] for run in runs_of_words(text) if run in said_in]
        own += any(here in origin for origin in origins)
        foreign += any(here not in origin for origin in origins)
    return f"{own} | {foreign}"


def relevance(agent, db, questions):
    said_in = defaultdict(set)
    for project, text in db.execute("SELECT project, text FROM messages").fetchall():
        for run in runs_of_words(text):
            said_in[run].add(project)
    print(f"| Of {len(questions)} questions, pushed | Their own project's words | Another's |\n|---|---|---|")
    print(f"| Before consolidation | {pushed_at(agent, db, questions, said_in)} |", flush=True)
    hilo("consolidate", "--yes")
    print(f"| After `extractive` | {pushed_at(agent, db, questions, said_in)} |", flush=True)
    # Rules keep few notes, so recall also gets a note for each question that it could wrongly offer to the others.
    for it in (it for it in questions if it["evidence"]):
        hilo("remember", it["answer"], "--project", it["cwd"], "--force")
        for run in runs_of_words(it["answer"]):
            said_in[run].add(projects.of_folder(db, it["cwd"]).id)
    hilo("agent", "set", agent.name, "semantic=true")
    refresh(agent.tree, engines.EMBEDDER)
    print(f"| With each answer as a note | {pushed_at(agent, db, questions, said_in)} |", flush=True)
    print(f"| The same, asked outside any project | {pushed_at(agent, db, questions, said_in, str(Path.home()))} |")


def failures_in(transcripts):
    """Each shell command that the host reported as failed, as its hook would get it: the record, command and error."""
    for file in sorted(transcripts.glob("*/*.jsonl")):
        commands = {}
        for record in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            content = record.get("message", {}).get("content")
            for block in content if isinstance(content, list) else ():
                if block.get("name") == "Bash":
                    commands[block["id"]] = block["input"]["command"]
                elif block.get("tool_use_id") in commands and str(block["content"]).startswith("Exit code"):
                    yield record, commands[block["tool_use_id"]], block["content"].partition("\n")[2]


def hints(agent, db, transcripts):
    failures, faults, first, again = list(failures_in(transcripts)), 0, [], []
    for record, command, error in failures:
        if not (step := of_command(command, "failed", error)):
            continue
        faults += Fault.of(step) is not None
        view = seen_from(agent, None, None, folder=record["cwd"], session="later")
        again.append(hint_for(db, view, step))
        view = seen_from(agent, None, None, folder=record["cwd"], session=record["sessionId"])
        moment = datetime.fromisoformat(record["timestamp"])
        db.execute("BEGIN")
        db.execute("DELETE FROM messages WHERE at >= ?", (clock.stamp(moment),))
        with mock.patch.object(clock, "now", return_value=moment):
            first.append(hint_for(db, view, step))
        db.execute("ROLLBACK")
    print(f"{len(failures)} commands failed, {faults} of them with a cause that is no ordinary test failure.")
    for name, found in (("in their order, knowing only the past", first), ("met again in a later session", again)):
        print(f"Hints for them {name}: {sum(map(bool, found))}.")
        print(*(it.text for it in found if it and os.environ.get("SHOW")), sep="\n")


def main():
    if not (given := os.environ.get("SESSIONS")):
        print("Skipped: SESSIONS names no folder of sessions.")
        return
    lines = Path(given, "questions.jsonl").read_text(encoding="utf-8").splitlines()
    with new_agent() as agent, database.connect(agent.home) as db:
        hilo("source", "add", "claude-code", Path(given, "projects"), "--since", "all")
        hilo("capture")
        hints(agent, db, Path(given, "projects"))
        relevance(agent, db, list(map(json.loads, lines)))
