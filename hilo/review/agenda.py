"""What a weekly run's model is given, and the bounds that its edits must keep."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from hilo import clock
from hilo.consolidate.handover_text import as_finished, open_part
from hilo.consolidate.handovers import Handover, is_by_a_run
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.receipt import Receipt
from hilo.consolidate.verify.loss import Survival
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.memory.forgotten import Forgotten
from hilo.memory.history.origins import wording
from hilo.review.authors import Authors
from hilo.review.findings import CONFLICT, CONTRADICTION, DUPLICATE, Finding, Lines
from hilo.review.statements import Statement
from hilo.review.survey import Survey
from hilo.text import conflicts
from hilo.text.terms import content_words

_MOST_FINDINGS = 40
_MOST_LATER_LINES = 5
_DETAIL = re.compile(r"[\w./:-]*(?:\d|\w[/_.]\w)[\w./:-]*")


@dataclass(frozen=True)
class Shown:
    lines: Lines
    # The lines that must stay as they are.
    owners: list[str]
    quotes: list[tuple[str, str]]

    @property
    def editable(self) -> list[str]:
        return [it for it in self.lines.text.split("\n") if it.strip() and it not in self.owners]


@dataclass(frozen=True)
class Item:
    finding: Finding
    shown: list[Shown]
    # What was noted of a handover's open work since.
    later: Sequence[str] = ()

    @property
    def text(self) -> str:
        """All that the model is told of the finding."""
        said = [it for shown in self.shown for it in (shown.lines.text, *(quote for _, quote in shown.quotes))]
        handover = [self.finding.handover.text] if self.finding.handover else []
        return "\n".join(
            [self.finding.reason, *said, *handover, *self.later, *(it.effect for it in self.finding.remedies)]
        )


@dataclass
class Agenda:
    """The findings of one run. It is the `Chore` of that run's batch."""

    items: list[Item]
    template: str = "review.md"
    closed: list[Handover] = field(default_factory=list)

    @classmethod
    def of(cls, db: Database, agent: Agent, found: Survey, settled: Collection[str]) -> "Agenda":
        """As many findings as fit one batch, without those in which nothing is a model's to change."""
        items, room = [], agent.settings.batch_chars
        for item in islice(_items(db, agent, found, settled), _MOST_FINDINGS):
            if len(item.text) <= room:
                items.append(item)
                room -= len(item.text)
        return cls(items)

    def closings(self, receipt: Receipt) -> list[Handover]:
        named = {it.conversation_id for it in receipt.handovers if it.closed}
        handovers = (it.finding.handover for it in self.items)
        chosen = (it for it in handovers if it and it.conversation in named)
        self.closed = [replace(it, text=as_finished(it.text), closed=True) for it in chosen]
        return self.closed

    def objections(self, overlay: Overlay) -> Iterator[str]:
        known = _details("\n".join([f"{clock.now():%F}", *overlay.base, *(it.text for it in self.items)]))
        for path in overlay.changed_paths():
            shown = [it for item in self.items for it in item.shown if it.lines.path == path]
            free = {wording(line) for it in shown for line in it.editable}
            before, after = (_wordings(notes.get(path, "")) for notes in (overlay.base, overlay.notes))
            if not free:
                yield f"{path} has no line that this review may change. Leave it as it was."
                continue
            for line in (before - after).keys() - free:
                yield f"This line of {path} is the owner's own, or in no finding. Put it back: {line[:120]!r}."
            if (after - before).total() > (before - after).total():
                yield f"{path} has gained lines. Only reword or remove those of the findings."
            for detail in sorted(_details("\n".join(after - before)) - known):
                yield f"{detail!r} in {path} is in none of the findings. Add nothing new."
        for lines in (it.finding.lines for it in self.items if it.finding.kind in (DUPLICATE, CONTRADICTION)):
            left = Survival([line for it in lines for line in overlay.notes.get(it.path, "").split("\n")])
            if not any(left.keeps(it.text.partition("\n")[0]) for it in lines):
                yield f"Both lines of a pair are gone. Keep one: {lines[0].text[:120]!r}."


def _items(db: Database, agent: Agent, found: Survey, settled: Collection[str]) -> Iterator[Item]:
    authors, forgotten = Authors(db, agent.tree), Forgotten.load(db, agent.tree.id)

    def shown(lines: Lines, is_conflict: bool) -> Shown:
        text = conflicts.without_markers(lines.text, conflicts.spans(lines.text)) if is_conflict else lines.text
        said = [it for it in text.split("\n") if it.strip()]
        owners = [it for it in said if authors.is_owners_line(lines.path, it)]
        quotes = [(role, forgotten.masked(quote)) for role, quote in authors.quotes(lines)]
        # Markers alone are no model's to remove: that would declare both of the owner's versions true.
        return Shown(lines, lines.text.split("\n") if owners == said else owners, quotes)

    for finding in (it for it in found.findings if it.id not in settled):
        item = Item(finding, [shown(it, finding.kind == CONFLICT) for it in finding.lines])
        handover = finding.handover
        # A handover of a user or a workspace is not for a turn that reaches only the agent's own notes.
        is_ours = handover and not (handover.user_tree or handover.workspace_tree)
        if any(it.editable for it in item.shown):
            yield item
        elif handover and is_ours and is_by_a_run(db, agent.name, handover):
            noted = _noted_since(handover, found.statements.get(finding.project, []), authors)
            # Age alone shows no model whether the work was done.
            if later := list(islice(noted, _MOST_LATER_LINES)):
                yield replace(item, later=later)


def _noted_since(handover: Handover, statements: list[Statement], authors: Authors) -> Iterator[str]:
    """The lines of a later day that share two words with one of the handover's open items, or its only word."""
    work = (line for line in open_part(handover.text).split("\n") if not line.startswith("#"))
    items = list(filter(None, map(content_words, work)))
    for statement in statements:
        words, lines = content_words(statement.words), statement.lines
        if any(len(words & it) >= min(2, len(it)) for it in items):
            day = lines.date or authors.written_on(lines)
            if day and day.isoformat() > handover.through[:10]:
                yield lines.text


def _wordings(text: str) -> Counter[str]:
    return Counter(filter(None, map(wording, text.split("\n"))))


def _details(text: str) -> set[str]:
    return {it.strip(".:-/") for it in _DETAIL.findall(text)}
