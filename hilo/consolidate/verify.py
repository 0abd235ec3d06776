"""Verifying a receipt against the staged files. Only what passes here reaches a tree."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from hilo import clock
from hilo.consolidate.batch import Batch
from hilo.consolidate.claims import check_claim
from hilo.consolidate.cutting import HANDOVER_TARGET_CHARS
from hilo.consolidate.findings import Finding, Level, stop, warning
from hilo.consolidate.handovers import Handover
from hilo.consolidate.loss import check_loss
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.receipt import Receipt
from hilo.memory.credentials import find_credentials
from hilo.memory.history import Change, Source
from hilo.memory.links import broken_links
from hilo.memory.paths import UnsafePathError, is_contents_page
from hilo.memory.tree import CONTENTS_PAGE

MAX_HANDOVER_CHARS = 64_000
MAX_CONTENTS_LINES = 200
MAX_CONTENTS_BYTES = 24_000


@dataclass(frozen=True)
class Proposal:
    """Everything that publishing a batch would change."""

    summary: str
    changes: list[Change]
    sources: list[Source]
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


def verify(receipt: Receipt, batch: Batch, overlay: Overlay) -> Verdict:
    verdict = _verify(receipt, batch, overlay)
    # Findings repeat the model's words, and are stored and shown.
    findings = [replace(finding, detail=overlay.tree.masked(finding.detail)) for finding in verdict.findings]
    return replace(verdict, findings=findings)


def _verify(receipt: Receipt, batch: Batch, overlay: Overlay) -> Verdict:
    if receipt.batch_id != batch.id:
        return Verdict([stop("receipt", f"The receipt is for another batch; this one is {batch.id}.")])
    try:
        listed = [overlay.safe(path) for path in receipt.notes]
        declared = {overlay.safe(removal.path) for removal in receipt.removals}
        claims = [claim.model_copy(update={"path": overlay.safe(claim.path)}) for claim in receipt.claims]
    except UnsafePathError as error:
        return Verdict([stop("paths", error.cause)])

    handovers = _handovers(receipt, batch)
    checked_claims = [check_claim(claim, batch, overlay) for claim in claims]
    findings = [
        *_check_notes(listed, declared, overlay),
        *_check_handovers(handovers, batch),
        *_check_credentials(handovers, overlay),
        *check_loss(overlay, declared),
        *(result for result in checked_claims if isinstance(result, Finding)),
        *_check_unclaimed({claim.path for claim in claims}, overlay),
        *_check_contents(overlay),
    ]
    sources = [source for result in checked_claims if isinstance(result, list) for source in result]
    return Verdict(findings, Proposal(overlay.tree.masked(receipt.summary), overlay.changes(), sources, handovers))


def _handovers(receipt: Receipt, batch: Batch) -> list[Handover]:
    given = {handover.conversation_id: handover for handover in receipt.handovers}
    return [
        Handover(it.id, it.workspace, handover.text, handover.closed, clock.stamp(it.parts[-1].at))
        for it in batch.conversations
        if (handover := given.get(it.id)) and (handover.closed or handover.text.strip())
    ]


def _check_notes(listed: list[str], declared: set[str], overlay: Overlay) -> Iterator[Finding]:
    for path, times in Counter(listed).items():
        if path not in overlay.notes and path not in overlay.strays:
            yield stop("notes", f"{path} is listed but does not exist.")
        if times > 1:
            yield warning("notes", f"{path} is listed twice.")
    for path in overlay.changed_paths():
        if path not in listed and path not in declared:
            yield warning("notes", f"{path} was changed but not listed.")
    for path in sorted(overlay.strays):
        yield warning("notes", f"{path} is not markdown and was dropped.")


def _check_handovers(handovers: list[Handover], batch: Batch) -> Iterator[Finding]:
    sizes = {handover.conversation: len(handover.text) for handover in handovers}
    for conversation in batch.conversations:
        size = sizes.get(conversation.id)
        if size is None:
            yield stop("handovers", f"Conversation {conversation.id} has no handover.")
        elif size > HANDOVER_TARGET_CHARS:
            report, limit = (
                (stop, MAX_HANDOVER_CHARS) if size > MAX_HANDOVER_CHARS else (warning, HANDOVER_TARGET_CHARS)
            )
            yield report("handovers", f"The handover of {conversation.id} has {size:,} characters, above {limit:,}.")


def _check_credentials(handovers: list[Handover], overlay: Overlay) -> Iterator[Finding]:
    # The overlay starts out masked, so whatever is found is new.
    texts = {path: overlay.notes[path] for path in overlay.changed_paths() if path in overlay.notes}
    texts |= {"the notes' names": "\n".join(path for path in texts if path not in overlay.base)}
    texts |= {f"the handover of {handover.conversation}": handover.text for handover in handovers}
    for place, text in texts.items():
        for found in find_credentials(text, overlay.tree.cleared_findings):
            yield stop("credentials", f"Line {found.line} of {place} holds a credential ({found.kind}).")


def _check_unclaimed(claimed: set[str], overlay: Overlay) -> Iterator[Finding]:
    for path in overlay.changed_paths():
        if path in overlay.notes and path not in claimed and not is_contents_page(path):
            yield warning("claims", f"{path} was changed with no claim.")


def _check_contents(overlay: Overlay) -> Iterator[Finding]:
    text = overlay.notes.get(CONTENTS_PAGE, "")
    lines, size = len(text.removesuffix("\n").split("\n")), len(text.encode())
    if lines > MAX_CONTENTS_LINES or size > MAX_CONTENTS_BYTES:
        limits = f"{MAX_CONTENTS_LINES} lines or {MAX_CONTENTS_BYTES:,} bytes"
        yield warning("contents", f"{CONTENTS_PAGE} has {lines} lines and {size:,} bytes, above {limits}.")
    for page in filter(is_contents_page, overlay.notes):
        for target in broken_links(overlay.tree, page, overlay.notes[page], overlay.notes):
            yield warning("contents", f"{page} links to {target}, which does not exist.")
