"""A step, and the text in which it is stored as a message of role `tool`.

    $ make migrate
    # Apply the new migrations
    failed (exit 2)
    ! ERROR: relation "ledger_rows" does not exist

A command's lines are marked: `$` the command, `#` its purpose, `:` a commit's or pull request's message, `!` an error
and `>` a conclusion that it printed. An edit is one line for each file, `Edited src/ledger.py`, and a link is
`Pull request URL`.
"""

import posixpath
import re
from dataclasses import dataclass
from typing import Literal, Self, cast

from hilo.text.patterns import regex

Kind = Literal["command", "edit", "link"]
# `declined`: the owner or a rule refused it. `started`: it went on in the background. `ran`: the host gave no outcome.
Outcome = Literal["ok", "failed", "declined", "interrupted", "started", "ran"]

# The opening of the agent's message that holds a plan which the owner accepted.
APPROVED_PLAN = "Plan, approved by the owner:"
_EDITED, _LINK = "Edited ", "Pull request "
_ENTERS = regex(r"""(?:\b(?:cd|pushd)| -C) (?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))""")
_OUTCOME = regex(r"^(ok|failed|declined|interrupted|started|ran)(?: \(exit (-?\d{1,10})\))?$", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    """One thing that the agent did. No field holds a line break."""

    kind: Kind
    command: str = ""
    outcome: Outcome = "ok"
    exit_code: int | None = None
    purpose: str = ""
    message: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    printed: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return self.outcome == "failed"

    def folders(self, start: str) -> list[str]:
        """The folders that the step names as places of work, where it was taken in the folder `start`."""
        entered = (next(filter(None, it)) for it in _ENTERS.findall(self.command))
        named = [*entered, *(it.rpartition("/")[0] for it in self.paths if it.startswith(("/", "../")))]
        return [it if it.startswith("~/") else posixpath.join(start, it) for it in named]

    @property
    def text(self) -> str:
        if self.kind == "edit":
            return "\n".join(_EDITED + path for path in self.paths)
        if self.kind == "link":
            return _LINK + self.printed[0]
        lines = [
            f"$ {self.command}",
            *([f"# {self.purpose}"] if self.purpose else []),
            *(f": {line}" for line in self.message),
            f"{self.outcome} (exit {self.exit_code})" if self.exit_code else self.outcome,
            *(f"! {line}" for line in self.errors),
            *(f"> {line}" for line in self.printed),
        ]
        return "\n".join(lines)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """The step that a stored text records; None if the text is no step's, as after it is pruned."""
        lines = text.split("\n")

        def marked(mark: str) -> tuple[str, ...]:
            return tuple(line.removeprefix(mark) for line in lines if line.startswith(mark))

        if text.startswith(_EDITED):
            return cls("edit", paths=marked(_EDITED))
        if text.startswith(_LINK):
            return cls("link", printed=marked(_LINK))
        if not text.startswith("$ "):
            return None
        ending = _OUTCOME.search(text)
        return cls(
            kind="command",
            command=lines[0].removeprefix("$ "),
            outcome=cast("Outcome", ending[1]) if ending else "ran",
            exit_code=int(ending[2]) if ending and ending[2] else None,
            purpose="".join(marked("# ")),
            message=marked(": "),
            errors=marked("! "),
            printed=marked("> "),
        )
