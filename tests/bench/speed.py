"""Speed and memory of indexing and search. SIZES lists the numbers of passages, such as "1000 10000"."""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from hilo.actions.agents.home_setup import init_home
from hilo.home.layout import Home
from hilo.index.indexer import refresh
from hilo.index.passages import gist
from hilo.index.snapshot import snapshot_file
from hilo.search.searcher import Searcher
from tests.bench import engines, synthetic
from tests.bench.engines import EMBEDDER
from tests.support.homes import make_agent, write_notes

QUERIES, HITS, REPEATS = 300, 10, 5
MEMSEARCH_UP_TO = 10_000
HILO = Path(sys.executable).with_name("hilo")
# The peak is read from /proc because a child's ru_maxrss starts at its parent's size.
SEARCHING_PROCESS = """
import pathlib, re, sys
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.tree import Tree
from hilo.search.searcher import Searcher
searcher = Searcher(Tree(pathlib.Path(sys.argv[1])), LocalEmbedder(sys.argv[2]), watch=True)
assert all(searcher.search(query).mode == "hybrid" for query in sys.stdin)
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median(work):
    return statistics.median(seconds(work) for _ in range(REPEATS))


def percentiles(timings):
    cuts = statistics.quantiles(timings, n=20)
    return f"{cuts[9] * 1000:.1f} / {cuts[18] * 1000:.1f} ms"


def cold_search(home, tree, query):
    def run():
        subprocess.run(
            [HILO, "search", query], env=os.environ | {"HILO_HOME": str(home.root)}, check=True, capture_output=True
        )

    yield "Cold `hilo search`, keywords, no index yet", f"{seconds(run):.2f} s"
    yield "The same again", f"{median(run):.2f} s"
    shutil.rmtree(tree.runtime, ignore_errors=True)


def first_index(tree, notes):
    texts = sorted((gist(line) for text in notes.values() for line in text.splitlines()[2:]), key=len)
    EMBEDDER.prepare()
    EMBEDDER.embed(texts[:100])
    # Half before and half after, so that a change in the machine's load weighs on both sides.
    bare = seconds(lambda: EMBEDDER.embed(texts[::2]))
    whole = seconds(lambda: refresh(tree, EMBEDDER))
    bare += seconds(lambda: EMBEDDER.embed(texts[1::2]))
    yield "First index", f"{whole:.1f} s"
    yield "First index ÷ bare embedding", f"{whole / bare:.2f}"
    yield "Snapshot", f"{snapshot_file(tree).stat().st_size / 1e6:.1f} MB"


def warm_search(tree, queries, size):
    hybrid, fts5 = engines.hilo(tree, queries, HITS)[1], engines.bare_fts5(tree, queries, HITS)[1]
    yield "Warm hybrid search, p50 / p95", percentiles(hybrid)
    yield "Warm keyword search", percentiles(engines.hilo(tree, queries, HITS, embedder=None)[1])
    yield "Bare FTS5 query", percentiles(fts5)
    yield "Hybrid ÷ bare FTS5, p50", f"{statistics.median(hybrid) / statistics.median(fts5):.1f}"
    if size <= MEMSEARCH_UP_TO:
        for name, options in (("default", {}), ("300-character", {"max_chunk_size": 300, "overlap_lines": 0})):
            peer = engines.memsearch(tree, queries[:100], HITS, **options)[1]
            yield f"memsearch, {name} chunks", percentiles(peer)
            yield f"memsearch, {name} ÷ hybrid, p50", f"{statistics.median(peer) / statistics.median(hybrid):.1f}"
    if sys.platform == "linux":
        command = [sys.executable, "-c", SEARCHING_PROCESS, tree.root, EMBEDDER.name]
        peak = subprocess.run(command, input="\n".join(queries), text=True, stdout=subprocess.PIPE, check=True).stdout
        yield "Peak memory of a searching process", f"{int(peak) * 1024 / 1e6:.0f} MB"


def edits(tree, notes, query):
    path, overlaid, refreshed, reopened = next(iter(notes)), [], [], []
    with closing(Searcher(tree, EMBEDDER, watch=True)) as searcher:
        searcher.search(query)
        for number in range(REPEATS):
            write_notes(tree, {path: f"{notes[path]}- The spare key is in locker {number}.\n"})
            overlaid.append(seconds(lambda: searcher.search(query)))
            start = time.perf_counter()
            result = refresh(tree, EMBEDDER)
            refreshed.append(time.perf_counter() - start)
            assert (result.embedded, result.published) == (1, True)
            reopened.append(seconds(lambda: searcher.search(query)))
    yield "First warm search after an edit", f"{statistics.median(overlaid) * 1000:.0f} ms"
    yield "One-line edit to published snapshot", f"{statistics.median(refreshed):.2f} s"
    yield "First warm search of the new snapshot", f"{statistics.median(reopened) * 1000:.0f} ms"
    yield "Refresh with nothing changed", f"{median(lambda: refresh(tree, EMBEDDER)) * 1000:.0f} ms"


def measure(size):
    notes, queries = synthetic.notes_and_queries(size, QUERIES)
    with tempfile.TemporaryDirectory() as folder:
        home = Home.locate(Path(folder, "home"))
        init_home(home)
        tree = make_agent(home, semantic=False).tree
        write_notes(tree, notes)
        return {
            **dict(cold_search(home, tree, queries[0])),
            **dict(first_index(tree, notes)),
            **dict(warm_search(tree, queries, size)),
            **dict(edits(tree, notes, queries[0])),
        }


def main():
    compileall.compile_dir(engines.ROOT / "hilo", quiet=1)  # as an installed package is
    results = {size: measure(size) for size in map(int, os.environ.get("SIZES", "1000 10000 100000").split())}
    print(f"| passages | {' | '.join(f'{size:,}' for size in results)} |\n|---|{'---|' * len(results)}")
    for row in dict.fromkeys(row for result in results.values() for row in result):
        print(f"| {row} | {' | '.join(result.get(row, 'not run') for result in results.values())} |")
