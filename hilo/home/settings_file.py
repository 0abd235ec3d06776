"""Reading, checking and editing a YAML settings file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

import yaml

from hilo.errors import HiloError, UsageError
from hilo.home.files import read_text
from hilo.home.setting_values import Reading

MAX_SETTINGS_CHARS = 200_000
_UNSET = ("", "~", "null")
# The C loader is many times as fast. Edits use the Python one, because they need positions in characters.
_FAST_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def setting(default: Any, meaning: str, *readings: Reading, when_set: Reading | None = None) -> Any:
    """A field of `Settings`. Its value passes through each reading in turn, and through `when_set` if it is new."""
    metadata = {"meaning": meaning, "readings": readings, "when_set": (when_set,) if when_set else ()}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    # The next step for a file that has lost all its values. The defaults would spend, share or rotate unasked.
    when_emptied: ClassVar[str] = "Put it back from a backup, or write `agents: []` in it."
    # The one setting that may be written into such a file.
    chosen_first: ClassVar[str | None] = None

    def as_json(self) -> dict[str, Any]:
        return {key: list(value) if isinstance(value, tuple) else value for key, value in vars(self).items()}

    def described(self) -> list[tuple[str, str, str]]:
        """Each setting's key, value and meaning."""
        values = self.as_json()
        return [(it.name, as_written(values[it.name]), it.metadata["meaning"]) for it in fields(self)]


S = TypeVar("S", bound=Settings)


def load(kind: type[S], file: Path) -> S:
    return parsed(kind, read_text(file), file)


def parsed(kind: type[S], text: str, file: Path) -> S:
    return cast(S, _parsed(cast(Any, kind), text, file))


def written_values(text: str, file: Path) -> dict[str, object]:
    """The file's values as written, before validation."""
    return {key: _plain(value) for key, (_, value) in _entries(text, file, _FAST_LOADER).items()}


def render(settings: Settings) -> str:
    """Every value written out, under a comment that says what it does."""
    return "\n".join(f"# {meaning}\n{key}: {value}\n" for key, value, meaning in settings.described())


def with_changes(kind: type[S], changes: Mapping[str, object]) -> S:
    """The defaults with these changes, which may be text as typed on a command line."""
    try:
        return _validated(kind, {spelling(key): value for key, value in changes.items()}, newly_set=True)
    except ValueError as problem:
        raise UsageError(f"{problem}.", "Nothing was changed.") from None


def edited(kind: type[Settings], file: Path, changes: Mapping[str, object]) -> str:
    """The file's text with only these keys changed. The owner's comments and order stay."""
    wanted = with_changes(kind, changes).as_json()
    text = read_text(file)
    if kind.chosen_first not in {spelling(key) for key, value in changes.items() if _is_set(value)}:
        _refuse_emptied(kind, written_values(text, file), file)
    for key in map(spelling, changes):
        if found := _entries(text, file).get(key):
            start, end = found[0].start_mark.index, found[1].end_mark.index
            spanned = text[start:end]
            text = f"{text[:start]}{key}: {as_written(wanted[key])}{spanned[len(spanned.rstrip()) :]}{text[end:]}"
        else:
            text = f"{text.rstrip()}\n{key}: {as_written(wanted[key])}\n"
    parsed(kind, text, file)
    return text


@lru_cache(maxsize=4096)
def _parsed(kind: type[Settings], text: str, file: Path) -> Settings:
    try:
        settings = _validated(kind, values := written_values(text, file))
    except ValueError as problem:
        raise HiloError(f"{file}: {problem}.", "Correct it in that file.") from None
    _refuse_emptied(kind, values, file)
    return settings


def _refuse_emptied(kind: type[Settings], values: Mapping[str, object], file: Path) -> None:
    if not (any(map(_is_set, values.values())) if kind.chosen_first else values):
        raise HiloError(f"{file} is empty: it holds no settings.", kind.when_emptied.format(name=file.parent.name))


def _is_set(value: object) -> bool:
    return value is not None and str(value).strip().lower() not in _UNSET


def _entries(text: str, file: Path, loader: Any = yaml.BaseLoader) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    if len(text) > MAX_SETTINGS_CHARS:
        raise HiloError(f"{file} is above {MAX_SETTINGS_CHARS:,} characters.", "Keep only settings in it.")
    try:
        # Values stay text until their setting reads them: YAML's own guesses turn 12:30 into 750.
        document = yaml.compose(text, loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{file}:{mark.line + 1}" if mark else str(file)
        problem = getattr(error, "problem", None) or "it cannot be parsed"
        raise HiloError(f"{where} is not valid YAML: {problem}.", "Write one `key: value` per line.") from None
    if document is None:
        return {}
    if not isinstance(document, yaml.MappingNode):
        raise HiloError(f"{file} holds no settings.", "Write one `key: value` per line.")
    entries = {}
    for key, value in document.value:
        if (name := spelling(str(key.value))) in entries:
            raise HiloError(f"{file}:{key.start_mark.line + 1} sets {name} a second time.", "Keep one of the two.")
        entries[name] = (key, value)
    return entries


def _plain(node: yaml.Node) -> object:
    return [item.value for item in node.value] if isinstance(node, yaml.SequenceNode) else node.value


def _validated(kind: type[S], values: Mapping[str, object], newly_set: bool = False) -> S:
    known, given = {it.name: it.metadata for it in fields(kind)}, {}
    for key, value in values.items():
        if key not in known:
            from difflib import get_close_matches

            similar = get_close_matches(key, known, n=1)
            hint = f"did you mean {similar[0]}?" if similar else f"there are {', '.join(known)}"
            raise ValueError(f"{key!r} is not a setting ({hint})")
        if _is_set(value):
            try:
                for read in (*known[key]["readings"], *(known[key]["when_set"] if newly_set else ())):
                    given[key] = value = read(value)
            except ValueError as reason:
                # The value is not repeated: it may be a key pasted in the wrong place.
                raise ValueError(f"{key} is wrong: {reason}") from None
    return kind(**given)


def spelling(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def as_written(value: Any) -> str:
    plain = isinstance(value, str) and yaml.safe_dump(value) == f"{value}\n...\n" and ":" not in value
    return value if plain else json.dumps(value, ensure_ascii=False)
