"""What a search answers: notes and excerpts of conversations, as records, as JSON and as one text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from hilo.actions.notes.citations import citation
from hilo.conversations import one_text
from hilo.conversations.results import ConversationHit
from hilo.search import stamps
from hilo.search.budget import DEFAULT_LIMIT
from hilo.search.results import SearchResult


@dataclass(frozen=True)
class SearchAnswer(SearchResult):
    """`hits` are notes, which say what holds now. `conversations` say what was said and done at the time."""

    conversations: list[ConversationHit] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"conversations": [hit.as_json() for hit in self.conversations]}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        notes = SearchResult.from_json(data)
        sources, speakers = ([hit.get(it) for hit in data["hits"]] for it in ("source", "speaker"))
        said = map(ConversationHit.from_json, data.get("conversations", ()))  # an older main node sends none
        return cls(notes.mode, notes.notice, list(map(stamps.with_source, notes.hits, sources, speakers)), list(said))

    def text(self, limit: int | None = DEFAULT_LIMIT, escape: Callable[[str], str] = str) -> str:
        """The notice and both lists, in the budget that the search's limit gives."""
        notes = [(escape(citation(hit)), escape(hit.text)) for hit in self.hits]
        return one_text.render(notes, self.conversations, [self.notice], limit=limit, escape=escape)

    def cited_in(self, text: str, escape: Callable[[str], str] = str) -> Self:
        """The answer less what its text had no room for."""
        hits = [hit for hit in self.hits if f"{escape(citation(hit))}\n" in text]
        return replace(self, hits=hits, conversations=[it for it in self.conversations if f"{it.citation} " in text])
