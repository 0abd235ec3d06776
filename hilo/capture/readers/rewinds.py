"""Finding where a conversation was rewound, and which messages that took back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from hilo.capture.reader import Rewind, Utterance
from hilo.capture.readers.lines import Position
from hilo.capture.storable import digest

# A cursor remembers this many prompts, so a rewind further back than that is not seen.
MOST_PROMPTS = 500


def at_prompt(position: Position, parent: str, name: str) -> list[range]:
    """Note a prompt in a transcript whose records name their parents. Return the lines since its parent's last one."""
    line, mark, key = position.newlines + 1, _mark(name), _mark(parent)
    first_line, _, first_mark = position.prompts.get(key, "").partition(":")
    if first_mark == mark:
        return []  # the same prompt, written again
    spans = [_since(position, int(first_line))] if first_line else []
    remember(position, key, f"{line}:{mark}")
    return spans


def beside_prompt(position: Position, parent: str, name: str) -> None:
    """Note a record of the host's own, which may stand between a parent and its second prompt."""
    if first := position.prompts.get(_mark(parent)):
        remember(position, _mark(name), first)


def knows_parent(position: Position, parent: str) -> bool:
    return _mark(parent) in position.prompts


def forget_parent(position: Position, parent: str) -> None:
    position.prompts.pop(_mark(parent), None)


def remember(position: Position, key: str, prompt: str) -> None:
    position.prompts[key] = prompt
    if len(position.prompts) > MOST_PROMPTS:
        del position.prompts[next(iter(position.prompts))]


def take_back(position: Position, first_line: int) -> Rewind:
    """Rewind from that line up to the present one."""
    return Rewind(_since(position, first_line))


def _since(position: Position, first_line: int) -> range:
    """The lines up to the present one. Their prompts are forgotten."""
    position.prompts = {key: it for key, it in position.prompts.items() if int(it.partition(":")[0]) < first_line}
    return range(first_line, position.newlines + 1)


def withdrawn_among(transcript: Iterable[Utterance], rewinds: Sequence[Rewind]) -> list[Utterance]:
    """The messages that the rewinds took back. One that the host also wrote outside those lines still stands.

    The messages of a mistaken rewind follow, marked as restored.
    """
    taken, restored, standing = [], [], set()
    for said in transcript:
        latest = next((it for it in reversed(rewinds) if said.line in it.lines), None)
        if latest and not latest.is_mistaken:
            taken.append(said)
        else:
            standing.add((said.id, said.at))
            restored += [replace(said, is_restored=True)] if latest else []
    return [*(replace(it, is_withdrawn=True) for it in taken if (it.id, it.at) not in standing), *restored]


@lru_cache(16)
def _mark(name: str) -> str:
    return digest(name)[:10]
