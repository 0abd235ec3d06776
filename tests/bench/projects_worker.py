"""Times searches through the Python API. `projects` runs this file with this Hilo's Python and with an earlier one's.

It indexes the agent's notes, prints a line, and then answers each line of JSON arguments with the seconds taken.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

import hilo
from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.index.indexer import refresh
from hilo.index.local_embedder import LocalEmbedder
from hilo.memory.tree import Tree

DIMENSIONS = 384


class StandIn(LocalEmbedder):
    """Gives passages random vectors under the real model's name. Comparing with those costs the same."""

    chance = np.random.default_rng(1)

    def embed(self, texts):
        vectors = self.chance.standard_normal((len(texts), DIMENSIONS), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def serve(home, folder):
    LocalEmbedder(LOCAL_EMBEDDER_MODEL).prepare()
    refresh(Tree(home / "agents" / "scout"), StandIn(LOCAL_EMBEDDER_MODEL))
    with hilo.open(home, workspace=folder) as memory:
        assert memory.search("warm up").mode == "hybrid"
        print("ready", flush=True)
        for line in sys.stdin:
            start = time.perf_counter()
            memory.search(**json.loads(line))
            print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    serve(*map(Path, sys.argv[1:]))
