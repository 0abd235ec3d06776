"""The formats of hosts' settings files.

Libraries that write a whole document back move or drop what is not ours. So each editor here splices only the text
of one change, and a library that had no part in the edit reads the result.
"""

import copy
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hilo.hosts.settings.formats import json_text, toml_text, yaml_text
from hilo.hosts.settings.formats.changes import Change, changes, same

# A parser raises ValueError, whose text never quotes the file: it may hold keys.
Parser = Callable[[str], Any]


class EditError(Exception):
    """The editor could not make the text say what was wanted and nothing else."""


@dataclass(frozen=True)
class Format:
    name: str
    edit: Callable[[str, Change], str]
    # One for each version of the format, oldest first.
    parsers: tuple[Parser, ...]

    def load(self, text: str) -> Any:
        return self._read(text)[0]

    def holds(self, text: str, wanted: Any) -> bool:
        try:
            return same(self.load(text), wanted)
        except ValueError:
            return False

    def edited(self, text: str, wanted: Any) -> str:
        """The text, changed to hold `wanted`. The parser that read the old text has read the new one back."""
        old, parser = self._read(text)
        try:
            for change in changes(old, wanted):
                text = self.edit(text, change)
            if same(parser(text), wanted):
                return text
        except (LookupError, ValueError, RecursionError) as error:
            raise EditError from error
        raise EditError

    def _read(self, text: str) -> tuple[Any, Parser]:
        errors = []
        for parser in self.parsers:
            try:
                return parser(text), parser
            except ValueError as error:
                errors.append(error)
        raise errors[-1]


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}") from None


def _parse_json5(text: str) -> Any:
    return copy.deepcopy(_parsed_json5(text))


@lru_cache(32)
def _parsed_json5(text: str) -> Any:
    """The library is slow, and one `connect` reads the same text a dozen times."""
    import json5

    try:
        return json5.loads(text) if text.strip() else {}
    except ValueError as error:
        raise ValueError(re.sub(r"(?s)<string>:(\d+).*", r"line \1", str(error))) from None


def _parse_toml_1_0(text: str) -> Any:
    import tomllib

    return tomllib.loads(text)


def _parse_toml_1_1(text: str) -> Any:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        return tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        raise ValueError(f"line {error.line}" if hasattr(error, "line") else "a key is given twice") from None


def _parse_yaml(text: str) -> Any:
    """Parse with libyaml where it is installed, as a check on the editor, which uses PyYAML's own parser."""
    import yaml

    try:
        document = yaml.load(text, yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"line {mark.line + 1}" if mark else "a character that it does not allow") from None
    except ValueError:
        raise ValueError("a date or a number that cannot be") from None
    return {} if document is None else document


JSON = Format("JSON", json_text.edited, (_parse_json,))
JSONC = Format("JSON", json_text.edited, (_parse_json, _parse_json5))  # with comments
JSON5 = Format("JSON5", json_text.edited, (_parse_json5,))
TOML = Format("TOML", toml_text.edited, (_parse_toml_1_0, _parse_toml_1_1))
YAML = Format("YAML", yaml_text.edited, (_parse_yaml,))
