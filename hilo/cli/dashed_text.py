"""Text that starts with a dash, such as a bullet, on a command line."""

import re
from typing import Any

# The names that commands give their free text.
_FREE_TEXT = frozenset({"text", "query", "prompt", "target", "description", "conversation"})
_LIKE_AN_OPTION = re.compile(r"--?[A-Za-z][A-Za-z0-9_-]*(?:=\S*)?")


def with_text_apart(command: Any, words: list[str]) -> list[str]:
    """Move a command's free text behind `--`. A word that looks like an option stays one, so a typo is refused."""
    if hasattr(command, "commands"):
        inner = command.commands.get(words[0]) if words else None
        return [words[0], *with_text_apart(inner, words[1:])] if inner else words
    arguments = {it.name for it in command.params if it.param_type_name == "argument"}
    if not (arguments & _FREE_TEXT or command.context_settings.get("allow_extra_args")):
        return words
    valued = {name for it in command.params if it.param_type_name == "option" and not it.is_flag for name in it.opts}
    flags = "".join(name[1] for it in command.params for name in it.opts if len(name) == 2 and name not in valued)
    options, text, rest = list[str](), list[str](), iter(words)
    for word in rest:
        if word == "--":
            text += rest
        elif word in valued or (word[:1] == "-" and f"-{word[1:].lstrip(flags)}" in valued):  # -a NAME, or -ya NAME
            if (value := next(rest, None)) is None:
                return [*options, word]  # the parser says what is missing
            options += [word, value]
        elif _LIKE_AN_OPTION.fullmatch(word) or word.partition("=")[0] in valued:
            options.append(word)
        else:
            text.append(word)
    return [*options, "--", *text]
