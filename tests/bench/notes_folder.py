"""What a notes folder of 5,000 notes adds to a search, with default settings and the local embedder.

The folder's 40,000 paragraphs repeat 4,000 distinct ones, so that embedding them is quick. A search reads a vector for
each of them all the same. It is added without --recall, so a prompt does not search it. Times are the processor's, but
for the daemon's row.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import median

import hilo
from hilo.home import daemon_link
from hilo.home.layout import Home
from tests.bench.folder import question_set
from tests.support.cli import hilo as run
from tests.support.notes_folders import folder_with, obsidian_excludes

NOTES, PARAGRAPHS, DISTINCT, OWN_PASSAGES, QUERIES, COMMANDS = 5_000, 8, 4_000, 1_000, 100, 7


def made_up(lines, number):
    """Distinct sentences with the vocabulary of these lines: a word-pair Markov chain."""
    chance, following, sentences = random.Random(1), defaultdict(list), {}
    for line in lines:
        for word, after in pairwise([None, *line.split(), None]):
            following[word].append(after)
    while len(sentences) < number:
        words = [None]
        while word := chance.choice(following[words[-1]]):
            words.append(word)
        if 10 <= len(words) <= 40:
            sentences[" ".join(words[1:])] = None
    return list(sentences)


def make_vault(sentences):
    chance, files = random.Random(1), obsidian_excludes("Templates/", r"/\.draft\.md$/")
    for number in range(NOTES):
        body = "\n\n".join(chance.sample(sentences, PARAGRAPHS))
        files[f"Area {number % 20}/Topic {number % 200}/Note {number}.md"] = f"---\ntags: [area]\n---\n{body}\n"
    files |= {f"Attachments/{number}.png": "" for number in range(2_000)}
    return folder_with(files)


def spent():
    both = (resource.getrusage(it) for it in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(it.ru_utime + it.ru_stime for it in both)


def milliseconds(work, arguments, clock=spent):
    times = []
    for argument in arguments:
        start = clock()
        work(argument)
        times.append(clock() - start)
    return median(times) * 1000


def command(query):
    subprocess.run([sys.executable, "-m", "hilo", "search", query], check=True, capture_output=True)


def through_the_daemon(queries):
    run("daemon", "start")
    try:
        while not (daemon_link.ask(Home.locate(), "ping") or {}).get("has_ticked"):
            time.sleep(0.2)
        command("warm up"), command("warm up")
        return milliseconds(command, queries, time.perf_counter)
    finally:
        run("daemon", "stop")


def figures(queries, edited):
    with hilo.open() as memory:

        def edit_and_search(number):
            edited.write_text(f"The theremin is in crate {number}.\n")
            assert memory.search("where is the theremin?").hits[0].text.endswith(f" {number}.")

        answer = memory.search("warm up")
        assert (answer.mode, answer.notice) == ("hybrid", None), answer.notice
        found = {
            "a search in a process that stays": milliseconds(memory.search, queries),
            "the first search after an edit": milliseconds(edit_and_search, range(COMMANDS)),
            "recall for a prompt": milliseconds(memory.recall, queries),
        }
    found["`hilo search`, no daemon"] = milliseconds(command, queries[:COMMANDS])
    return found | {"`hilo search`, with the daemon (elapsed)": through_the_daemon(queries[:COMMANDS])}


def main():
    asked = question_set()
    lines = (line.lstrip("- ") for text in asked.notes.values() for line in text.splitlines() if line[:1] != "#")
    sentences, queries = made_up(lines, OWN_PASSAGES + DISTINCT), [it.query for it in asked.questions[:QUERIES]]
    own = {f"{it}.md": "".join(f"- {line}\n" for line in sentences[it:OWN_PASSAGES:50]) for it in range(50)}
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, HILO_HOME=f"{scratch}/.hilo")
        try:
            run("init")
            run("agent", "add", "scout")
            run("agent", "set", "scout", "connection=extractive")
            memory = folder_with(own, ".hilo/agents/scout/memory")
            run("index")
            without = figures(queries, memory / "theremin.md")
            vault = make_vault(sentences[OWN_PASSAGES:])
            adding = milliseconds(lambda folder: run("source", "add", "notes", folder), [vault])
            (memory / "theremin.md").unlink()
            run("index")
            beside = figures(queries, vault / "Theremin.md")
            size = sum(it.stat().st_size for it in Path(scratch).glob(".hilo/agents/*/runtime/notes-folders/*/*"))
        finally:
            os.environ.clear()
            os.environ.update(before)
    print(f"| median, ms | {OWN_PASSAGES:,} own passages | and a folder of {NOTES:,} notes |\n|---|---|---|")
    for name in without:
        print(f"| {name} | {without[name]:.1f} | {beside[name]:.1f} |")
    print(f"\nAdding the folder, until keywords work: {adding / 1000:.1f} s. Its index: {size / 1e6:.0f} MB.")
