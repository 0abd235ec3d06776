"""Key facts in the text of one default `workspace_memory_search`, for questions about real coding sessions.

The data stays out of this repository. SESSIONS names a folder with Claude Code's transcripts in `projects/`, and a
`questions.jsonl` whose lines have `question`, `cwd`, `kind` and `keys`: short strings that a useful result contains.
TUNED_ON lists parts of the `cwd`s whose questions were used for tuning; the others are held out.
"""

import json
import os
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import mean
from unittest import mock

import anyio
from mcp import Client

from hilo.actions.notes.search import WarmSearchers
from hilo.conversations import searcher
from hilo.conversations.ranking import excerpts, relevance, scores
from hilo.mcp.server import build_server
from tests.bench.growth_forgettings import new_agent
from tests.support.cli import hilo
from tests.support.homes import make_agent

BUDGET = 4_000
# Each part of the search, and the patches that take it away. A row of the table has the parts down to its own.
PARTS = {
    "BM25 of each passage": [],
    "+ meaning": [(searcher._Search, "_vector", lambda *_: None)],
    "+ what surrounds a passage": [
        (scores, "_by_words", lambda *_: 0),
        (scores, "_by_meaning", lambda *_: 0),
        (scores, "_by_surroundings", lambda _corpus, _pool, _threads, likeness: 5 * likeness),
    ],
    "+ its kind and its message's length": [(scores, "_by_kind", lambda *_: 0)],
    "+ the best match's answer or fix": [(searcher, "essentials", lambda *_: [])],
    "+ no repetition": [(excerpts, "_REPETITION", 0)],
    "+ weak notes give way: as installed": [(relevance, "_matches_well", lambda *_: True)],
}


def answers(agent, cases):
    async def session():
        async with Client(build_server(agent.home, agent.name, WarmSearchers())) as client:
            results = [await client.call_tool("workspace_memory_search", {"query": it["question"]}) for it in cases]
        return [result.content[0].text for result in results]

    return anyio.run(session)


def shares(cases, texts):
    """The mean share of keys, by group of questions. An echo of the question does not count."""
    found, tuned_on = defaultdict(list), os.environ.get("TUNED_ON", "").split()
    for case, text in zip(cases, texts, strict=True):
        if case["keys"]:
            read = text.replace(case["question"], "")[:BUDGET].casefold()
            half = "tuned on" if any(it in case["cwd"] for it in tuned_on) else "held out"
            for group in ("all", half, case["kind"]):
                found[group].append(mean(key.casefold() in read for key in case["keys"]))
    return {group: f"{mean(values):.3f}" for group, values in found.items()}


def print_row(name, found):
    print(f"| {name} | {' | '.join(found.get(it, '') for it in ('all', 'tuned on', 'held out'))} |", flush=True)


def main():
    if not (questions := Path(os.environ.get("SESSIONS", ""), "questions.jsonl")).is_file():
        raise SystemExit("This benchmark needs sessions and questions. Pass SESSIONS=path/to/folder.")
    cases = [json.loads(line) for line in questions.read_text(encoding="utf-8").splitlines()]
    with new_agent() as made:
        agent = make_agent(made.home, connection="extractive", batch_limit=100)
        hilo("source", "add", "claude-code", questions.with_name("projects"), "--since", "all")
        hilo("consolidate")
        hilo("index")
        print("| Search | All | Tuned on | Held out |\n|---|---|---|---|")
        for number, name in enumerate(PARTS, 1):
            with ExitStack() as patches:
                for patch in (patch for later in list(PARTS.values())[number:] for patch in later):
                    patches.enter_context(mock.patch.object(*patch))
                print_row(name, shares(cases, texts := answers(agent, cases)))
        print_row("With semantic=false", shares(cases, answers(make_agent(made.home, semantic=False), cases)))
    print(f"\nAs installed: {shares(cases, texts)}")
    unanswerable = [text for case, text in zip(cases, texts, strict=True) if not case["keys"]]
    admitted = sum("These are the closest" in text or "message:" not in text for text in unanswerable)
    print(f"Of {len(unanswerable)} questions with no answer, {admitted} got no excerpts or a notice of a poor match.")
