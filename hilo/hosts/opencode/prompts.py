"""Telling the owner's words from what OpenCode stores with them, unmarked, as one prompt."""

import re

from hilo.capture.readers.injected import without_memory

# Version 2 writes this for each attached file when it copies a session of version 1.
_LOST_ATTACHMENT = re.compile(r"(?:\A|\n\n)\[Attachment unavailable after migration: [^\n]*\]$", re.MULTILINE)
_ATTACHED_FILE = re.compile(r'(?:\A|\n\n)<file name="[^\n]*">\n')
# The built-in commands' texts: how each begins, and what stands before and after the owner's arguments.
_COMMANDS = {
    "init": ("Create or update `AGENTS.md` for this repository.", "(honor these):\n", "\n\n## How to investigate"),
    "review": ("You are a code reviewer. Your job is to review code", "\n---\n\nInput: ", "\n\n---\n"),
    "schedule": ("Manage scheduled prompts for this session.", "\n\nRequest: ", "\n\nUse the schedule tools"),
}
# A skill that is called as a command ends with this, and the arguments follow.
_SKILLS_END = re.compile(
    r"^Base directory for this skill: [^\n]*/([^/\n]+)\nRelative paths in this skill [^\n]*", re.MULTILINE
)


def typed_in(prompt: str) -> str:
    words = without_memory(_LOST_ATTACHMENT.sub("", prompt))
    if words.endswith("\n</file>"):
        words = _ATTACHED_FILE.split(words, maxsplit=1)[0].strip()
    for name, (opening, before, after) in _COMMANDS.items():
        if words.startswith(opening) and before in words:
            return _command(name, words.partition(before)[2].partition(after)[0])
    return _command(end[1], words[end.end() :]) if (end := _SKILLS_END.search(words)) else words


def _command(name: str, arguments: str) -> str:
    return f"/{name} {arguments.strip()}".strip()
