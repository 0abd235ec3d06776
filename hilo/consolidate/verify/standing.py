"""Keeping out of standing instructions whatever the owner did not say. Every session follows those."""

import re
from collections.abc import Iterator, Sequence, Set

from hilo.consolidate.batch import Batch
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.staging import Staging
from hilo.consolidate.verify.claims import comparable
from hilo.consolidate.verify.findings import Finding, warning
from hilo.consolidate.verify.loss import Survival
from hilo.index.passages import unmarked
from hilo.memory.changes import LineEvidence
from hilo.memory.paths import folded
from hilo.memory.projects.labels import label_of
from hilo.memory.tree import PROFILE
from hilo.text.dates import split_leading_date
from hilo.text.terms import content_words

# The one line of Hilo's own that a standing note may gain.
LABEL = "<!-- Saved word for word by Hilo's extractive connection, which uses rules and no model. Edit freely. -->"
# A quote shares just one word with its line, which is too little for a rule.
_OWNERS_SHARE = 0.4
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])|(?=<!--)")
_URL = re.compile(r"\w+://[^\s)>`\\]*\w")
_IN_TITLES = content_words("standing instructions rules agreements conventions preferences profile owner project part")
_IN_ANY_RULE = content_words("always never use owner")


def is_standing(overlay: Overlay, path: str, staging: Staging) -> bool:
    """A folder's project may be unknown today, and get its instructions once it is known."""
    if folded(path).rpartition("/")[2] == "instructions.md":
        return bool(label_of(path, "").of_folder or staging.project_of(overlay, path))
    return path == overlay.tree.root_note_path(PROFILE)


def keep_out_unfounded(batch: Batch, staging: Staging, sources: Sequence[LineEvidence]) -> Iterator[Finding]:
    """Take back each such change. The warnings include those for an earlier receipt of the turn."""
    for overlay in staging:
        for path in [it for it in overlay.changed_paths() if is_standing(overlay, it, staging)]:
            its_sources = [it for it in sources if (it.tree, it.path) == (overlay.tree.id, path)]
            _drop_foreign_headings(overlay, path, batch)
            _take_back(overlay, path, batch, its_sources)
        for path, line in dict.fromkeys(overlay.refused_rules):
            was_there, is_there = (line in it.get(path, "").split("\n") for it in (overlay.base, overlay.notes))
            if was_there and is_there:
                yield warning("claims", f"The line {line[:80]!r} stays in {path}: the owner did not speak of it.")
            elif not (was_there or is_there):
                place = f"The line {line[:80]!r} was left out of {overlay.label(path)}"
                yield warning("claims", f"{place}: it is an instruction that rests on no words of the owner's.")


def _drop_foreign_headings(overlay: Overlay, path: str, batch: Batch) -> None:
    """A heading has no citation, so each of its words must be the owner's or one that a title has."""
    if headings := [line for line in overlay.added_lines(path) if line.startswith("#")]:
        known = [*path.split("/"), overlay.base.get(path, ""), *(part.typed for part in batch.parts)]
        words = _IN_TITLES | content_words("\n".join([*known, *(it.name for it in batch.projects)]))
        foreign = {it for it in headings if not all(word in words or word.isdigit() for word in content_words(it))}
        kept = (line for line in overlay.notes[path].split("\n") if line not in foreign)
        overlay.notes[path] = "\n".join(kept).lstrip("\n") if foreign else overlay.notes[path]


def _take_back(overlay: Overlay, path: str, batch: Batch, sources: list[LineEvidence]) -> None:
    """If a change is unfounded, the note is as it was, with its founded new lines at the end."""
    added, removed = overlay.added_lines(path), overlay.removed_lines(path)
    before, after = set(map(_undated, removed)), set(map(_undated, added))
    new = [line for line in added if _undated(line) not in before]
    rules = list(filter(_is_rule, new))
    unfounded = [line for line in rules if not _is_founded(line, batch, sources, removed)]
    spoken_of = content_words("\n".join([*(part.typed for part in batch.parts), *rules])) - _IN_ANY_RULE
    gone = (line for line in removed if _is_rule(line) and _undated(line) not in after)
    unasked = [] if unfounded else [line for line in gone if not content_words(_undated(line)) & spoken_of]
    if unfounded or unasked:
        overlay.restore(path, [it for it in new if it not in unfounded] if len(unfounded) < len(rules) else [])
        overlay.refused_rules += ((path, line) for line in (*unfounded, *unasked))
    # A line that was being moved here would otherwise be in no note at all.
    arriving = Survival(unfounded)
    for origin in overlay.changed_paths() if unfounded else ():
        for line in overlay.removed_lines(origin):
            if _is_rule(line) and arriving.keeps(line) and line in overlay.removed_lines(origin):
                overlay.put_back(origin, line)


def _is_founded(line: str, batch: Batch, sources: list[LineEvidence], replaced: list[str]) -> bool:
    """Whether the line quotes the owner, and each sentence draws on the quoted messages or the lines it replaces."""
    cited = [
        part.typed
        for it in sources
        for part in batch.parts
        if (it.line, it.message) == (line, part.seq) and comparable(it.quote) in comparable(part.typed)
    ]
    everything = "\n".join([*(part.typed for part in batch.parts), *replaced])
    if not cited or not all(url in everything for url in _URL.findall(line)):
        return False
    # The rule that it replaces may have been given in another message of this batch.
    rule, _, earlier = _undated(line).partition(" (replaces ")
    words = content_words("\n".join([*cited, *replaced]))
    is_said = all(_is_made_of(words, it) for it in _SENTENCE_END.split(rule))
    return is_said and _is_made_of(content_words(everything), earlier)


def _is_rule(line: str) -> bool:
    return line != LABEL and not line.startswith("#") and bool(content_words(line))


def _undated(line: str) -> str:
    return " ".join(split_leading_date(unmarked(line))[1].split())


def _is_made_of(words: Set[str], sentence: str) -> bool:
    its_words = {it for it in content_words(sentence) if not it.isdigit()}
    return len(its_words & words) >= _OWNERS_SHARE * len(its_words)
