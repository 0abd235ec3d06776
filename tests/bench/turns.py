"""What a maintenance turn reads and writes for real sessions, against an earlier release, with a scripted model.

SESSIONS names a folder with Claude Code's transcripts in `projects/`, and BASELINE the earlier release's `hilo`.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from hilo.capture.steps.step import Step
from hilo.cli.output import print_table
from hilo.consolidate.turn import prompt
from hilo.consolidate.verify.details import comparable, details_of, unfounded
from hilo.home import database
from hilo.home.layout import Home
from tests.support.anthropic_server import AnthropicServer, Reply, batch_of, receipt

BULLETS_IN_A_BATCH, QUOTE_WORDS, CLAIM_WORDS = 8, 5, 10
HANDOVER = (
    "## Open\n- Review the pull request, then release.\n## Done\n- Found the cause of the failure, and mended it."
)


def main():
    sessions, baseline = Path(os.environ.get("SESSIONS", ""), "projects").absolute(), os.environ.get("BASELINE")
    if not (sessions.is_dir() and baseline):
        sys.exit("This benchmark needs SESSIONS=path/to/folder and BASELINE=path/to/an/earlier/hilo.")
    with tempfile.TemporaryDirectory(prefix="hilo-bench-") as folder:
        before = requests_of(baseline, sessions, Path(folder, "before"))
        after = requests_of(Path(sys.executable).with_name("hilo"), sessions, Path(folder, "after"))
        with database.connect(Home.locate(Path(folder, "after", "home"))) as db:
            steps = [Step.parse(text) for (text,) in db.execute("SELECT text FROM messages WHERE role = 'tool'")]
    notes = [bullets_of(batch_of(request)) for request in before]
    sizes = {
        "First messages": [sum(len(it.body["messages"][0]["content"]) for it in each) for each in (before, after)],
        "With instructions and tools": [sum(map(_whole_size, each)) for each in (before, after)],
        "Output for the same notes": [
            sum(len(json.dumps(write(batch_of(it), bullets))) for it, bullets in zip(before, notes, strict=True))
            for write in (with_claims, with_citations)
        ],
    }
    rows = [(name, old, new, f"{1 - new / old:.1%}") for name, (old, new) in sizes.items()]
    print_table(("Characters", "Baseline", "Now", "Smaller by"), rows)
    batches = [batch_of(request) for request in after]
    shown = "\n".join(it.text for batch in batches for it in batch.iter("message"))
    errors = {step.errors[0][:100] for step in steps if step and step.failed and step.errors}
    commands = {step.command[:100] for step in steps if step and step.command}
    print(f"\n{len(before)} batches before, {len(after)} now; {len(prompt.system_prompt()):,} characters of prompt")
    print(f"Distinct commands shown: {sum(it in shown for it in commands)} of {len(commands)}")
    print(f"Distinct first errors shown: {sum(it in shown for it in errors)} of {len(errors)}")
    print_alarms(batches)


def requests_of(program, sessions, folder):
    """The requests of a whole consolidation whose model saves nothing."""
    with AnthropicServer(default=lambda request: Reply([receipt(batch_of(request))], usage=_usage(request))) as server:
        variables = {"HOME": str(folder), "HILO_HOME": str(folder / "home"), "ANTHROPIC_API_KEY": "dummy-key"}
        settings = ["connection=claude-api", f"base_url={server.url}", "semantic=false", "batch_limit=1000"]
        folder.mkdir()
        for command in (
            ["init"],
            ["agent", "add", "dev"],
            ["agent", "set", "dev", *settings],
            ["source", "add", "claude-code", sessions, "--since", "all"],
            ["consolidate", "--yes"],
        ):
            subprocess.run([program, *command], env=variables | {"PATH": os.defpath}, check=True, capture_output=True)
    return server.requests


def bullets_of(batch):
    """Stand-ins for a model's bullets: sentences of a bullet's length, spread over the batch, with their messages."""
    found = [(number, it.get("id"), text) for number, it, text in _sentences(batch) if 120 <= len(text) <= 280]
    return found[:: max(len(found) // BULLETS_IN_A_BATCH, 1)][:BULLETS_IN_A_BATCH]


def with_claims(batch, bullets):
    path = "projects/shop/notes.md"
    claims = [
        {"path": path, "text": _words(text, CLAIM_WORDS), "message_id": real_id, "quote": _words(text, QUOTE_WORDS)}
        for _, real_id, text in bullets
    ]
    lines = "".join(f"- 2026-03-09: {text}\n" for _, _, text in bullets)
    return [("edit_note", {"path": path, "old": "", "new": lines}), _receipt(batch, notes=[path], claims=claims)]


def with_citations(batch, bullets):
    lines = "".join(f"- 2026-03-09: {text} [cite {n}: {_words(text, QUOTE_WORDS)}]\n" for n, _, text in bullets)
    return [("edit_note", {"path": "projects/shop/notes.md", "old": "", "new": lines}), _receipt(batch)]


def print_alarms(batches):
    """Each sentence with a detail is checked as a bullet: respelled as a writer might, and with one number changed."""
    true, false = [], []
    for batch in batches:
        known = comparable(it.text for it in batch.iter("message"))
        for _, _, text in _sentences(batch):
            if any(details_of(text)):
                true.append(unfounded(f"- 2026-03-09: {_respelled(text)}", lambda known=known: known))
            if (changed := re.sub(r"\b\d{3,}\b", lambda it: str(int(it[0]) + 100), text, count=1)) != text:
                false.append(unfounded(f"- 2026-03-09: {changed}", lambda known=known: known))
    print(f"False alarms: {sum(map(bool, true))} of {len(true):,} respelled sentences", *filter(None, true))
    print(f"Changed numbers caught: {sum(map(bool, false))} of {len(false)}")


def _respelled(text):
    text = re.sub(r"(?<![\w./-])\d{4,}(?![\w./-])", lambda it: f"{int(it[0]):,}", re.sub(r"[`*]", "", text))
    text = re.sub(r"(?<= )\d+\.\d+\.\d+\b", r"v\g<0>", re.sub(r"(?<= )(\d+)s\b", r"\1 seconds", text))
    return re.sub(r"\btwo\b", "2", re.sub(r"(?<= )\./", "", text))


def _sentences(batch):
    for number, message in enumerate(batch.iter("message"), 1):
        if message.get("role") != "tool":
            yield from ((number, message, it.strip()) for it in re.split(r"(?<=[.!?]) |\n", message.text))


def _words(text, count):
    return " ".join(text.split()[:count])


def _receipt(batch, **fields):
    handovers = [{"conversation_id": it.get("id"), "text": HANDOVER} for it in batch.iter("conversation")]
    return receipt(batch, handovers=handovers, summary="Saved a fix, a decision and how to release.", **fields)


def _whole_size(request):
    return len(request.body["messages"][0]["content"]) + len(
        json.dumps([request.body[it] for it in ("system", "tools")])
    )


def _usage(request):
    return {"input_tokens": _whole_size(request) // 4, "output_tokens": 100}
