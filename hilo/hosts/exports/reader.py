"""What the readers of exports share: finding the files, refusing the wrong ones, and going through their chats."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import ClassVar, NamedTuple
from zoneinfo import ZoneInfo

from hilo.capture.reader import Chunk, Discovery
from hilo.capture.readers.discovery import find_files
from hilo.capture.readers.records import Record
from hilo.capture.readers.times import moment
from hilo.capture.sources import missing
from hilo.errors import HiloError
from hilo.hosts.exports import archive, manifests
from hilo.hosts.exports.archive import Part
from hilo.hosts.exports.chat import Chat
from hilo.hosts.exports.json_items import PLAIN, BadJsonError, Fields, JsonItems
from hilo.memory.tree import change_mark
from hilo.text.display import count, first_few

# How many items that are no conversations may open a file before it counts as something else.
_STRANGE_ITEMS = 20
_UNTITLED = ("new chat", "untitled")


class Kind(NamedTuple):
    host: str
    product: str
    # The key of a conversation's messages, by which its export is recognised.
    key: str


CHATGPT, CLAUDE_AI = Kind("chatgpt", "ChatGPT", "mapping"), Kind("claude-ai", "Claude.ai", "chat_messages")


class ExportReader(ABC):
    version = 1
    # A chat that was branched into a new one repeats the ids, and nothing promises that others differ.
    ids_are_unique = False
    kind: ClassVar[Kind]
    fields: ClassVar[Fields]

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone

    @abstractmethod
    def chat(self, record: Record) -> Chat | None:
        """None if the conversation lacks an id, a date or its messages."""

    def moment(self, written: object) -> datetime | None:
        return moment(written, self._zone) if written else None

    def discover(self, root: Path, only: Collection[Path] | None = None) -> Discovery:
        found = find_files(root, only, archive.holds_chats)
        if archive.is_manifest(root.name) and str(root) in found.fingerprints:
            del found.fingerprints[str(root)]
            for beside in map(root.with_name, _listed_in(root)):
                found.fingerprints.update(find_files(beside, None, archive.holds_chats).fingerprints)
        return Discovery(found.fingerprints, [it for it in found.problems if it != missing(root)])

    def check(self, root: Path) -> list[str]:
        """Raise unless an export of this kind lies there, going by each file's first conversation. Returns warnings."""
        found, lists, listed = self.discover(root), 0, set[str]()
        for file in map(Path, found.fingerprints):
            with archive.parts_of(file) as parts:
                for part in parts:
                    if part.is_manifest:
                        listed.update(manifests.listed_in(part))
                        continue
                    lists += 1
                    with closing(self._chats(part)) as chats:
                        next((it for it, _ in chats if it), None)
        for file in root.glob("*") if root.is_dir() else [root]:
            listed.update(_listed_in(file) if archive.is_manifest(file.name) else ())
        if not lists:
            raise self._nothing_at(root, sorted(listed), found.problems)
        if lists >= len(listed):
            return []
        return [
            f"The export's manifest lists {count(len(listed), 'file')} of conversations"
            f" ({first_few(sorted(listed), 4)}), and {root} has {lists}. Add the others too."
        ]

    def read(self, transcript: str, position: str | None) -> Iterator[Chunk]:
        """A chunk for each conversation. A position counts them, and holds only while the file is unchanged."""
        mark = change_mark(Path(transcript).stat())
        known_mark, done = json.loads(position) if position else (None, 0)
        done = done if known_mark == mark else 0
        number = unread = unknown = 0
        try:
            for number, (chat, share_read) in enumerate(self._chats_in(Path(transcript)), 1):
                if chat is None:
                    unread += 1
                    continue
                unknown += sum(it.is_unknown for it in chat.nodes.values())
                if number > done:
                    titles = {chat.id: chat.title} if chat.title and chat.title.lower() not in _UNTITLED else {}
                    yield Chunk([*chat.utterances()], json.dumps([mark, number]), titles=titles, share_read=share_read)
        except HiloError as error:
            yield Chunk([], None, [str(error)], str(error), finished=True)
            return
        yield Chunk([], json.dumps([mark, number]), [*self._passed_over(transcript, unread, unknown)], finished=True)

    def _passed_over(self, file: str, chats: int, messages: int) -> Iterator[str]:
        advice = f"Keep the export, and upgrade Hilo if {self.kind.product} has changed its format."
        if chats:
            yield f"Passed over {count(chats, 'conversation')} of {file} with no id, date or list of messages. {advice}"
        if messages:
            yield f"Passed over {count(messages, 'message')} of {file} of a kind that Hilo does not know. {advice}"

    def _chats_in(self, file: Path) -> Iterator[tuple[Chat | None, float]]:
        """Each conversation, with the share of the file that has been read."""
        with archive.parts_of(file) as parts:
            lists = [it for it in parts if not it.is_manifest]
            for part in lists:
                part.verify()
            size, before = sum(it.size for it in lists), 0
            for part in lists:
                yield from ((chat, min(1, (before + read) / size)) for chat, read in self._chats(part))
                before += part.size

    def _chats(self, part: Part) -> Generator[tuple[Chat | None, int], None, None]:
        """Each conversation, with the bytes of the part that have been read."""
        other, is_known, strange = CLAUDE_AI if self.kind is CHATGPT else CHATGPT, False, 0
        with part.open() as file:
            items = JsonItems(file, {other.key: PLAIN, **self.fields})
            try:
                for item in items:
                    record = item if isinstance(item, dict) else {}
                    is_known |= self.kind.key in record
                    if other.key in record and not is_known:
                        raise HiloError(
                            f"{part.name} is from {other.product}, not from {self.kind.product}.",
                            f"Add it with `hilo source add {other.host}`.",
                        )
                    if (strange := 0 if is_known else strange + 1) > _STRANGE_ITEMS:
                        break
                    yield self.chat(record), items.bytes_read
            except BadJsonError as error:
                raise HiloError(f"{part.name} {error.cause}.", error.next_step) from error
        if strange:
            raise HiloError(f"{part.name} is not a list of {self.kind.product} conversations.", self._what_to_give)

    def _nothing_at(self, root: Path, listed: list[str], problems: list[str]) -> HiloError:
        if listed:
            return HiloError(
                f"{root} has only the export's manifest, which links to the conversations and holds none.",
                f"Download {first_few(listed, 4)} by the links in it, and add that zip or its folder.",
            )
        return HiloError(f"{root} holds no conversations.json.", problems[0] if problems else self._what_to_give)

    @property
    def _what_to_give(self) -> str:
        return f"Give the zip of a {self.kind.product} data export, or the folder that it was unpacked into."


def _listed_in(manifest: Path) -> list[str]:
    with suppress(OSError, HiloError), archive.parts_of(manifest) as parts:
        return [name for part in parts if part.is_manifest for name in manifests.listed_in(part)]
    return []
