"""How many lines a turn would lose."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from hilo.consolidate.overlay import Overlay
from hilo.consolidate.verify.findings import Finding, stop, warning
from hilo.home.layout import agent_template
from hilo.memory import memories
from hilo.memory.history.origins import wording
from hilo.text.same_statement import keeps_all

KEPT_SHARE = 0.6
NOTE_ALLOWANCE = 3
TREE_ALLOWANCE = 50
# A date is one word, or any two bullets of one day would look alike. Unspaced scripts count by character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\d{{4}}-\d\d-\d\d|[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_STAND_IN = re.compile(
    r"\W*((the )?(rest|remainder|remaining|existing|previous|earlier|other|everything else|all else|same)\b"
    r".{0,40}\b(as before|as above|as is|unchanged|the same|omitted|preserved|kept|here)"
    r"|unchanged|as before|omitted for brevity)\W*|\W*(\.\.\.|…)\W*",
    re.IGNORECASE,
)


class Survival:
    """Tells whether removed lines live on in `lines`. With `one_each`, each of those stands in for only one."""

    def __init__(self, lines: Sequence[str], *, one_each: bool = False) -> None:
        self._one_each, self._wordings = one_each, {wording(line): number for number, line in enumerate(lines)}
        self._taken: set[int] = set()
        self._holding: defaultdict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(lines):
            for word in _words(line):
                self._holding[word].append(number)

    def lost(self, lines: Sequence[str]) -> list[str]:
        if self._one_each:
            self._taken.update(self._wordings[wording(line)] for line in lines if wording(line) in self._wordings)
        return [line for line in lines if wording(line) not in self._wordings and not self.keeps(line)]

    def keeps(self, line: str) -> bool:
        words = _words(line)
        shared = Counter(number for word in words for number in self._holding[word] if number not in self._taken)
        if not shared or (best := shared.most_common(1)[0])[1] / len(words) < KEPT_SHARE:
            return False
        if self._one_each:
            self._taken.add(best[0])
        return True


def check_loss(overlay: Overlay, declared: Collection[str], added: Sequence[str]) -> Iterator[Finding]:
    """Stop a turn that drops too many lines undeclared. `added` are the lines that it adds, in any note."""
    survival = Survival(added)
    # A memory was saved on request, so all its words must survive; a similar line will not do.
    explicit = {path for path in overlay.changed_paths() if memories.parse(overlay.base.get(path, ""))}

    def lost_from(path: str) -> list[str]:
        if path in explicit:
            return [line for line in _removed(overlay, path) if not any(keeps_all(new, line) for new in added)]
        return survival.lost(_removed(overlay, path))

    lost = +Counter({path: len(lost_from(path)) for path in overlay.changed_paths()})
    for path, count in lost.items():
        total, name = _count(overlay.base[path]), overlay.label(path)
        if any(len(line) < 100 and _STAND_IN.fullmatch(line) for line in overlay.added_lines(path)):
            yield stop("loss", f"{name} has a placeholder where {count} of its lines were. Write them out.")
        elif path in explicit or (count > NOTE_ALLOWANCE and count * 4 > total):
            detail = f"{name} loses {count} of its {total} lines"
            if path in declared:
                yield warning("loss", f"{detail}, as declared.")
            else:
                yield stop("loss", f"{detail} and is not under removals.")
    count = sum(lost.values())
    if count > TREE_ALLOWANCE and count * 4 > (total := sum(map(_count, overlay.base.values()))):
        which = "" if overlay.tree.scope == "agent" else f"{overlay.tree.scope} "
        yield stop("loss", f"The {which}tree loses {count} of its {total} lines.")


def is_statement(line: str) -> bool:
    return _WORD.search(line) is not None and line.strip() not in _template_lines()


def _removed(overlay: Overlay, path: str) -> list[str]:
    said = {line.strip() for line in memories.said_in(overlay.base.get(path, "")).split("\n")}
    return [line for line in overlay.removed_lines(path) if is_statement(line) and line.strip() in said]


def _words(line: str) -> set[str]:
    return set(_WORD.findall(line.casefold()))


def _count(text: str) -> int:
    return sum(map(is_statement, memories.said_in(text).split("\n")))


@cache
def _template_lines() -> set[str]:
    return {line for file in agent_template().rglob("*.md") for line in file.read_text(encoding="utf-8").split("\n")}
