"""The command that has the agent save memories. A file that the owner wrote or edited is left alone."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from hilo.errors import HiloError
from hilo.home.files import read_text
from hilo.home.layout import Home
from hilo.hosts.settings.host_files import Edit, text_of
from hilo.text.lines import plain

# For hosts that have a /learn built in, which writes skills.
BESIDE_THEIR_LEARN = "/remember"
_DESCRIPTION = "Save the given text, or what this conversation has taught, to long-term memory"
# The digest of the rest of the file tells an older Hilo's text from an edited one.
_SEAL = "# Written by hilo connect, which leaves it alone once it is edited: "
_SEAL_LINE = re.compile(rf"^{_SEAL}\w+\n", re.MULTILINE)


@dataclass(frozen=True)
class LearnCommand:
    # The command as the owner types it.
    name: str
    file: Path
    text: str
    # Where else the host would find a command of that name.
    rivals: tuple[Path, ...] = ()

    def connecting(self) -> Edit:
        return Edit(self.file, None, None) if self.theirs() else Edit(self.file, text_of(self.file), self.text)

    def disconnecting(self, home: Home) -> Edit:
        return Edit(self.file, None if self._is_taken() else text_of(self.file), None)

    def theirs(self) -> Path | None:
        return self.file if self._is_taken() else next((it for it in self.rivals if it.exists()), None)

    def notice(self) -> str | None:
        if file := self.theirs():
            return f"{self.name} stays as you have it: {file} is your own or was edited."
        return None

    def _is_taken(self) -> bool:
        try:
            text = text_of(self.file)
        except (HiloError, OSError):
            return True
        return text is not None and not _is_as_sealed(plain(text))


def skill(name: str, folder: Path, *other_folders: Path) -> LearnCommand:
    """`name` starts with the sign that calls a skill in that host."""
    file, *rivals = (it / "skills" / name[1:] / "SKILL.md" for it in (folder, *other_folders))
    return LearnCommand(name, file, command_text(f"name: {name[1:]}"), tuple(rivals))


def command_text(fields: str, ending: str = "", opening: str = "") -> str:
    instructions = read_text(Path(__file__).with_name("learn.md"))
    front_matter = f"{fields}\ndescription: {_DESCRIPTION}".lstrip()
    return _sealed(f"---\n{front_matter}\n---\n\n{opening}{instructions}{ending}")


def _is_as_sealed(text: str) -> bool:
    rest, seals = _SEAL_LINE.subn("", text)
    return seals == 1 and _sealed(rest) == text


def _sealed(text: str) -> str:
    return text.replace("\n---\n", f"\n{_SEAL}{hashlib.sha256(text.encode()).hexdigest()[:12]}\n---\n", 1)
