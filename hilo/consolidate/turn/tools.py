"""The maintenance tools as a model sees them. Every connection offers these and no others."""

from functools import cache
from typing import Any

from pydantic import BaseModel, Field

from hilo.consolidate.receipt import Receipt, Tree

_CITING = "End each new fact's line with [cite ID: a few exact words of that message]."


class ListNotes(BaseModel):
    """List every note's path with its number of lines."""


class ReadNote(BaseModel):
    """Read a whole note, your own edits included."""

    path: str = Field(description="Relative to the memory folder, such as people/priya.md.")
    tree: Tree = "agent"


class SearchNotes(BaseModel):
    """Find the passages of notes that hold any of these words. One query may name several subjects."""

    query: str


class WriteNote(BaseModel):
    """Make a note, or replace all of one. To add or change a few lines, use edit_note."""

    path: str
    content: str = Field(description="The whole note. Whatever you leave out is lost. " + _CITING)
    tree: Tree = "agent"


class EditNote(BaseModel):
    """Replace one exact piece of a note."""

    path: str
    old: str = Field(description="Text that occurs exactly once in the note, or empty to add to the note's end.")
    new: str = Field(description=_CITING)
    tree: Tree = "agent"


class DeleteNote(BaseModel):
    """Delete a note. Name it under removals in the receipt."""

    path: str
    tree: Tree = "agent"


TOOLS: dict[str, type[BaseModel]] = {
    "list_notes": ListNotes,
    "read_note": ReadNote,
    "search_notes": SearchNotes,
    "write_note": WriteNote,
    "edit_note": EditNote,
    "delete_note": DeleteNote,
    "submit_receipt": Receipt,
}


def definitions() -> list[dict[str, Any]]:
    """Each tool's name, description and input_schema."""
    return [
        {"name": name, "description": arguments.__doc__, "input_schema": _schema(arguments)}
        for name, arguments in TOOLS.items()
    ]


@cache
def _schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """A tool's schema in plain keywords, without references. Claude and local servers reject unusual ones."""
    whole = arguments.model_json_schema()

    def plain(schema: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in schema:
            return plain(whole["$defs"][schema["$ref"].rpartition("/")[2]])
        if schema["type"] == "object":
            properties = {name: plain(value) for name, value in schema["properties"].items()}
            return {"type": "object", "properties": properties, "required": schema.get("required", [])}
        kept = {key: schema[key] for key in ("type", "description") if key in schema}
        return kept | ({"items": plain(schema["items"])} if "items" in schema else {})

    return plain(whole)
