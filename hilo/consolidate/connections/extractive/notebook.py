"""Filing statements as dated bullets: a note for each kind, in the folder of their project if they have one."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from hilo.consolidate.batch import Part
from hilo.consolidate.connections.extractive.bullets import DATED, REPLACES, Key, inline, key, keys_in, telltale
from hilo.consolidate.connections.extractive.shelf import Shelf
from hilo.consolidate.halts import Halt, HaltError
from hilo.consolidate.receipt import Claim
from hilo.consolidate.verify.claims import comparable
from hilo.consolidate.verify.standing import LABEL
from hilo.memory.credentials import find_credentials
from hilo.memory.projects.catalog import Project
from hilo.memory.projects.labels import folder_of, instructions_of
from hilo.rules.about_owner import is_about_owner
from hilo.rules.grammar import Kind, gives_a_rule
from hilo.rules.prose import sentences
from hilo.rules.replacement import announces_change, replaces
from hilo.rules.statements import Statement
from hilo.text.terms import content_words

MAX_NOTE_LINES = 150
MAX_NOTE_CHARS = 40_000
_SAID_IN, _NO_FOLDER, _OWNER = "## Said in ", "## Said outside a project", "## About the owner"
_MAX_REPLACED_CHARS = 600
_MAX_REFUSALS = 20


@dataclass(frozen=True)
class Subject:
    name: str
    title: str
    holds: str


SUBJECTS = {
    Kind.DECISION: Subject("decisions", "Decisions", "what was chosen, and why"),
    Kind.PREFERENCE: Subject("preferences", "Preferences", "how the owner wants things done"),
    Kind.FACT: Subject("facts", "Facts", "people, systems and dates"),
    Kind.LESSON: Subject("lessons/learned", "Lessons", "what went wrong or worked"),
    Kind.REQUEST: Subject("remember", "Asked to remember", "what the owner asked to have kept"),
}


@dataclass(frozen=True)
class _Place:
    """Where a statement goes: into a project's notes, or else under a heading of the general ones."""

    project: Project | None
    heading: str
    # The heading of the folder where it was said. Notes from before there were projects have everything under those.
    said_in: str

    @property
    def headings(self) -> set[str]:
        """The sections of general notes that may hold the bullet that the statement outdates."""
        return {self.said_in, *((_NO_FOLDER, _OWNER) if self.heading in (_NO_FOLDER, _OWNER) else ())}


class Notebook:
    def __init__(self, shelf: Shelf, coming: Iterable[Statement]) -> None:
        self.claims: list[Claim] = []
        self.written: dict[str, Subject] = {}  # general notes only
        self.repeats = self.replaced = 0
        self._shelf = shelf
        self._ours = {
            path: text.removesuffix("\n").split("\n") for path, text in shelf.notes.items() if LABEL in text[:400]
        }
        self._lines: dict[str, list[str]] = {}
        self._current: dict[Subject, str] = {}
        # Both are by where a bullet holds: in a project, under one folder's heading, or (None) everywhere.
        self._known: defaultdict[Project | str | None, set[Key]] = defaultdict(set)
        self._replaced_on: defaultdict[Project | str | None, dict[Key, str]] = defaultdict(dict)
        telltales = {telltale(sentence) for it in coming for sentence in sentences(inline(it.text))}
        for path, text in shelf.notes.items():
            for section in re.split(r"(?m)^(?=## )", text) if path in self._ours else [text]:
                reach = self._reach(shelf.project_of(path), section.partition("\n")[0])
                self._known[reach].update(keys_in(section, telltales))
                self._replaced_on[reach] |= _replaced_on(section.split("\n")) if path in self._ours else {}

    def add(self, statement: Statement, part: Part, workspace: str | None) -> None:
        day, text = f"{part.at:%Y-%m-%d}", inline(statement.text)
        line, place = f"- {day}: {text}", self._place(statement, part, workspace)
        # Lines that were harmless apart can read as a credential once they are joined.
        if statement.text not in part.text and find_credentials(line):
            return
        if self.knows(statement, part, workspace):
            self.repeats += 1
            return
        self._known[self._reach(place.project, place.heading)].update(keys_in(line))
        path = self._replace(line, place) if announces_change(text) else None
        if path is None:
            path = self._note_with_room(self._subject(statement, part, place.project), place.project)
            _insert(self._lines[path], place.heading, line)
        self.claims.append(Claim(path=path, text=f"{day}: {text}", message_id=part.id, quote=statement.text))

    def knows(self, statement: Statement, part: Part, workspace: str | None) -> bool:
        """Whether the notes hold the statement for the place where it was said. Another project's do not count."""
        text, place = inline(statement.text), self._place(statement, part, workspace)
        reaches = (None, place.project, place.said_in)
        # What was said before it was replaced must not come back when old messages are read late.
        if any(f"{part.at:%Y-%m-%d}" < self._replaced_on[it].get(key(text), "") for it in reaches):
            return True
        for path, passage in () if self._shelf.complete else self._shelf.passages_like(text):
            self._known[self._shelf.project_of(path)].update(keys_in(passage))

        def is_known(words: str) -> bool:
            return any(key(words) in self._known[it] for it in reaches)

        return is_known(text) or all(map(is_known, sentences(text)))

    def save(self) -> list[str]:
        changed = sorted({claim.path for claim in self.claims})
        for path in changed:
            if not self._shelf.write(path, "\n".join(self._lines[path]) + "\n"):
                raise HaltError(Halt.OWNER, f"Cannot change {path}.", "Check the file, then run `hilo consolidate`.")
        return changed

    def _place(self, statement: Statement, part: Part, workspace: str | None) -> _Place:
        said_in = _heading(workspace)
        if self._shelf.scope != "agent" or not part.project:
            return _Place(None, said_in, said_in)
        return _Place(None, _OWNER, said_in) if is_about_owner(statement.text) else _Place(part.project, "", said_in)

    def _subject(self, statement: Statement, part: Part, project: Project | None) -> Subject:
        subject = SUBJECTS[statement.kind]
        if not project:
            return subject
        is_rule = statement.kind is Kind.PREFERENCE or (statement.kind is Kind.REQUEST and gives_a_rule(statement.text))
        # A paste gives no instructions, and one of several people cannot give them for all.
        if is_rule and comparable(statement.text) in comparable(part.typed) and not self._shelf.serves_others:
            return Subject(instructions_of(project).removesuffix(".md"), f"Instructions for {inline(project.name)}", "")
        return Subject(f"{folder_of(project)}/{subject.name}", f"{subject.title} ({inline(project.name)})", "")

    def _reach(self, project: Project | None, heading: str) -> Project | str | None:
        return project or (heading if self._shelf.scope == "agent" and heading.startswith(_SAID_IN) else None)

    def _rows(self, path: str, place: _Place) -> Iterable[int]:
        """The lines of a note that hold for the place."""
        lines = self._ours[path]
        if project := self._shelf.project_of(path):
            return range(len(lines) if project == place.project else 0)
        return [row for heading in place.headings for row in _section(lines, heading)]

    def _replace(self, line: str, place: _Place) -> str | None:
        """Put the line in place of the one bullet that it outdates, which it then quotes."""
        day, text = line[2:12], line[14:]
        subject = content_words(text)
        outdated: list[tuple[str, int, re.Match[str]]] = [
            (path, row, old)
            for path, lines in self._ours.items()
            if sum(map(len, lines)) <= MAX_NOTE_CHARS + 2 * _MAX_REPLACED_CHARS
            for row in self._rows(path, place)
            if len(lines[row]) < _MAX_REPLACED_CHARS and "[redacted" not in lines[row]
            if (old := DATED.fullmatch(lines[row])) and old[1] <= day
            if subject & content_words(old[2]) and replaces(text, old[2].partition(REPLACES)[0])
        ]
        if len(outdated) != 1:
            return None
        path, row, old = outdated[0]
        said, _, before = old[2].partition(REPLACES)
        lines = self._lines[path] = self._ours[path]
        lines[row] = f"{line}{REPLACES}{said}” of {old[1]}{f'; “{before}' if before else ')'}"
        self.claims = [it for it in self.claims if (it.path, it.text) != (path, f"{old[1]}: {said}")]
        for reach in (None, place.project, place.said_in):
            self._known[reach].discard(key(said))
        self.replaced += 1
        return path

    def _note_with_room(self, subject: Subject, project: Project | None) -> str:
        if (path := self._current.get(subject)) and _has_room(self._lines[path]):
            return path
        number, refusals = 0, 0
        while refusals < _MAX_REFUSALS:
            number += 1
            name = subject.name.removesuffix("/learned") if refusals else subject.name
            path = self._shelf.spelling(f"{name}-{number}.md" if number > 1 else f"{name}.md")
            title = f"{subject.title}, part {number}" if number > 1 else subject.title
            text = self._shelf.read(path) or f"# {title}\n\n{LABEL}\n"
            lines = self._lines.get(path) or self._ours.get(path) or text.removesuffix("\n").split("\n")
            if not _has_room(lines):
                continue
            if self._shelf.write(path, text):
                self._current[subject], self._lines[path] = path, lines
                if not project:
                    self.written[path] = Subject(path, title, subject.holds)
                if LABEL in lines:
                    self._ours[path] = lines
                return path
            refusals += 1
        raise HaltError(Halt.OWNER, f"Cannot write {path}.", "Check the memory folder, then run `hilo consolidate`.")


def _has_room(lines: list[str]) -> bool:
    return len(lines) < MAX_NOTE_LINES and sum(map(len, lines)) < MAX_NOTE_CHARS


def _heading(workspace: str | None) -> str:
    # Two folders of the path, because many projects have an `api`.
    project = "/".join(PurePosixPath(workspace or "").parts[-2:]).lstrip("/")[-100:]
    return _SAID_IN + inline(project) if project.strip() else _NO_FOLDER


def _section(lines: list[str], heading: str) -> range:
    if heading not in lines:
        return range(0)
    start = lines.index(heading) + 1
    return range(start, next((it for it in range(start, len(lines)) if lines[it].startswith("#")), len(lines)))


def _insert(lines: list[str], heading: str, line: str) -> None:
    if not heading:
        lines += [line] if not lines[-1] or lines[-1].startswith("- ") else ["", line]
    elif heading in lines:
        last = max((place for place in _section(lines, heading) if lines[place].strip()), default=lines.index(heading))
        # A claim is matched to the first line that holds its text, so a line goes before any that it begins.
        lines.insert(next((it for it in _section(lines, heading) if lines[it].startswith(line)), last + 1), line)
    else:
        lines += ["", heading, "", line] if lines[-1] else [heading, "", line]


def _replaced_on(lines: list[str]) -> dict[Key, str]:
    return {
        key(said): bullet[1]
        for line in lines
        if REPLACES in line and (bullet := DATED.fullmatch(line))
        for said in re.findall(r"“([^“]+)” of \d{4}", line)
    }
