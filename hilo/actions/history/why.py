"""Why a line is in memory: who wrote it and when, and what was said."""

from dataclasses import dataclass, replace

from hilo.actions.history import log
from hilo.capture.evidence import Evidence, evidence_for
from hilo.conversations.masking import Masking
from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.shares import load_shares
from hilo.memory import memories, revisions
from hilo.memory.history import ledger, origins
from hilo.memory.references import existing_note, line_range
from hilo.memory.scopes import Scope
from hilo.memory.view import View
from hilo.text import conflicts


@dataclass(frozen=True)
class Why:
    path: str
    line: int
    text: str
    source: str
    revision: int
    at: str
    author: str
    run: str | None
    connection: str | None
    model: str | None
    first_path: str  # the note in which it was written
    evidence: list[Evidence]
    tree: Scope = "agent"
    in_conflict: bool = False  # the line is one side of a merge that nobody has finished

    @property
    def speaker(self) -> str | None:
        return next((it.speaker for it in self.evidence), None)


def why(view: View, path: str, first: int | None, last: int | None = None, context: int = 2) -> list[Why]:
    """One answer for each line that is not blank. `context` is how many messages to give on each side of a quote."""
    with database.connect(view.home) as db, revisions.writing(view.home, db, [view.tree.id]):
        ledger.notice_hand_edits(db, view.tree)
        path, text = existing_note(view.tree, path)
        lines = text.removesuffix("\n").split("\n")
        if first is None:
            if not (memory := memories.parse(text)):
                raise UsageError("No line was given.", "Name one as search cites it, such as people.md:3.")
            first, last = memory.header_lines + 1, len(lines)
        first, last = line_range(path, len(lines), first, last or first)
        numbers = [number for number in range(first, last + 1) if origins.wording(lines[number - 1])]
        if not numbers:
            raise HiloError(f"{path}:{first} is blank.", f"`hilo read {path}` shows the note.")
        found = [_explained(db, view, path, number, lines[number - 1], context) for number in numbers]
        unsettled = conflicts.spans(text)
        return [replace(it, in_conflict=conflicts.touches(unsettled, it.line, it.line)) for it in found]


def _explained(db: Database, view: View, path: str, number: int, line: str, context: int) -> Why:
    if not (origin := origins.of_line(db, view.tree, path, line)):
        raise HiloError(f"History does not hold {path}:{number} as it reads now.", "Save the note again, and retry.")
    written = log.entry(db, origin.revision, only=[])
    forgotten = Masking.load(db, view.tree.id, view.agent.tree.id)
    shares = load_shares(view.home)
    cited = (evidence_for(db, view.agent, shares, it, context, forgotten) for it in origins.evidence(db, origin))
    return Why(
        path=path,
        line=number,
        text=line,
        source=origin.source,
        revision=origin.revision,
        at=written.at,
        author=written.author,
        run=written.run,
        connection=written.connection,
        model=written.model,
        first_path=origin.first_path,
        evidence=list(filter(None, cited)),
        tree=view.tree.scope,
    )
