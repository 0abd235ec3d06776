"""The formats of hosts' settings files, read and written back as near to how they were as their libraries allow."""

import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Format:
    name: str
    # Raises ValueError, whose text never quotes the file: it may hold keys.
    load: Callable[[str], Any]
    # Takes the document and the text that it was loaded from.
    dump: Callable[[Any, str], str]


def _load_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}") from None


def _load_json5(text: str) -> Any:
    import json5

    try:
        return json5.loads(text)
    except ValueError as error:
        raise ValueError(re.sub(r"(?s)<string>:(\d+).*", r"line \1", str(error))) from None


def _dump_json(document: Any, original: str) -> str:
    indent = re.search(r"^[ \t]+(?=\S)", original, re.MULTILINE)
    end = "\n" if original.endswith("\n") or not original else ""
    return json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False) + end


def _load_toml(text: str) -> Any:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(f"line {error.line}" if hasattr(error, "line") else "a key is given twice") from None


def _yaml(original: str) -> Any:
    from ruamel.yaml import YAML

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 100_000
    if re.search(r"^( *)\w[^\n#]*:\n\1 +- ", original, re.MULTILINE):
        yaml.indent(sequence=4, offset=2)
    if re.search(r": null$", original, re.MULTILINE):
        yaml.Representer = type("Spelled", (yaml.Representer,), {})
        yaml.Representer.add_representer(
            type(None), lambda it, _: it.represent_scalar("tag:yaml.org,2002:null", "null")
        )
    return yaml


def _load_yaml(text: str) -> Any:
    from ruamel.yaml.error import YAMLError

    try:
        document = _yaml(text).load(text)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"line {mark.line + 1}" if mark else "a character that it does not allow") from None
    return {} if document is None else document


def _dump_yaml(document: Any, original: str) -> str:
    # A file of nothing but comments loads as no document, so there is nothing for them to hang on.
    only_comments = all(line.lstrip()[:1] in ("", "#") for line in original.split("\n"))
    _yaml(original).dump(document, written := io.StringIO())
    return (original.rstrip() + "\n" if only_comments and original.strip() else "") + written.getvalue()


JSON = Format("JSON", _load_json, _dump_json)
JSON5 = Format("JSON5", _load_json5, _dump_json)
TOML = Format("TOML", _load_toml, lambda document, _: document.as_string())
YAML = Format("YAML", _load_yaml, _dump_yaml)
