"""Evidence recall of memsearch, from PyPI in an environment of its own, with Hilo's embedding model."""

from functools import partial

from tests.bench import engines, quality

ENGINES = {
    "memsearch, default chunks": partial(engines.memsearch, limit=100),
    "memsearch, 300-character chunks": partial(engines.memsearch, limit=100, max_chunk_size=300, overlap_lines=0),
}


def main():
    quality.report(ENGINES)
