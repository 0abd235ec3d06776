"""Running the maintenance tools over one batch's overlay."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from hilo.consolidate import tools
from hilo.consolidate.batch import Batch
from hilo.consolidate.findings import stop
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.receipt import Receipt
from hilo.consolidate.verify import Verdict, verify
from hilo.errors import HiloError
from hilo.search.searcher import Searcher, search_texts

MAX_REPAIRS = 2
_MAX_LISTED = 1000
_MAX_READ_CHARS = 100_000
_SEARCH_HITS = 10


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool = False


class Toolbox:
    """`verdict` judges the last receipt. Once `finished`, no tool changes anything."""

    def __init__(self, batch: Batch, overlay: Overlay, searcher: Searcher) -> None:
        self.verdict = Verdict([stop("receipt", "The model sent no receipt.")])
        self.receipts = 0
        self._batch, self._overlay, self._searcher = batch, overlay, searcher
        self._refused_writes: set[str] = set()

    @property
    def finished(self) -> bool:
        return not self.verdict.stops or self.receipts > MAX_REPAIRS

    @property
    def contents_at_root(self) -> bool:
        return self._overlay.tree.contents_at_root

    def call(self, name: str, arguments: object) -> ToolResult:
        return self.call_all([(name, arguments)])[0]

    def call_all(self, calls: Iterable[tuple[str, object]]) -> list[ToolResult]:
        """Run the calls of one reply, in order. Arguments are a mapping or JSON text."""
        self._refused_writes = set()
        return [self._call(name, arguments) for name, arguments in calls]

    def _call(self, name: str, arguments: object) -> ToolResult:
        if self.finished:
            return ToolResult("This batch is finished. Stop here.", is_error=True)
        if name not in tools.TOOLS:
            return ToolResult(f"There is no tool {name}. There are {', '.join(tools.TOOLS)}.", is_error=True)
        try:
            request = tools.TOOLS[name].model_validate_json(
                arguments if isinstance(arguments, str) else json.dumps(arguments)
            )
        except ValidationError as error:
            problems = "; ".join(f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors()[:5])
            if name == "submit_receipt":
                return self._judged(Verdict([stop("receipt", f"The receipt is malformed ({problems}).")]))
            return ToolResult(f"Wrong arguments ({problems}).", is_error=True)
        try:
            return self._submit(request) if isinstance(request, Receipt) else ToolResult(self._run(request))
        except HiloError as error:
            if isinstance(request, tools.WriteNote | tools.EditNote) and request.path not in self._overlay.strays:
                self._refused_writes.add(request.path)
            return ToolResult(str(error), is_error=True)

    def _run(self, request: BaseModel) -> str:
        match request:
            case tools.ReadNote(path=path):
                return self._read(path)
            case tools.SearchNotes(query=query):
                return self._search(query)
            case tools.WriteNote(path=path, content=content):
                self._overlay.write(path, content)
            case tools.EditNote(path=path, old=old, new=new):
                self._overlay.write(path, _edited(self._overlay.read(path), old, new))
            case tools.DeleteNote(path=path):
                self._overlay.delete(path)
            case _:
                return note_list(self._overlay, _MAX_LISTED)
        return "Staged."

    def _read(self, path: str) -> str:
        text = self._overlay.read(path)
        if len(text) > _MAX_READ_CHARS:
            return f"{text[:_MAX_READ_CHARS]}\n[The note goes on. Search it, and change it only with edit_note.]"
        return text

    def _search(self, query: str) -> str:
        changed, notes = self._overlay.changed_paths(), self._overlay.notes
        staged = search_texts({path: notes[path] for path in changed if path in notes}, query, _SEARCH_HITS)
        saved = [hit for hit in self._searcher.search(query, limit=_SEARCH_HITS).hits if hit.path not in changed]
        return "\n".join(f"{hit.path}:{hit.start_line}: {hit.text}" for hit in staged + saved) or "Nothing found."

    def _submit(self, receipt: Receipt) -> ToolResult:
        verdict = verify(receipt, self._batch, self._overlay)
        # Sent along with a failed edit, the receipt would vouch for a fact that was never written.
        if not verdict.stops and (missed := self._refused_writes.intersection(receipt.notes)):
            verdict = Verdict([stop("notes", f"{', '.join(sorted(missed))} is listed, but its edit failed.")])
        return self._judged(verdict)

    def _judged(self, verdict: Verdict) -> ToolResult:
        self.verdict = verdict
        self.receipts += 1
        if not verdict.stops:
            return ToolResult("Accepted. The batch is finished; stop here.")
        reasons = "".join(f"\n- {finding.detail}" for finding in verdict.stops)
        advice = "No repairs are left; stop here." if self.finished else "Mend this and submit the receipt again."
        return ToolResult(f"Rejected:{reasons}\n{advice}", is_error=True)


def note_list(overlay: Overlay, limit: int) -> str:
    notes = sorted(overlay.notes.items())
    listed = [f"{path} ({text.rstrip().count(chr(10)) + 1} lines)" for path, text in notes[:limit]]
    more = [f"…and {len(notes) - limit} more, which search_notes finds."] if len(notes) > limit else []
    return "\n".join(listed + more) or "There are no notes yet."


def _edited(text: str, old: str, new: str) -> str:
    if not old:
        return "".join(f"{piece.removesuffix(chr(10))}\n" for piece in (text, new) if piece)
    if (count := text.count(old)) != 1:
        raise HiloError(f"`old` occurs {count} times in the note.", "Read it, and give text that occurs exactly once.")
    return text.replace(old, new)
