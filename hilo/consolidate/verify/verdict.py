"""Verifying a receipt against the staged files. Only what passes here reaches a tree."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from hilo.consolidate.batch import Batch
from hilo.consolidate.handovers import Handover
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.receipt import Receipt
from hilo.consolidate.staging import Staging
from hilo.consolidate.verify.claims import check_claim
from hilo.consolidate.verify.contents_page import check_contents
from hilo.consolidate.verify.details import check_details
from hilo.consolidate.verify.filing import check_filing
from hilo.consolidate.verify.findings import CHECKS, Finding, Level, stop, warning
from hilo.consolidate.verify.handovers import check_handovers, closings, own_handovers
from hilo.consolidate.verify.leaks import check_leaks
from hilo.consolidate.verify.loss import Survival, check_loss, is_statement
from hilo.consolidate.verify.profile import check_profile
from hilo.consolidate.verify.standing import keep_out_unfounded
from hilo.errors import HiloError
from hilo.memory.changes import Change, LineEvidence
from hilo.memory.credentials import find_credentials
from hilo.memory.paths import is_contents_page


@dataclass(frozen=True)
class Proposal:
    """Everything that publishing a batch would change."""

    summary: str
    changes: list[Change]
    sources: list[LineEvidence]
    handovers: list[Handover]


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    proposal: Proposal | None = None

    @property
    def stops(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level is Level.STOP]

    @property
    def stopped_only_for_loss(self) -> bool:
        return {finding.check for finding in self.stops} == {"loss"}


def verify(receipt: Receipt, batch: Batch, staging: Staging) -> Verdict:
    verdict = _verify(receipt, batch, staging)
    # Findings repeat the model's words, and are stored and shown.
    findings = [replace(finding, detail=staging.own.tree.masked(finding.detail)) for finding in verdict.findings]
    return replace(verdict, findings=findings)


def _verify(receipt: Receipt, batch: Batch, staging: Staging) -> Verdict:
    if receipt.batch_id != batch.id:
        return Verdict([stop("receipt", f"The receipt is for another batch; this one is {batch.id}.")])
    summary, own = staging.own.tree.masked(receipt.summary), staging.own
    if chore := staging.chore:
        findings = [*_check_credentials(own), *(stop("notes", it) for it in chore.objections(own))]
        return Verdict(findings, Proposal(summary, own.changes(), [], chore.closings(receipt)))
    if own.profile_only:
        return Verdict([*_check_credentials(own), *check_profile(own)], Proposal(summary, own.changes(), [], []))
    try:
        listed = [_listed(staging, place) for place in receipt.notes]
        declared = [staging.locate(removal.path, removal.tree) for removal in receipt.removals]
        claims = [(*staging.locate(claim.path, claim.tree), claim) for claim in receipt.claims]
    except HiloError as error:
        return Verdict([stop("paths", error.cause)])
    handovers, closed = own_handovers(receipt, batch, staging), list(closings(receipt, batch))
    checked = [check_claim(it.model_copy(update={"path": path}), batch, overlay) for overlay, path, it in claims]
    sources = [source for result in checked if isinstance(result, list) for source in result]
    findings = [
        *_credentials_in({f"the handover of {it.conversation}": it.text for it in handovers}, own),
        *check_handovers(handovers, batch),
        *(it for it in (*checked, *closed) if isinstance(it, Finding)),
        *keep_out_unfounded(batch, staging, sources),
        *check_details(batch, staging),
    ]
    handovers += (it for it in closed if isinstance(it, Handover))
    staged = {overlay.tree.id: overlay.notes for overlay in staging}
    sources = [it for it in sources if it.line in staged[it.tree].get(it.path, "")]
    for overlay in staging:
        its_removals = {path for where, path in declared if where is overlay}
        findings += [
            *_check_notes([path for where, path in listed if where is overlay], its_removals, overlay),
            *_check_credentials(overlay),
            *check_loss(overlay, its_removals, staging.added_lines()),
            *_check_unclaimed({path for where, path, _ in claims if where is overlay}, overlay),
            *check_filing(overlay, batch, sources, staging),
            *check_contents(overlay),
        ]
    findings += check_leaks(staging, batch, sources)
    findings.sort(key=lambda finding: list(CHECKS).index(finding.check))
    return Verdict(findings, Proposal(summary, staging.changes(), sources, handovers))


def _listed(staging: Staging, place: str) -> tuple[Overlay, str]:
    """Find a listed note. A path with no tree's label means the one tree in which that path has changed."""
    overlay, path = staging.locate(place)
    changed = [it for it in staging if path in it.changed_paths()] if place == path else []
    return changed[0] if len(changed) == 1 else overlay, path


def _check_notes(listed: list[str], declared: set[str], overlay: Overlay) -> Iterator[Finding]:
    for path, times in Counter(listed).items():
        if path not in {*overlay.notes, *overlay.strays, *overlay.restored}:
            yield stop("notes", f"{overlay.label(path)} is listed but does not exist.")
        if times > 1:
            yield warning("notes", f"{overlay.label(path)} is listed twice.")
    for path in overlay.changed_paths():
        if path not in listed and path not in declared:
            yield warning("notes", f"{overlay.label(path)} was changed but not listed.")
    for path in sorted(overlay.strays):
        yield warning("notes", f"{overlay.label(path)} is not markdown and was dropped.")


def _check_credentials(overlay: Overlay) -> Iterator[Finding]:
    # The overlay starts out masked, so whatever is found is new.
    changed = [path for path in overlay.changed_paths() if path in overlay.notes]
    texts = {overlay.label(path): overlay.notes[path] for path in changed}
    names = "\n".join(path for path in changed if path not in overlay.base)
    return _credentials_in(texts | {"the notes' names": names}, overlay)


def _credentials_in(texts: dict[str, str], overlay: Overlay) -> Iterator[Finding]:
    for place, text in texts.items():
        for found in find_credentials(text, overlay.tree.cleared_findings):
            yield stop("credentials", f"Line {found.line} of {place} holds a credential ({found.kind}).")


def _check_unclaimed(claimed: set[str], overlay: Overlay) -> Iterator[Finding]:
    for path in overlay.changed_paths():
        if path in overlay.notes and path not in claimed and not is_contents_page(path):
            # What was only moved here, from a memory or the contents page, rests on no message of this batch.
            moved = [line for it in overlay.changed_paths() if it != path for line in overlay.removed_lines(it)]
            added = [line for line in overlay.added_lines(path) if is_statement(line) and not line.startswith("#")]
            if not added or Survival(moved).lost(added):
                yield warning("claims", f"{overlay.label(path)} was changed with no claim.")
