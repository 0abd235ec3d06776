"""Keeping every link on its target while notes move to other folders under the same file names."""

import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from hilo.memory.links import Resolver
from hilo.memory.paths import is_markdown
from hilo.memory.tree import Tree
from hilo.text.link_syntax import ELSEWHERE, Link, links_in
from hilo.text.patterns import regex

_NEEDS_ENCODING = regex(r"""[\s()<>#%?&"'|\[\]`]""")


class Mend(NamedTuple):
    link: Link
    spelling: str
    note: str | None  # the link's target before the moves; None for an attachment or a folder


class Mender:
    """Works out the new spelling of links. `moves` gives the new path of each note that moves."""

    def __init__(self, tree: Tree, notes: Collection[str], moves: Mapping[str, str]) -> None:
        self._moves = moves
        self._before = Resolver(tree, notes)
        self._after = Resolver(tree, [moves.get(note, note) for note in notes])

    def mends(self, path: str, text: str, links: Sequence[Link]) -> Iterator[Mend]:
        """A mend for each link in one note that the moves would break. A link that is broken already is left."""
        home, source = self._moves.get(path, path), text.encode()
        for link in links:
            written = source[link.start : link.end].decode()
            if note := self._before.note(path, link):
                if self._after.note(home, link) != (goal := self._moves.get(note, note)):
                    yield Mend(link, self._to_note(home, link, written, goal), note)
            elif home != path and (not link.is_wiki or link.target.startswith(("./", "../"))):
                place = self._before.place(path, link)
                if place != self._after.place(home, link) and os.path.lexists(place):
                    yield Mend(link, self._relative(home, link, written, place), None)

    def holds(self, path: str, mend: Mend) -> bool:
        """Whether the mended link leads where it should. A wiki link cannot name a folder such as `c#`."""
        if not (mend.link.is_wiki and mend.note):
            return True
        found = [self._after.note(self._moves.get(path, path), it) for it in links_in(f"[[{mend.spelling}]]")]
        return found == [self._moves.get(mend.note, mend.note)]

    def _to_note(self, home: str, link: Link, written: str, goal: str) -> str:
        name = link.target.rstrip("/").rpartition("/")[2]
        if not link.is_wiki or link.target.startswith(("./", "../")):
            return self._relative(home, link, written, posixpath.join(posixpath.dirname(self._after.file(goal)), name))
        spelling = posixpath.join(posixpath.dirname(goal), name)
        is_enough = is_markdown(name) or self._after.note(home, Link(spelling, True)) == goal
        return spelling if is_enough else goal

    def _relative(self, home: str, link: Link, written: str, place: str) -> str:
        parts = posixpath.relpath(place, posixpath.dirname(self._after.file(home))).split("/")
        if not link.is_wiki:
            # Whatever part of the path stays keeps the spelling that its author gave it.
            old, spelled = link.target.split("/"), written.split("/")
            kept = dict(zip(old, spelled, strict=True)) if len(old) == len(spelled) else {}
            parts = [kept.get(part) or _NEEDS_ENCODING.sub(lambda it: quote(it[0]), part) for part in parts]
        spelling = "/".join(parts) + "/" * written.endswith("/")
        needs_dot = link.is_wiki or written.startswith("./") or ELSEWHERE.match(spelling)
        return f"./{spelling}" if needs_dot and parts[0] not in (".", "..") else spelling
