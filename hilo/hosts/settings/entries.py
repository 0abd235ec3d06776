"""Hilo's entries in a host's settings. Putting them in and taking them out touches nothing else."""

import re
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any

Document = MutableMapping[str, Any]
_OUR_HOOK = re.compile(r"\bhilo-hook\b|\bhilo\.harness\.hook\b")


class ShapeError(ValueError):
    """The file parses, but holds another kind of value where an entry belongs."""


@dataclass(frozen=True)
class Key:
    """A key that is wholly ours."""

    keys: tuple[str, ...]
    value: Mapping[str, Any]

    def is_in(self, document: Document) -> bool:
        """Whether our entry is there. An entry of that name that the owner wrote lacks our flag."""
        return "--connected" in str(at(document, self.keys))

    def belongs_in(self, document: Document) -> bool:
        return True

    def put(self, document: Document) -> None:
        # What the owner has added beside ours, such as `env`, stays.
        _merge(_made(document, self.keys, {}), self.value)

    def take(self, document: Document, original: Document) -> None:
        """`original` is the document from before `connect`: an entry of the owner's that ours displaced comes back."""
        ours, theirs = at(document, self.keys), at(original, self.keys)
        if self.is_in(document) and theirs and isinstance(theirs, dict):
            for key in self.value.keys() - theirs.keys():
                ours.pop(key, None)
            ours.update({key: theirs[key] for key in self.value if key in theirs})
        # An empty entry is one that release 0.1.0 failed to fill, and Codex does not start with it.
        elif self.is_in(document) or ours == {}:
            _drop(document, self.keys, original)


@dataclass(frozen=True)
class Items:
    """Our items in a list that we share."""

    keys: tuple[str, ...]
    items: Sequence[Any]
    # Set for an allow list: starting one would shut out everything else.
    only_if_in_use: bool = False

    def is_in(self, document: Document) -> bool:
        found = at(document, self.keys)
        return isinstance(found, list) and any(map(self._holds_ours, found))

    def belongs_in(self, document: Document) -> bool:
        return not self.only_if_in_use or (isinstance(found := at(document, self.keys), list) and bool(found))

    def put(self, document: Document) -> None:
        if not self.belongs_in(document):
            return
        shared = _made(document, self.keys, [])
        if list(filter(self._holds_ours, shared)) != list(self.items):
            self._strip(shared)
            shared.extend(self.items)

    def take(self, document: Document, original: Document) -> None:
        if self.is_in(document):
            self._strip(shared := at(document, self.keys))
            if not shared:
                _drop(document, self.keys, original)

    def _holds_ours(self, item: Any) -> bool:
        if not isinstance(item, Mapping):
            return item in self.items
        return is_our_hook(item) or any(map(self._holds_ours, _group(item)))

    def _strip(self, shared: list[Any]) -> None:
        for place in reversed([place for place, item in enumerate(shared) if self._holds_ours(item)]):
            self._strip(group := _group(shared[place]))
            if not group:
                del shared[place]


@dataclass(frozen=True)
class Default:
    """A top-level key without which the host refuses the file, such as its version. The owner's own value stays."""

    keys: tuple[str]
    value: Any

    def is_in(self, document: Document) -> bool:
        return False

    def belongs_in(self, document: Document) -> bool:
        return True

    def put(self, document: Document) -> None:
        document.setdefault(self.keys[0], self.value)

    def take(self, document: Document, original: Document) -> None:
        """It goes only with the last of the file's other keys."""
        if list(document) == list(self.keys) and self.keys[0] not in original:
            document.clear()


Entry = Key | Items | Default


def is_our_hook(hook: Any) -> bool:
    return bool(_OUR_HOOK.search(str(at(hook, ["command"]))))


def _group(item: Any) -> list[Any]:
    """The hooks of a group, to which the owner may have added one of their own."""
    hooks = item.get("hooks") if isinstance(item, Mapping) else None
    return hooks if isinstance(hooks, list) else []


def at(document: Any, keys: Sequence[str]) -> Any:
    """The value under those keys, or None."""
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document


def _made(document: Any, keys: tuple[str, ...], empty: list[Any] | dict[str, Any]) -> Any:
    for depth, key in enumerate(keys, 1):
        wanted = empty if depth == len(keys) else {}
        if document.get(key) is None:
            document[key] = wanted
        if not isinstance(document := document[key], type(wanted)):
            raise ShapeError(f"{'.'.join(keys[:depth])} is not a {'list' if wanted == [] else 'mapping'}")
    return document


def _merge(entry: Document, value: Mapping[str, Any]) -> None:
    for key, inner in value.items():
        if isinstance(inner, Mapping) and isinstance(entry.get(key), dict):
            _merge(entry[key], inner)
        else:
            entry[key] = inner


def _drop(document: Document, keys: Sequence[str], original: Document) -> None:
    """Remove a key, and the mappings that this leaves empty. A key that the owner had left empty stays so."""
    parent, key, originals = at(document, keys[:-1]), keys[-1], at(original, keys[:-1])
    if isinstance(originals, Mapping) and key in originals and not originals[key]:
        parent[key] = originals[key]
        return
    del parent[key]
    if not parent and len(keys) > 1:
        _drop(document, keys[:-1], original)
