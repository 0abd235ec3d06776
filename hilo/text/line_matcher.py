"""Which lines two texts share, in time close to linear in their length. difflib's own search can be cubic."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

Pair = tuple[int, int]
# Up to this many lines a side, the best alignment is worked out exactly.
_WINDOW = 2_000
# Texts are pinned together where a run of so many lines occurs once in each. The wider serves repetitive text, and
# none at all serves text whose few unique lines have moved.
_ANCHOR_WIDTHS = (1, 16, 0)


class LineMatcher(SequenceMatcher[str]):
    """A `SequenceMatcher` with another search, so that its opcodes and merge3 work as they do with difflib's."""

    a: Sequence[str]
    b: Sequence[str]

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[list[int]] = []
        for old, new in _shared(self.a, self.b):
            if blocks and old - blocks[-1][0] == new - blocks[-1][1] == blocks[-1][2]:
                blocks[-1][2] += 1
            else:
                blocks.append([old, new, 1])
        return [*(Match(*block) for block in blocks), Match(len(self.a), len(self.b), 0)]


def _shared(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    most, best = (Counter(old) & Counter(new)).total(), list[Pair]()
    for width in _ANCHOR_WIDTHS:
        if len(best) < most:
            best = max(best, list(_around(_anchors(old, new, width), old, new)), key=len)
    return best


def _anchors(old: Sequence[str], new: Sequence[str], width: int) -> list[Pair]:
    """Runs of `width` lines that occur once in each text: as many as keep their order, as in a patience diff."""
    in_old, in_new = _unique_runs(old, width), _unique_runs(new, width)
    pairs = [(at, in_new[run]) for run, at in in_old.items() if run in in_new]
    ends: list[int] = []
    ranks = []
    for _, at in pairs:
        ranks.append(rank := bisect_left(ends, at))
        ends[rank : rank + 1] = [at]
    chosen: list[Pair] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(ends) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]


def _unique_runs(lines: Sequence[str], width: int) -> dict[tuple[str, ...], int]:
    runs = list(zip(*(lines[skip:] for skip in range(width)), strict=False))
    counts = Counter(runs)
    return {run: at for at, run in enumerate(runs) if counts[run] == 1}


def _around(anchors: list[Pair], old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    """The anchors, and what the stretches between them share."""
    start = new_start = 0
    for stop, new_stop in [*anchors, (len(old), len(new))]:
        if start < stop and new_start < new_stop:
            for at, new_at in _in_stretch(old[start:stop], new[new_start:new_stop]):
                yield start + at, new_start + new_at
        if stop < len(old):
            yield stop, new_stop
        start, new_start = stop + 1, new_stop + 1


def _in_stretch(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[~at] != new[~at]), shorter - head)
    yield from ((at, at) for at in range(head))
    # Lines that only one side has would fill windows for nothing.
    common = set(old[head : len(old) - tail]) & set(new[head : len(new) - tail])
    places, new_places = ([at for at in range(head, len(it) - tail) if it[at] in common] for it in (old, new))
    for at, new_at in _by_windows([old[at] for at in places], [new[at] for at in new_places]):
        yield places[at], new_places[new_at]
    yield from ((len(old) - back, len(new) - back) for back in range(tail, 0, -1))


def _by_windows(old: list[str], new: list[str]) -> Iterator[Pair]:
    start = new_start = 0
    while start < len(old) and new_start < len(new):
        left = (len(old) - start, len(new) - new_start)
        # The side with more left gets the larger window, so that it is the one whose lines are passed over.
        size, new_size = (max(_WINDOW * it // max(left), _WINDOW // 4) if max(left) > _WINDOW else it for it in left)
        pairs = _longest_common(old[start : start + size], new[new_start : new_start + new_size])
        if max(left) <= _WINDOW:
            yield from ((start + at, new_start + new_at) for at, new_at in pairs)
            return
        # The second half is bent by where the windows happen to end, so the next ones do it again.
        pairs = [(at, new_at) for at, new_at in pairs if at < size // 2 and new_at < new_size // 2]
        yield from ((start + at, new_start + new_at) for at, new_at in pairs)
        step, new_step = (pairs[-1][0] + 1, pairs[-1][1] + 1) if pairs else (0, 0)
        if max(step, new_step) < _WINDOW // 16:
            step, new_step = (_WINDOW // 16, new_step) if left[0] > left[1] else (step, _WINDOW // 16)
        start, new_start = start + step, new_start + new_step


def _longest_common(old: list[str], new: list[str]) -> list[Pair]:
    """A longest common subsequence. Each row of its table is one integer, with a bit for each new line (Hyyrö, 2004).

    The table is filled from the ends, so that it is read from the starts and lines match as early as they can.
    """
    masks: dict[str, int] = {}
    for bit, line in enumerate(reversed(new)):
        masks[line] = masks.get(line, 0) | 1 << bit
    rows = [ones := (1 << len(new)) - 1]
    for line in reversed(old):
        matches = rows[-1] & masks.get(line, 0)
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & ones)
    pairs, at, new_at = [], 0, 0
    while at < len(old) and new_at < len(new):
        if old[at] == new[new_at]:
            pairs.append((at, new_at))
            at, new_at = at + 1, new_at + 1
        elif rows[len(old) - at] >> (len(new) - new_at - 1) & 1:  # as much is shared without this new line
            new_at += 1
        else:
            at += 1
    return pairs
