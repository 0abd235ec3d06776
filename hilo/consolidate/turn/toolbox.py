"""Running the maintenance tools over one batch's overlay."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pydantic import BaseModel, ValidationError

from hilo.consolidate.batch import Batch
from hilo.consolidate.project_pages import link_project_notes
from hilo.consolidate.receipt import Receipt
from hilo.consolidate.staging import Staging
from hilo.consolidate.turn import citations, tools
from hilo.consolidate.verify.findings import stop
from hilo.consolidate.verify.verdict import Verdict, verify
from hilo.errors import HiloError
from hilo.memory.paths import is_contents_page
from hilo.memory.projects.catalog import Project
from hilo.memory.scopes import Scope, labelled
from hilo.memory.tree import Tree
from hilo.search.results import Hit
from hilo.search.searcher import Searcher, search_texts
from hilo.text.conflicts import IN_CONFLICT
from hilo.text.terms import content_words

MAX_REPAIRS = 2
_MAX_LISTED = 1000
_MAX_READ_CHARS = 100_000
_SEARCH_HITS = 10
_SEARCHED_TERMS = 12
_MORE_MATCH = "These are only the best matches. For more, search with fewer or rarer words, or read the notes."


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool = False


class Toolbox:
    """The tools of one turn. `verdict` judges the last receipt. Once `finished`, no tool changes anything."""

    def __init__(self, batch: Batch, staging: Staging, searcher: Searcher) -> None:
        self.verdict = Verdict([stop("receipt", "The model sent no receipt.")])
        self.receipts = 0
        self._batch, self._staging, self._searcher = batch, staging, searcher
        self._refused_writes: set[str] = set()
        self._citations: list[citations.Citation] = []
        self._said = "\n".join(part.text for part in batch.parts)

    @property
    def finished(self) -> bool:
        return not self.verdict.stops or self.receipts > MAX_REPAIRS

    @property
    def trees(self) -> dict[Scope, Tree]:
        return {scope: overlay.tree for scope, overlay in self._staging.overlays.items()}

    @property
    def user_is_unknown(self) -> bool:
        return self._staging.user_is_unknown

    @property
    def serves_others(self) -> bool:
        return self._staging.serves_others

    @property
    def tidies_profile(self) -> bool:
        return self._staging.own.profile_only

    def project_of(self, scope: Scope, path: str) -> Project | None:
        return self._staging.project_of(self._staging.overlays[scope], path)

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
            if isinstance(request, tools.WriteNote | tools.EditNote):
                self._note_refusal(request)
            return ToolResult(str(error), is_error=True)

    def _note_refusal(self, request: tools.WriteNote | tools.EditNote) -> None:
        meant_for_user = request.tree.strip().lower() == "user" or request.path.startswith("user:")
        if meant_for_user and "user" not in self._staging.overlays:
            text = request.content if isinstance(request, tools.WriteNote) else request.new
            self._staging.withheld += citations.separated(text, "")[0].split("\n")
        elif not any(request.path.removeprefix(it.label("")) in it.strays for it in self._staging):
            self._refused_writes |= {request.path, labelled(request.tree, request.path)}

    def _run(self, request: BaseModel) -> str:
        if isinstance(request, tools.SearchNotes):
            return self._search(request.query)
        if not isinstance(request, tools.ReadNote | tools.WriteNote | tools.EditNote | tools.DeleteNote):
            return note_list(self._staging, _MAX_LISTED, self._batch)
        overlay, path = self._staging.locate(request.path, request.tree)
        match request:
            case tools.ReadNote():
                return _clipped(overlay.read(path))
            case tools.EditNote(old=old, new=new):
                new = self._without_citations(new, overlay.notes.get(path, ""))
                text = overlay.read(path)
                old = old if old in text else citations.separated(old, text)[0] or old
                overlay.write(path, _edited(text, old, new))
            case _ if overlay.profile_only:
                raise HiloError("The profile takes only exact edits.", "Use edit_note.")
            case tools.WriteNote(content=content):
                overlay.write(path, self._without_citations(content, overlay.notes.get(path, "")))
            case tools.DeleteNote():
                overlay.delete(path)
        return "Staged."

    def _without_citations(self, text: str, present: str) -> str:
        text, found = citations.separated(text, f"{present}\n{self._said}")
        cited_again = {it.text for it in found}
        self._citations = [*(it for it in self._citations if it.text not in cited_again), *found]
        return text

    def _search(self, query: str) -> str:
        """The query's best passages, then those of each term that they lack, since a model lists unrelated terms."""
        hits, terms = self._hits(query, _SEARCH_HITS + 1), query.replace('"', " ").split()
        more = [_MORE_MATCH] if len(hits) > _SEARCH_HITS else []
        for term in terms if 1 < len(terms) <= _SEARCHED_TERMS else ():
            if not content_words(term) <= content_words(" ".join(hit.text for hit in hits)):
                hits += self._hits(term, 2)
        return "\n".join([*more, *dict.fromkeys(map(self._cited, hits))]) or "Nothing found."

    def _hits(self, query: str, limit: int) -> list[Hit]:
        staged, changed = [], set[str]()
        for overlay in self._staging:
            paths = overlay.changed_paths()
            changed.update(map(overlay.label, paths))
            texts = {path: overlay.notes[path] for path in paths if path in overlay.notes}
            staged += [replace(hit, tree=overlay.tree.scope) for hit in search_texts(texts, query, limit)]
        found = self._searcher.search(query, limit=limit, shared=self._staging.shared_trees).hits
        return staged + [hit for hit in found if hit.label not in changed]

    def _cited(self, hit: Hit) -> str:
        project = self._staging.project_of(self._staging.overlays[hit.tree], hit.path, hit.start_line)
        marks = (f"[project {project.name}] " if project else "") + f"[{IN_CONFLICT}] " * hit.in_conflict
        return f"{hit.label}:{hit.start_line}: {marks}{hit.text}"

    def _submit(self, receipt: Receipt) -> ToolResult:
        vouched_for = self._refused_writes if self._citations else receipt.notes
        verdict = verify(self._with_citations(self._in_plain_words(receipt)), self._batch, self._staging)
        # Sent along with a failed edit, the receipt would vouch for a fact that was never written.
        if not verdict.stops and (missed := self._refused_writes.intersection(vouched_for)):
            verdict = Verdict([stop("notes", f"{', '.join(sorted(missed))} is listed, but its edit failed.")])
        if verdict.proposal and not verdict.stops:
            link_project_notes(self._staging.own, self._staging.projects)
            verdict = replace(verdict, proposal=replace(verdict.proposal, changes=self._staging.changes()))
        return self._judged(verdict)

    def _in_plain_words(self, receipt: Receipt) -> Receipt:
        """A model that cites in its edits may do so in the receipt's texts too."""

        def bare(text: str) -> str:
            return citations.separated(text, self._said)[0]

        handovers = [it.model_copy(update={"text": bare(it.text)}) for it in receipt.handovers]
        claims = [it.model_copy(update={"text": bare(it.text)}) for it in receipt.claims]
        return receipt.model_copy(update={"handovers": handovers, "claims": claims, "summary": bare(receipt.summary)})

    def _with_citations(self, receipt: Receipt) -> Receipt:
        """An edit that cites speaks for itself, so the receipt need not list its note or the pages that link to it."""
        if not self._citations:
            return receipt
        claims = list(citations.claims_from(self._citations, self._staging))
        pages = [
            it.label(path)
            for it in self._staging
            for path in it.changed_paths()
            if is_contents_page(path) and path in it.notes
        ]
        implied = dict.fromkeys([*(labelled(it.tree, it.path) for it in claims), *pages])
        notes = [*receipt.notes, *(it for it in implied if it not in receipt.notes)]
        return receipt.model_copy(update={"notes": notes, "claims": [*receipt.claims, *claims]})

    def _judged(self, verdict: Verdict) -> ToolResult:
        self.verdict = verdict
        self.receipts += 1
        if not verdict.stops:
            return ToolResult("Accepted. The batch is finished; stop here.")
        reasons = "".join(f"\n- {finding.detail}" for finding in verdict.stops)
        advice = "No repairs are left; stop here." if self.finished else "Mend this and submit the receipt again."
        return ToolResult(f"Rejected:{reasons}\n{advice}", is_error=True)


def note_list(staging: Staging, limit: int, batch: Batch, *, other_projects: bool = True) -> str:
    """The notes with their lengths, up to `limit` for each tree. Those of other projects than the batch's come last."""
    listed, here = [], {None, *batch.projects}
    for overlay in staging:
        notes = sorted((staging.project_of(overlay, it) not in here, it, text) for it, text in overlay.notes.items())
        shown = [(path, text) for is_other, path, text in notes if other_projects or not is_other][:limit]
        listed += [f"{overlay.label(path)} ({text.rstrip().count(chr(10)) + 1} lines)" for path, text in shown]
        if len(notes) > len(shown):
            listed.append(f"…and {len(notes) - len(shown)} more, which search_notes finds.")
    return "\n".join(listed) or "There are no notes yet."


def _clipped(text: str) -> str:
    if len(text) > _MAX_READ_CHARS:
        return f"{text[:_MAX_READ_CHARS]}\n[The note goes on. Search it, and change it only with edit_note.]"
    return text


def _edited(text: str, old: str, new: str) -> str:
    if not old:
        return "".join(f"{piece.removesuffix(chr(10))}\n" for piece in (text, new) if piece)
    if (count := text.count(old)) != 1:
        raise HiloError(f"`old` occurs {count} times in the note.", "Read it, and give text that occurs exactly once.")
    return text.replace(old, new)
