"""Keeping out of standing instructions whatever the owner did not say. Every session follows those."""

import re
from collections.abc import Iterator, Sequence

from hilo.consolidate.batch import Batch
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.staging import Staging
from hilo.consolidate.verify.claims import comparable
from hilo.consolidate.verify.findings import Finding, warning
from hilo.index.passages import gist, without_comments
from hilo.memory.changes import LineEvidence
from hilo.memory.paths import folded
from hilo.memory.tree import PROFILE
from hilo.rules.grammar import gives_a_rule
from hilo.text.terms import content_words

_NOT_TYPED = re.compile(r"^[ \t]*```.*?^[ \t]*```|^>[^\n]*", re.MULTILINE | re.DOTALL)
# A quote shares just one word with its line, which is too little for a rule.
_OWNERS_SHARE = 0.4
_JUDGED_CHARS = 600


def is_standing(overlay: Overlay, path: str, staging: Staging) -> bool:
    is_instructions = folded(path).endswith("/instructions.md") and staging.project_of(overlay, path) is not None
    return is_instructions or path == overlay.tree.root_note_path(PROFILE)


def keep_out_unfounded(batch: Batch, staging: Staging, sources: Sequence[LineEvidence]) -> Iterator[Finding]:
    """Unstage each such line. What it would have replaced stays, and the note's founded new lines go to its end."""
    typed = {part.seq: _NOT_TYPED.sub("", part.text) for part in batch.parts if part.role == "user"}
    for overlay in staging:
        for path in [it for it in overlay.changed_paths() if is_standing(overlay, it, staging)]:
            quoted = {
                it.line
                for it in sources
                if (it.tree, it.path) == (overlay.tree.id, path)
                and comparable(it.quote) in comparable(typed.get(it.message, ""))
            }
            added, removed = overlay.added_lines(path), overlay.removed_lines(path)
            words = content_words("\n".join([*typed.values(), *removed]))
            redated = set(map(gist, removed))
            rules = [line for line in added if _says_something(line) and gist(line) not in redated]
            unfounded = [line for line in rules if line not in quoted or not _is_made_of(words, line)]
            if unfounded:
                founded = [line for line in added if line not in unfounded and gist(line) not in redated]
                overlay.restore(path, founded if len(unfounded) < len(rules) else [])
            for line in unfounded:
                place = f"The line {line[:80]!r} was left out of {overlay.label(path)}"
                yield warning("claims", f"{place}: it is an instruction that rests on no words of the owner's.")


def _says_something(line: str) -> bool:
    if line.startswith("#"):
        return gives_a_rule(line.lstrip("# ")[:_JUDGED_CHARS])
    return bool(content_words(without_comments(line)))


def _is_made_of(words: frozenset[str] | set[str], line: str) -> bool:
    its_words = content_words(gist(line))
    return len(its_words & words) >= _OWNERS_SHARE * len(its_words)
