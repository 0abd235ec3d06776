"""What a search returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from hilo.memory.scopes import Scope, labelled

Mode = Literal["hybrid", "keyword"]


@dataclass(frozen=True)
class Hit:
    path: str
    start_line: int
    end_line: int
    text: str
    heading: str  # the headings above the passage, outermost first, joined by " > "
    date: str | None  # YYYY-MM-DD
    score: float  # orders the hits of one search; it says nothing across searches
    cosine: float | None = None  # None if the query or the passage has no vector
    matched: tuple[str, ...] = ()  # the query's words that the passage or its headings hold
    tree: Scope = field(default="agent", kw_only=True)
    project: str | None = field(default=None, kw_only=True)  # its name; None for what is general
    in_conflict: bool = field(default=False, kw_only=True)  # it is one side of a merge that nobody has finished

    @property
    def label(self) -> str:
        """The path as it is cited: with `workspace:`, `user:` or `folder:` before it in another tree."""
        return labelled(self.tree, self.path)


@dataclass(frozen=True)
class SearchResult:
    mode: Mode
    notice: str | None
    hits: list[Hit]

    def as_json(self) -> dict[str, Any]:
        hits = [asdict(hit) | {"matched": list(hit.matched)} for hit in self.hits]
        return {"mode": self.mode, "notice": self.notice, "hits": hits}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "SearchResult":
        return cls(data["mode"], data["notice"], [_hit(hit) for hit in data["hits"]])


def _hit(data: Mapping[str, Any]) -> Hit:
    # A newer daemon may send fields that this version does not know.
    known = {it.name: data[it.name] for it in fields(Hit) if it.name in data}
    known["matched"] = tuple(data.get("matched", ()))
    return Hit(**known)
