"""How well `hilo classify` files notes, and the speed of it and of the graph. NOTES sets the size of the timed tree.

The folder is model-written and model-labelled. In its file, `=== domain path` opens a note that belongs in that domain.
"""

import compileall
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from hilo.actions.agents.home_setup import init_home
from hilo.actions.notes.index import refresh_index
from hilo.actions.organise.classify import classify
from hilo.actions.organise.domains import add_domain
from hilo.home.layout import Home
from hilo.index.graph_cache import graph_file
from hilo.memory.view import View
from tests.support.homes import make_agent, write_notes

ROOT = Path(__file__).parents[2]
LABELLED = Path(__file__).with_name("labelled") / "unfiled_notes.txt"
BULLETS, LINKS, UNFILED, REPEATS = 8, 3, 500, 5


def labelled_folder():
    head, *entries = LABELLED.read_text(encoding="utf-8").split("=== ")
    notes, labels = {}, {}
    for entry in entries:
        opening, _, text = entry.partition("\n")
        label, path = opening.split()
        front = f"---\nid: {Path(path).stem}\nkind: fact\nsource: owner\ndate: 2026-03-09\n---\n"
        notes[path], labels[path] = front * path.startswith("memories/") + text, label
    return dict(re.findall(r"domain (\w+): (.*)", head)), notes, labels


def agent_with(home, name, notes, **settings):
    agent = make_agent(home, name, **settings)
    write_notes(agent.tree, notes)
    for domain in labelled_folder()[0].items():
        add_domain(View(agent), *domain)
    return agent


def quality(home):
    _, notes, labels = labelled_folder()
    groups = {path: "short memories" if "/" in path else "topic notes" for path in notes}
    groups |= {path: "notes of no domain" for path in notes if labels[path] == "none"}
    print("| compared by | notes | right | wrong | left |\n|---|---|---|---|---|")
    for semantic in (True, False):
        result = classify(View(agent_with(home, f"semantic-{semantic}".lower(), notes, semantic=semantic)))
        outcomes = dict.fromkeys(notes, "left")
        outcomes |= {it.path: "right" if it.to.startswith(f"{labels[it.path]}/") else "wrong" for it in result.moved}
        for group, size in Counter(groups.values()).items():
            tally = Counter(outcomes[path] for path in notes if groups[path] == group)
            print(f"| {result.mode} | {size} {group} | {tally['right']} | {tally['wrong']} | {tally['left']} |")


def large_tree(size):
    """Each note draws its bullets from one domain's lines, and links to random notes in both styles."""
    domains, notes, labels = labelled_folder()
    chance, lines = random.Random(1), {domain: [] for domain in domains}
    for path in (path for path in notes if labels[path] in domains):
        lines[labels[path]] += [line.removeprefix("- ") for line in notes[path].splitlines() if line.endswith(".")]
    paths = [("" if number < UNFILED else f"area-{number % 50}/") + f"note-{number}.md" for number in range(size)]
    tree = {}
    for number, path in enumerate(paths):
        bullets = "".join(f"- {line}\n" for line in chance.sample(lines[chance.choice(list(domains))], BULLETS))
        wiki, *others = chance.sample(paths, LINKS)
        links = " ".join(f"[more]({'../' * path.count('/')}{other})" for other in others)
        tree[path] = f"# Note {number}\n\n{bullets}\nSee [[{Path(wiki).stem}]] {links}\n"
    return tree


def speed(home, size):
    notes = large_tree(size)
    agent, (*_, one, other) = agent_with(home, "large", notes), notes
    refresh_index(agent)

    def run(*words):
        start, command = time.perf_counter(), [sys.executable, "-m", "hilo", *words, "-a", "large", "--json"]
        done = subprocess.run([*command, "--home", home.root], cwd=ROOT, check=True, capture_output=True)
        return time.perf_counter() - start, json.loads(done.stdout)

    def median(*words):
        return statistics.median(run(*words)[0] for _ in range(REPEATS))

    took, first = run("relink")
    yield f"First `hilo relink`: {first['links']:,} links, {first['similar']:,} similar pairs", took
    yield "`hilo relink`, nothing changed", median("relink")
    yield "`hilo graph`", median("graph")
    yield "`hilo graph PATH`", median("graph", one)
    yield "`hilo graph PATH PATH`", median("graph", one, other)
    write_notes(agent.tree, {one: f"{notes[one]}- The spare key is in locker 4.\n"})
    yield "`hilo graph PATH` after an edit", run("graph", one)[0]
    refresh_index(agent)
    yield "The same after the next index", run("graph", one)[0]
    graph_file(agent.tree).unlink()
    yield "The same with no saved graph", run("graph", one)[0]
    took, filed = run("classify")
    yield f"`hilo classify`: {len(filed['moved']):,} moves, {filed['links_mended']:,} links mended", took
    assert run("relink")[1]["broken"] == []
    assert run("classify")[1]["moved"] == []


def main():
    compileall.compile_dir(ROOT / "hilo", quiet=1)  # as an installed package is
    size = int(os.environ.get("NOTES", "5000"))
    with tempfile.TemporaryDirectory() as folder:
        home = Home.locate(Path(folder, "home"))
        init_home(home)
        quality(home)
        print(f"\n| {size:,} notes | time |\n|---|---|")
        for row, took in speed(home, size):
            print(f"| {row} | {took:.2f} s |", flush=True)
