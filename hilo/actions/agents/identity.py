"""Editing identity sections."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from hilo.errors import HiloError, UsageError
from hilo.home.files import make_folder, write_atomically
from hilo.memory.paths import folded
from hilo.recall.identity import RESERVED, files_in


def section_file(folder: Path, name: str) -> Path:
    """The file of the named section, whether or not it exists."""
    name = re.sub(r"\.(md|markdown)$", "", name, flags=re.IGNORECASE)
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise UsageError(f"{name[:80]!r} cannot be a section's name.", "Use letters, digits and dashes, such as voice.")
    if folded(name) == RESERVED:
        raise UsageError("The name `memory` is reserved for Hilo's own instructions.", "Choose another.")
    return files_in(folder).get(folded(name), folder / f"{name}.md")


def replace_section(file: Path, content: str) -> None:
    if not content.strip():
        raise UsageError("There is no text on stdin.", f"Nothing was changed. To drop the section, delete {file}.")
    write_atomically(file.resolve(), content.encode())


def open_in_editor(file: Path) -> None:
    make_folder(file.parent)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.run(f"{editor} {shlex.quote(str(file))}", shell=True, check=False).returncode:
        raise HiloError(f"The editor ({editor}) failed.", f"Set EDITOR, or edit {file} yourself.")
