"""The handovers that a receipt gives: one for each conversation of the batch, and the closing of others."""

from collections.abc import Iterator
from dataclasses import replace

from hilo import clock
from hilo.consolidate.batch import Batch
from hilo.consolidate.batch_spans import HANDOVER_TARGET_CHARS
from hilo.consolidate.handover_text import as_finished, done_part
from hilo.consolidate.handovers import Handover
from hilo.consolidate.receipt import Receipt
from hilo.consolidate.staging import Staging
from hilo.consolidate.verify.claims import find_quote
from hilo.consolidate.verify.findings import Finding, stop, warning

MAX_HANDOVER_CHARS = 64_000


def own_handovers(receipt: Receipt, batch: Batch, staging: Staging) -> list[Handover]:
    """One that is closed with no text keeps the Done list of the one before."""
    audience = (staging.person, next((it.tree.id for it in staging if it.tree.scope == "workspace"), None))
    given = {handover.conversation_id: handover for handover in receipt.handovers}
    return [
        Handover(
            it.id,
            it.workspace,
            handover.text if handover.text.strip() else done_part(it.handover),
            handover.closed,
            clock.stamp(it.parts[-1].at),
            *audience,
            project=it.project.id if it.project else None,
        )
        for it in batch.conversations
        if (handover := given.get(it.id)) and (handover.closed or handover.text.strip())
    ]


def check_handovers(handovers: list[Handover], batch: Batch) -> Iterator[Finding]:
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


def closings(receipt: Receipt, batch: Batch) -> Iterator[Handover | Finding]:
    """Each closing is a later version with the same time, so an undo, or more talk there, opens the work again."""
    shown, own = {it.conversation: it for it in batch.open_elsewhere}, {it.id for it in batch.conversations}
    for name, given in {it.conversation_id: it for it in receipt.handovers if it.closed}.items():
        if name in own:
            continue
        stays = f"The handover of {name[:80]} was not closed"
        if not (old := shown.get(name)):
            yield warning("handovers", f"{stays}: it is not among the open ones that this batch was shown.")
            continue
        if not given.quote:
            yield warning("handovers", f"The handover of {name} was closed with no quote to show that it is done.")
        elif isinstance(found := find_quote(given.message_id, given.quote, batch), str):
            yield warning("handovers", f"{stays}: {found}.")
            continue
        elif clock.stamp(found[0].at) < old.through:
            yield warning("handovers", f"{stays}: the quoted message is older than it.")
            continue
        yield replace(old, text=as_finished(old.text), closed=True)
