"""What Copilot's shell tools answer, in its transcript and to its hooks."""

import re

SHELLS = ("bash", "powershell")
# Copilot's own line after the output. What hooks have added comes after it.
_ENDING = re.compile(r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>")
_GOING_ON = re.compile(r"<command (?:started in (?:detached )?background )?with shellId: ([^\s>]+)[^<>]*>")


def ending(answer: str) -> tuple[str, int | None]:
    """What the command printed, and its exit code if it has ended."""
    last = [*_ENDING.finditer(answer)][-1:]
    return (answer[: last[0].start()], int(last[0][1])) if last else (answer, None)


def background_shell(answer: str) -> str | None:
    """The name of the shell in which the command goes on."""
    return found[1] if (found := _GOING_ON.search(answer)) else None
