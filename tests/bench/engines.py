"""The engines that are compared. Each indexes a tree, answers queries with line ranges, and times each answer."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from huggingface_hub import hf_hub_download

from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.index.indexer import refresh
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.tree import Tree
from hilo.search.searcher import Searcher
from hilo.text.terms import FUNCTION_WORDS
from tests.support.homes import write_notes

ROOT = Path(__file__).parents[2]
MEMSEARCH_ENV = ROOT / ".cache" / "memsearch"
MEMSEARCH_PACKAGES = ("memsearch==0.4.23", "fastembed>=0.10,<0.11", "tokenizers<1")
EMBEDDER = LocalEmbedder(LOCAL_EMBEDDER_MODEL)


def tree_of(notes, folder):
    tree = Tree(Path(folder))
    write_notes(tree, notes)
    return tree


def timed(search, queries):
    """The answers, and the seconds that each took."""
    answers, seconds = [], []
    for query in queries:
        start = time.perf_counter()
        answers.append(search(query))
        seconds.append(time.perf_counter() - start)
    return answers, seconds


def hilo(tree, queries, limit, embedder=EMBEDDER):
    refresh(tree, embedder)
    with closing(Searcher(tree, embedder, watch=True)) as searcher:

        def search(query):
            result = searcher.search(query, limit=limit)
            assert result.mode == ("hybrid" if embedder else "keyword"), result.notice
            return [(hit.path, hit.start_line, hit.end_line) for hit in result.hits]

        search("warm up")
        return timed(search, queries)


def bare_fts5(tree, queries, limit):
    """One row for each line, the porter stemmer, function words dropped, bm25()."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE lines USING fts5(text, path UNINDEXED, line UNINDEXED, tokenize=porter)")
        for path in tree.list().notes:
            lines = enumerate(tree.read_exact(path).split("\n"), 1)
            rows = [(text, path, number) for number, text in lines if text and not text.startswith("#")]
            db.executemany("INSERT INTO lines VALUES (?, ?, ?)", rows)
        db.commit()

        def search(query):
            words = [word for word in re.findall(r"\w\w+", query.lower()) if word not in FUNCTION_WORDS]
            best = "SELECT rowid AS id, bm25(lines) AS score FROM lines WHERE lines MATCH ? ORDER BY 2 LIMIT ?"
            sql = f"SELECT path, line, line FROM ({best}) JOIN lines ON lines.rowid = id ORDER BY score"
            return db.execute(sql, (" OR ".join(f'"{word}"' for word in words) or '""', limit)).fetchall()

        return timed(search, queries)


def memsearch(tree, queries, limit, **options):
    EMBEDDER.prepare()
    for name in ("tokenizer_config.json", "special_tokens_map.json"):  # fastembed needs these too
        if not (EMBEDDER.folder / name).exists():
            hf_hub_download(EMBEDDER.name, name, local_dir=EMBEDDER.folder)
    with tempfile.TemporaryDirectory() as scratch:
        job = {"notes": str(tree.memory), "model": str(EMBEDDER.folder), "queries": queries, "limit": limit}
        Path(scratch, "job.json").write_text(json.dumps(job | {"options": options}))
        worker = [memsearch_python(), "-I", Path(__file__).with_name("memsearch_worker.py")]
        subprocess.run(worker, cwd=scratch, env={"HOME": scratch, "PATH": os.environ["PATH"]}, check=True)
        return json.loads(Path(scratch, "answers.json").read_text())


def memsearch_python():
    python, ready = MEMSEARCH_ENV / "bin" / "python", MEMSEARCH_ENV / "ready"
    if not ready.exists():
        uv = ROOT / ".tools" / "bin" / "uv"
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, MEMSEARCH_ENV], check=True)
        subprocess.run([uv, "pip", "install", "--quiet", "--python", python, *MEMSEARCH_PACKAGES], check=True)
        ready.touch()
    return python
