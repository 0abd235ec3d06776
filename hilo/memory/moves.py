"""Working out the changes that move notes and mend their links, and which moves cannot be made safely."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from hilo.memory import paths
from hilo.memory.changes import Change
from hilo.memory.link_repair import Mend, Mender
from hilo.memory.purged import Purged
from hilo.memory.reversal import credential_at_risk, credential_lines
from hilo.memory.tree import Tree
from hilo.text.link_syntax import Link, links_in, rewritten


@dataclass(frozen=True)
class Plan:
    moves: dict[str, str]
    refused: dict[str, str]  # with the reason
    changes: list[Change]
    links_mended: int


class Mover:
    """Plans moves within one tree. Nothing is written here."""

    def __init__(
        self, tree: Tree, notes: Mapping[str, str], purged: Purged, join: Callable[[str, str], str] | None = None
    ) -> None:
        """With `join`, a note may move onto another, and that function makes one text of the two."""
        self._join = join
        self._tree, self._purged, self._notes_at_first = tree, purged, set(notes)
        self._links_in: Callable[[str], list[Link]] = cache(links_in)

    def plan(self, notes: Mapping[str, str], wanted: Mapping[str, str]) -> Plan:
        """Plan the moves that are safe, and refuse the others. `wanted` gives each note's new path."""
        refused = dict(self._unmovable(notes, wanted))
        while moves := {old: new for old, new in wanted.items() if old not in refused}:
            mender = Mender(self._tree, notes, moves)
            mends = {path: list(mender.mends(path, text, self._links_in(text))) for path, text in notes.items()}
            mends = {path: found for path, found in mends.items() if found or path in moves}
            if blocked := dict(self._unmendable(notes, moves, mender, mends)):
                refused |= blocked
                continue
            after: dict[str, str | None] = {}
            # The notes that stay come first, so that one that joins them finds their links mended.
            for path in sorted(mends, key=lambda it: (it in moves, it)):
                text, new = self._mended(path, notes[path], mends[path]).after or "", moves.get(path, path)
                there = after.get(new, notes.get(new)) if new != path else None
                after[new] = self._join(there, text) if self._join and there is not None else text
                after.setdefault(path, None)
            changes = [Change(self._tree.id, path, notes.get(path), text) for path, text in after.items()]
            return Plan(moves, refused, changes, sum(map(len, mends.values())))
        return Plan({}, refused, [], 0)

    def _unmovable(self, notes: Mapping[str, str], wanted: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        taken = set(map(paths.folded, notes))
        for folder in {new.rpartition("/")[0] for new in wanted.values()}:
            # Whatever else has a name there: a folder, a symbolic link, a note that cannot be read.
            entries = {f"{folder}/{entry.name}" for entry in (self._tree.memory / folder).glob("*")}
            taken.update(map(paths.folded, entries - self._notes_at_first))
        for old, new in wanted.items():
            if paths.folded(new) in taken and not (self._join and new in notes):
                yield old, f"{new} is taken. Rename one of the two."
            elif credential_lines(self._tree, Change(self._tree.id, old, notes[old], None)):
                yield old, "It holds a credential, of which history has only a mask. See `hilo scan`."
            elif self._purged and self._purged.is_in(f"{new}\n{notes[old]}"):
                yield old, "It holds purged text, which Hilo never writes. Move it by hand."
            else:
                taken.add(paths.folded(new))

    def _unmendable(
        self, notes: Mapping[str, str], moves: Mapping[str, str], mender: Mender, mends: Mapping[str, list[Mend]]
    ) -> Iterator[tuple[str, str]]:
        for path, found in mends.items():
            at_risk = path not in moves and credential_at_risk(self._tree, self._mended(path, notes[path], found))
            for mend in found:
                if at_risk and credential_at_risk(self._tree, self._mended(path, notes[path], [mend])):
                    reason = f"Mending a link in {path} would lose the credential on its line. See `hilo scan`."
                elif not mender.holds(path, mend):
                    reason = f"A wiki link in {path} could not be mended. Move it by hand."
                else:
                    continue
                # A link also goes astray when another note of its target's name moves nearer.
                causes = [it for it in (mend.note, path) if it in moves][:1]
                causes = causes or [it for it in moves if _name(it) == _name(mend.note or "")] or list(moves)
                yield from ((cause, reason) for cause in causes if cause)

    def _mended(self, path: str, text: str, mends: list[Mend]) -> Change:
        return Change(self._tree.id, path, text, rewritten(text, ((mend.link, mend.spelling) for mend in mends)))


def _name(path: str) -> str:
    return paths.folded(path.rpartition("/")[2].rpartition(".")[0])
