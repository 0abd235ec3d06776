"""What an export's manifest says should be there. Its links are secrets, and are neither followed nor shown."""

from contextlib import suppress

from hilo.capture.readers.records import inner, objects, string
from hilo.hosts.exports.archive import Part, base_name, holds_chats
from hilo.hosts.exports.json_items import ANY, PLAIN, BadJsonError, Fields, JsonItems

_FIELDS: Fields = {"data_files": {"filename": PLAIN}, "logical_files": {ANY: {"files": PLAIN}}}


def listed_in(manifest: Part) -> list[str]:
    """The names of the files of conversations. A manifest only adds advice, so one that cannot be read lists none."""
    names: list[object] = []
    with manifest.open() as file, suppress(BadJsonError):
        if isinstance(found := next(iter(JsonItems(file, _FIELDS)), None), dict):
            shards = inner(inner(found, "logical_files"), "conversations.json").get("files")
            names += shards if isinstance(shards, list) else []
            names += [string(it, "filename") for it in objects(found.get("data_files"))]
    return [base_name(it) for it in names if isinstance(it, str) and holds_chats(it)]
