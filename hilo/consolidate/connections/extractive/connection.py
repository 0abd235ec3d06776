"""One maintenance turn, taken by rules."""

from hilo.consolidate.batch import Part
from hilo.consolidate.connections.extractive import contents
from hilo.consolidate.connections.extractive.handover import handover
from hilo.consolidate.connections.extractive.notebook import Notebook
from hilo.consolidate.connections.extractive.selection import MAX_STATEMENT_CHARS, Statement, statements
from hilo.consolidate.connections.extractive.shelf import Shelf
from hilo.consolidate.receipt import Claim, Receipt, ReceiptHandover
from hilo.consolidate.turn import Turn
from hilo.words import count


class Extractive:
    def take(self, turn: Turn) -> None:
        batch = turn.batch
        found = [(it, part) for part in batch.parts if part.role == "user" for it in statements(_own_words(part))]
        notes, claims, outcome = _save(found, turn) if found else ([], [], "nothing to keep")
        handovers = [
            ReceiptHandover(conversation_id=it.id, text=handover(it), closed=False) for it in batch.conversations
        ]
        summary = f"Extractive (rules, no model): {outcome}."
        receipt = Receipt(
            batch_id=batch.id, notes=notes, handovers=handovers, claims=claims, removals=[], summary=summary
        )
        turn.toolbox.call("submit_receipt", receipt.model_dump())


def _save(found: list[tuple[Statement, Part]], turn: Turn) -> tuple[list[str], list[Claim], str]:
    workspaces = {part.seq: it.workspace for it in turn.batch.conversations for part in it.parts}
    shelf = Shelf(turn.toolbox)
    notebook = Notebook(shelf, (statement for statement, _ in found))
    for statement, part in found:
        notebook.add(statement, part, workspaces[part.seq])
    notes = notebook.save() + contents.link(notebook.written.values(), shelf, turn)
    outcome = f"saved {count(len(notebook.claims), 'statement')} word for word"
    if notebook.replaced:
        outcome += f", replaced {notebook.replaced} outdated"
    if notebook.repeats:
        outcome += f", skipped {count(notebook.repeats, 'repeat')}"
    return notes, notebook.claims, outcome


def _own_words(part: Part) -> str:
    """Of a message too long for one batch, only the first and last paragraphs can be told from pasted text."""
    if part.number is None:
        return part.text
    if part.number == 1:
        ends = [part.text.lstrip().partition(gap)[0] for gap in ("\n\n", "\n")]
    else:
        # A piece that is not the last was cut after a space or a line end.
        ends = [] if part.text[-1:].isspace() else [part.text.rpartition(gap)[2] for gap in ("\n\n", "\n")]
    return next((words for words in ends if len(words) <= MAX_STATEMENT_CHARS), "")
