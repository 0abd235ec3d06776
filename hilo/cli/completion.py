"""`hilo completion`: a script for the shell, and the words that it offers at each Tab."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from hilo.cli.output import say
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home

# Each passes the words up to the cursor, and takes every line of the answer as plain text.
_SCRIPTS = {
    "bash": """\
_hilo() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <("$1" completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _hilo hilo""",
    "zsh": """\
_hilo() {
  local -a offers
  offers=(${(f)"$(hilo completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#offers )); then compadd -a offers; else _files; fi
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _hilo hilo""",
    "fish": """\
function __hilo_offers
  set -l typed (commandline -ct)
  set -l offers (hilo completion fish -- (commandline -opc)[2..] "$typed" 2>/dev/null)
  if set -q offers[1]; printf '%s\\n' $offers; else; __fish_complete_path "$typed"; end
end
complete -c hilo -f -a '(__hilo_offers)'""",
}


def completion_command(
    context: typer.Context,
    shell: Annotated[str | None, typer.Argument(help="bash, zsh or fish. Default: the one in SHELL.")] = None,
    typed: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
) -> None:
    """Print a script that completes commands, options, agents and projects.

    \b
    In ~/.bashrc:                   eval "$(hilo completion bash)"
    In ~/.zshrc:                    eval "$(hilo completion zsh)"
    In ~/.config/fish/config.fish:  hilo completion fish | source
    """
    if (shell := (shell or Path(os.environ.get("SHELL", "")).name).lower()) not in _SCRIPTS:
        raise UsageError(f"There is no completion for the shell {shell[:40]!r}.", "Name bash, zsh or fish.")
    if not typed:
        say(_SCRIPTS[shell])
        return
    with suppress(HiloError):  # a Tab is no place for an error
        for offer in _offers(context.find_root().command, typed[:-1], typed[-1]):
            if offer.startswith(typed[-1]) and offer.isprintable():
                say(offer)


def _offers(command: Any, before: list[str], begun: str) -> Iterable[str]:
    path, given, awaited, position = list[str](), dict[str, str](), None, 0
    for word in (it for it in before if it != "="):  # bash splits --agent=NAME into three
        options = {name: it for it in command.params if it.param_type_name == "option" for name in it.opts}
        if awaited:
            given[awaited.name], awaited = word, None
        elif word in options:
            awaited = None if options[word].is_flag else options[word]
        elif word in getattr(command, "commands", ()):
            command = command.commands[word]
            path.append(word)
        elif not word.startswith("-"):
            position += 1
    if not awaited and begun.startswith("-"):
        shown = (it for it in command.params if it.param_type_name == "option" and not it.hidden)
        return [name for it in shown for name in (*it.opts, *it.secondary_opts) if name.startswith("--")] + ["--help"]
    if not awaited and hasattr(command, "commands"):
        return list(command.commands)
    arguments = [it for it in command.params if it.param_type_name == "argument"]
    repeated = [it for it in arguments if it.nargs == -1]
    parameter = awaited or next(iter([*arguments[position:], *repeated]), None)
    return _values(path, parameter, position, given.get("home")) if parameter else ()


def _values(path: list[str], parameter: Any, position: int, home: str | None) -> Iterable[str]:
    names_an_agent = path[0:1] == ["agent"] and path[1:] != ["add"] and position == 0
    if parameter.name in ("agent", "agents") or (names_an_agent and parameter.name in ("name", "words")):
        return Home.open(home).agent_names()
    if parameter.name in ("project", "into") and parameter.metavar not in ("DIR", "PATH"):
        return _project_names(Home.open(home))
    return _SCRIPTS if parameter.name == "shell" else ()


def _project_names(home: Home) -> list[str]:
    from hilo.home import database
    from hilo.memory.projects.catalog import Projects

    with database.connect(home, wait=0.1) as db:
        return sorted(it.name for it in Projects.load(db))
