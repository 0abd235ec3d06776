"""One maintenance turn, taken by rules."""

from collections.abc import Sequence

from hilo.consolidate.batch import Part
from hilo.consolidate.connections.extractive import contents
from hilo.consolidate.connections.extractive.handover import handover
from hilo.consolidate.connections.extractive.notebook import Notebook
from hilo.consolidate.connections.extractive.profile import drop_repeats
from hilo.consolidate.connections.extractive.shelf import Shelf
from hilo.consolidate.receipt import Claim, Receipt, ReceiptHandover
from hilo.consolidate.turn.protocol import Turn
from hilo.consolidate.turn.toolbox import Toolbox
from hilo.memory.scopes import Scope, labelled
from hilo.rules.grammar import Kind
from hilo.rules.statements import Statement, statements
from hilo.rules.tree_parts import by_scope
from hilo.rules.tree_signs import is_confidential
from hilo.text.display import count
from hilo.text.lines import ends_of


class Extractive:
    def take(self, turn: Turn) -> None:
        if turn.toolbox.tidies_profile:
            drop_repeats(turn)
            return
        batch = turn.batch
        found = [(it, part) for part in batch.parts if part.role == "user" for it in statements(part.own_words)]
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
    filed = [
        (scope, piece, part) for statement, part in found for scope, piece in _filed(statement, part, turn.toolbox)
    ]
    shelves = {scope: Shelf(turn.toolbox, scope) for scope in turn.toolbox.trees}
    notebooks = {scope: Notebook(shelf, (statement for _, statement, _ in filed)) for scope, shelf in shelves.items()}
    for scope, statement, part in filed:
        # The agent has usually met a request to remember already, in a tree of its own choice.
        others = notebooks.values() if statement.kind is Kind.REQUEST and len(notebooks) > 1 else ()
        notebook = next((it for it in others if it.knows(statement, part, workspaces[part.seq])), notebooks[scope])
        notebook.add(statement, part, workspaces[part.seq])
    notes, claims = list[str](), list[Claim]()
    for scope, notebook in notebooks.items():
        saved = notebook.save() + contents.link(notebook.written.values(), shelves[scope])
        notes += (labelled(scope, path) for path in saved)
        claims += (claim.model_copy(update={"tree": scope}) for claim in notebook.claims)
    replaced, repeats = sum(it.replaced for it in notebooks.values()), sum(it.repeats for it in notebooks.values())
    outcome = f"saved {count(len(claims), 'statement')} word for word"
    if replaced:
        outcome += f", replaced {replaced} outdated"
    if repeats:
        outcome += f", skipped {count(repeats, 'repeat')}"
    return notes, claims, outcome


def _filed(statement: Statement, part: Part, toolbox: Toolbox) -> Sequence[tuple[Scope, Statement]]:
    """A statement's parts, each with its tree.

    An unknown user's are dropped; other missing trees become the agent's.
    """
    if len(toolbox.trees) == 1 and not toolbox.user_is_unknown:
        return [("agent", statement)]
    meant = by_scope(statement, message := ends_of(part.text))
    if toolbox.serves_others:
        meant = [("user" if is_confidential(piece.text, message) else scope, piece) for scope, piece in meant]
    pieces = [(scope if scope in toolbox.trees else "agent", scope, piece) for scope, piece in meant]
    kept = [(tree, piece) for tree, scope, piece in pieces if not (scope == "user" and toolbox.user_is_unknown)]
    stays_whole = len(kept) == len(pieces) and len({tree for tree, _ in kept}) == 1
    return [(kept[0][0], statement)] if stays_whole else kept
