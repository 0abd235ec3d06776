"""How many lines a turn would lose."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from hilo.consolidate.findings import Finding, stop, warning
from hilo.consolidate.overlay import Overlay
from hilo.home.layout import agent_template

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


def check_loss(overlay: Overlay, declared: Collection[str]) -> Iterator[Finding]:
    lost = _lost_lines(overlay)
    for path, count in lost.items():
        total = _count(overlay.base[path])
        if any(len(line) < 100 and _STAND_IN.fullmatch(line) for line in overlay.added_lines(path)):
            yield stop("loss", f"{path} has a placeholder where {count} of its lines were. Write them out.")
        elif count > NOTE_ALLOWANCE and count * 4 > total:
            detail = f"{path} loses {count} of its {total} lines"
            if path in declared:
                yield warning("loss", f"{detail}, as declared.")
            else:
                yield stop("loss", f"{detail} and is not under removals.")
    count = sum(lost.values())
    if count > TREE_ALLOWANCE and count * 4 > (total := sum(map(_count, overlay.base.values()))):
        yield stop("loss", f"The tree loses {count} of its {total} lines.")


def _lost_lines(overlay: Overlay) -> Counter[str]:
    changed = overlay.changed_paths()
    added_with: defaultdict[str, list[int]] = defaultdict(list)
    for number, line in enumerate(line for path in changed for line in overlay.added_lines(path)):
        for word in _words(line):
            added_with[word].append(number)

    def survives(line: str) -> bool:
        words = _words(line)
        shared = Counter(number for word in words for number in added_with[word])
        return max(shared.values(), default=0) / len(words) >= KEPT_SHARE

    return Counter(
        path for path in changed for line in overlay.removed_lines(path) if _counts(line) and not survives(line)
    )


def _words(line: str) -> set[str]:
    return set(_WORD.findall(line.casefold()))


def _count(text: str) -> int:
    return sum(map(_counts, text.split("\n")))


def _counts(line: str) -> bool:
    return _WORD.search(line) is not None and line.strip() not in _template_lines()


@cache
def _template_lines() -> set[str]:
    return {line for file in agent_template().rglob("*.md") for line in file.read_text(encoding="utf-8").split("\n")}
