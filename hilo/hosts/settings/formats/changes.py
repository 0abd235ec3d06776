"""The small changes that turn one parsed document into another."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Change:
    """Sets or removes the value at `keys`. The index after a list's last item adds an item."""

    keys: Keys
    value: Any = None
    removes: bool = False


def changes(old: Any, new: Any, keys: Keys = ()) -> Iterator[Change]:
    """Additions come before removals, so that no collection is empty on the way."""
    if same(old, new):
        return
    if isinstance(old, dict):
        yield from _in_mapping(old, new if isinstance(new, dict) else {}, keys)
    elif isinstance(old, list):
        yield from _in_list(old, new if isinstance(new, list) else [], keys)
    # An emptied collection is set too: YAML would read it as null, and TOML as absent.
    if not (new and isinstance(new, dict | list) and type(new) is type(old)):
        yield Change(keys, new)


def same(one: Any, other: Any) -> bool:
    """Unlike `==`, this tells 1 from true and from 1.0, and takes NaN for NaN."""
    if repr(one) == repr(other):
        return True
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(value, other[key]) for key, value in one.items())
    return isinstance(one, list) and isinstance(other, list) and len(one) == len(other) and all(map(same, one, other))


def _in_mapping(old: dict[str, Any], new: dict[str, Any], keys: Keys) -> Iterator[Change]:
    for key, value in new.items():
        yield from changes(old[key], value, (*keys, key)) if key in old else [Change((*keys, key), value)]
    yield from (Change((*keys, key), removes=True) for key in old if key not in new)


def _in_list(old: list[Any], new: list[Any], keys: Keys) -> Iterator[Change]:
    waiting, gone = list(new), []
    for place, item in enumerate(old):
        if waiting and (same(item, waiting[0]) or (_are_alike(item, waiting[0]) and waiting[0] not in old[place:])):
            yield from changes(item, waiting.pop(0), (*keys, place))
        else:
            gone.append(place)
    yield from (Change((*keys, place), item) for place, item in enumerate(waiting, len(old)))
    yield from (Change((*keys, place), removes=True) for place in reversed(gone))


def _are_alike(one: Any, other: Any) -> bool:
    return isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys()
