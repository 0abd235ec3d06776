"""The receipt: a model's account of its turn. Nothing in it is believed until it is verified."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from hilo.memory.scopes import labelled


def _as_label(note: object) -> object:
    return labelled(note.get("tree", "agent"), note["path"]) if isinstance(note, dict) and "path" in note else note


_TREES = "Leave it out for the agent's own notes. Give workspace or user only if the first message offers that tree."
Tree = Annotated[str, Field(description=_TREES)]
Label = Annotated[str, BeforeValidator(_as_label)]


class ReceiptHandover(BaseModel):
    conversation_id: str
    text: str = Field("", description="Open work first, then what is done.")
    closed: bool = Field(False, description="True if nothing is open. The text then lists what was done.")
    message_id: str = Field(
        default="", description="Only to close another conversation: the message that shows it is done."
    )
    quote: str = Field(default="", description="A few exact words of that message.")


class Claim(BaseModel):
    path: str
    text: str = Field(description="Words of a line that you added to that note, exactly as written there.")
    message_id: str
    quote: str = Field(description="Words of that message that support it, exactly as said.")
    tree: Tree = "agent"


class Removal(BaseModel):
    path: str
    reason: str
    tree: Tree = "agent"


class Receipt(BaseModel):
    """Finish the batch. Your edits are checked against this receipt, and saved only if it passes."""

    batch_id: str
    notes: list[Label] = Field([], description="Only notes that you changed without citing anything in them.")
    handovers: list[ReceiptHandover] = Field([], description="One for each conversation of the batch.")
    claims: list[Claim] = Field([], description="Leave it out: a line that ends in [cite …] needs no claim.")
    removals: list[Removal] = Field([], description="Each note that you deleted or cut down, and why.")
    summary: str = Field("", description="One sentence: what changed, or why nothing did.")
