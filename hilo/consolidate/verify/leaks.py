"""The check that one tree's facts do not leak into a tree with other readers."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from hilo.consolidate.batch import Batch
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.staging import Staging
from hilo.consolidate.verify.findings import Finding, stop, warning
from hilo.consolidate.verify.loss import KEPT_SHARE, Survival, is_statement
from hilo.index.passages import gist
from hilo.memory.changes import LineEvidence
from hilo.memory.links import Resolver
from hilo.memory.paths import is_contents_page
from hilo.rules.prompt_rules import decide
from hilo.text.terms import content_words

_FEWEST_WORDS = 2


def check_leaks(staging: Staging, batch: Batch, sources: Sequence[LineEvidence]) -> Iterator[Finding]:
    texts = {
        seq: " ".join(part.text for part in batch.parts if part.seq == seq) for seq in {it.message for it in sources}
    }
    said_here = {it.line for it in sources if _is_mostly_in(texts[it.message], it.line)}
    for scope, overlay in staging.overlays.items():
        resolver = Resolver(overlay.tree, overlay.notes)
        # Each tree has readers that the others lack.
        elsewhere = cache(partial(_facts_in, [other for other in staging if other is not overlay]))
        own = cache(partial(_facts_in, [overlay]))
        for path in overlay.changed_paths():
            # Two trees may well describe a note of theirs in the same words.
            added = [
                it for it in overlay.added_lines(path) if not (is_contents_page(path) and resolver.linked(path, it))
            ]
            added = list(filter(_is_fact, added))
            if any(gist(it) in elsewhere() and gist(it) not in own() for it in added if it not in said_here):
                yield stop("scopes", f"{overlay.label(path)} takes a line from another tree. Leave that where it is.")
            if (scope == "workspace" or staging.user_is_unknown) and _holds_withheld(staging, added):
                yield stop("scopes", f"{overlay.label(path)} holds what was meant for an unknown user. Leave that out.")


def check_unknown_user(batch: Batch, staging: Staging) -> Iterator[Finding]:
    """Warn when personal preferences go unsaved for want of a user, since the owner may have left a setting out."""
    said = (part.text for part in batch.parts if part.role == "user")
    if staging.user_is_unknown and (staging.withheld or any(decide(it).save in ("user", "mixed") for it in said)):
        advice = "If one person talks to this agent, name them with its `user` setting."
        yield warning("scopes", f"Personal preferences are not saved where the speaker is no known user. {advice}")


def _holds_withheld(staging: Staging, added: list[str]) -> bool:
    survival = Survival(added)
    return any(survival.keeps(line) for line in staging.withheld if _is_fact(line))


def _facts_in(overlays: list[Overlay]) -> set[str]:
    return {gist(line) for overlay in overlays for text in overlay.base.values() for line in text.split("\n") if line}


def _is_mostly_in(message: str, line: str) -> bool:
    words = content_words(gist(line))
    return len(words & content_words(message)) >= KEPT_SHARE * len(words)


def _is_fact(line: str) -> bool:
    is_layout = line.lstrip().startswith(("#", "<!--"))
    return is_statement(line) and not is_layout and len(content_words(gist(line))) >= _FEWEST_WORDS
