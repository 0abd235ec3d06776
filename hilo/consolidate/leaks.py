"""Keeping what belongs to a narrow scope out of the wider ones."""

from collections.abc import Iterator, Sequence

from hilo.consolidate.batch import Batch
from hilo.consolidate.findings import Finding, stop, warning
from hilo.consolidate.formation.rules import decide
from hilo.consolidate.loss import Survival, is_statement
from hilo.consolidate.staging import Staging
from hilo.memory.history import Source
from hilo.memory.origins import wording
from hilo.memory.paths import is_contents_page
from hilo.search.terms import content_words

_FEWEST_WORDS = 3


def check_leaks(staging: Staging, sources: Sequence[Source]) -> Iterator[Finding]:
    cited = {(source.tree, source.line) for source in sources}
    for scope, overlay in staging.overlays.items():
        changed = [path for path in overlay.changed_paths() if not is_contents_page(path)]
        # Each tree has readers that the others lack.
        others = (text for other in staging if other is not overlay for text in other.base.values())
        elsewhere = {wording(line) for text in others for line in text.split("\n")} if changed else set()
        for path in changed:
            added = [line for line in overlay.added_lines(path) if _is_fact(line)]
            uncited = [line for line in added if (overlay.tree.id, line) not in cited]
            own = {wording(line) for text in overlay.base.values() for line in text.split("\n")} if uncited else set()
            if any(wording(line) in elsewhere and wording(line) not in own for line in uncited):
                yield stop("scopes", f"{overlay.label(path)} takes a line from another tree. Leave that where it is.")
            if (scope == "workspace" or staging.has_users) and _holds_withheld(staging, added):
                yield stop("scopes", f"{overlay.label(path)} holds what was meant for an unknown user. Leave that out.")


def check_unknown_user(batch: Batch, staging: Staging) -> Iterator[Finding]:
    """Tell the owner, who may only have left a setting out."""
    said = (part.text for part in batch.parts if part.role == "user")
    if staging.user_is_unknown and (staging.withheld or any(decide(it).save in ("user", "mixed") for it in said)):
        advice = "If one person talks to this agent, name them with its `user` setting."
        yield warning("scopes", f"Personal preferences are not saved where the speaker is no known user. {advice}")


def _holds_withheld(staging: Staging, added: list[str]) -> bool:
    survival = Survival(added)
    return any(survival.keeps(line) for line in staging.withheld if _is_fact(line))


def _is_fact(line: str) -> bool:
    return is_statement(line) and not line.startswith("#") and len(content_words(line)) >= _FEWEST_WORDS
