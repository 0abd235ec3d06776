"""Parsing many notes on several cores. Each parser is a process: `python -m hilo.index.parsers`.

multiprocessing would fork a daemon that has threads, or import the main module of a program that uses Hilo's API again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import IO, cast

from hilo.index.parsing import ParsedNote, parse, read_note
from hilo.memory.tree import Tree

# A parser takes as long to start as to parse this many batches. More than three would only wait for the one writer.
_BATCHES_A_START, _MOST_PARSERS = 10, 3
_BATCH_NOTES = 50
_PIPE_BYTES = 1 << 20  # room for a few batches, so that a parser seldom waits
_HERE = -1


def parsed_notes(tree: Tree, paths: Sequence[str]) -> Generator[ParsedNote]:
    """The notes in that order. Close the generator to end the parsers early."""
    batches = [paths[start : start + _BATCH_NOTES] for start in range(0, len(paths), _BATCH_NOTES)]
    count = min((os.cpu_count() or 1) - 1, len(batches) // (2 * _BATCHES_A_START), _MOST_PARSERS)
    plan = list(zip(batches, _turns(count), strict=False))
    with ExitStack() as stack:
        answers = {it: _start(stack, tree, [batch for batch, turn in plan if turn == it]) for it in range(count)}
        for batch, turn in plan:
            # What a parser fails at is done here, where a fault that repeats can be reported.
            yield from _next_batch(answers.get(turn)) or _parsed(tree, batch)


def _turns(parsers: int) -> Iterator[int]:
    """Who takes each batch. This process parses until the others have started, and helps out a single one."""
    yield from [_HERE] * _BATCHES_A_START
    yield from cycle(range(parsers) if parsers > 1 else (0, 0, _HERE))


def _start(stack: ExitStack, tree: Tree, batches: list[Sequence[str]]) -> IO[bytes] | None:
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with suppress(OSError):
        parser = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, pipesize=_PIPE_BYTES)
        stack.enter_context(parser)
        stack.callback(parser.kill)
        with cast(IO[bytes], parser.stdin) as orders:
            pickle.dump((tree, batches), orders)
        return parser.stdout
    return None


def _next_batch(answer: IO[bytes] | None) -> list[ParsedNote]:
    if answer and not answer.closed:
        try:
            return cast(list[ParsedNote], pickle.load(answer))
        except (EOFError, pickle.UnpicklingError):
            answer.close()  # or a later batch could be taken for another
    return []


def _parsed(tree: Tree, paths: Sequence[str]) -> list[ParsedNote]:
    return [parse(path, *read_note(tree, path)) for path in paths]


def _serve() -> None:
    tree, batches = pickle.load(sys.stdin.buffer)
    for batch in batches:
        sys.stdout.buffer.write(pickle.dumps(_parsed(tree, batch)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
