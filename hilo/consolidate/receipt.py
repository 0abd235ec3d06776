"""The receipt: a model's account of its turn. Nothing in it is believed until it is verified."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from hilo.memory.scopes import labelled


def _as_label(note: object) -> object:
    return labelled(note.get("tree", "agent"), note["path"]) if isinstance(note, dict) and "path" in note else note


Tree = Annotated[str, Field(description="agent (the default), workspace or user.")]
Label = Annotated[str, BeforeValidator(_as_label)]


class ReceiptHandover(BaseModel):
    conversation_id: str
    text: str = Field("", description="Open work first, then what is done.")
    closed: bool = Field(False, description="True, in place of text, if the conversation is finished.")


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
    notes: list[Label] = Field([], description="Every note that you made or changed and that still exists.")
    handovers: list[ReceiptHandover] = Field([], description="One for each conversation of the batch.")
    claims: list[Claim] = Field([], description="One for each fact that you added.")
    removals: list[Removal] = Field([], description="Each note that you deleted or cut down, and why.")
    summary: str = Field("", description="What changed, or why nothing was worth saving.")
