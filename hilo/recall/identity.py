"""Identity: sections that the owner writes by hand. They lie outside every tree, so no run or index touches them."""

from dataclasses import dataclass
from pathlib import Path

from hilo.errors import HiloError
from hilo.home.files import read_text
from hilo.memory.agent import Agent
from hilo.memory.paths import folded, is_markdown

RESERVED = "memory"


@dataclass(frozen=True)
class IdentitySection:
    name: str
    origin: str  # global or agent
    file: Path
    text: str


@dataclass(frozen=True)
class Identity:
    mode: str
    sections: list[IdentitySection]
    warnings: list[str]


def folder_of(agent: Agent, origin: str) -> Path:
    return (agent.home.root if origin == "global" else agent.tree.root) / "identity"


def files_in(folder: Path) -> dict[str, Path]:
    """The folder's files by section name, which is the file's name in lower case, without its suffix."""
    files = (file for file in sorted(folder.glob("[!.]*")) if is_markdown(file.name))
    return {folded(file.stem): file for file in files}


def identity_of(agent: Agent, harness: str | None = None) -> Identity:
    own = files_in(folder_of(agent, "agent"))
    by_harness = dict(setting.split(":") for setting in agent.settings.identity_by_harness)
    mode = by_harness.get(harness or "") or agent.settings.identity or ("override" if own else "global")
    if mode == "off":
        return Identity(mode, [], [])
    chosen = {name: ("global", file) for name, file in files_in(folder_of(agent, "global")).items()}
    if mode == "override":
        chosen |= {name: ("agent", file) for name, file in own.items()}
    sections, warnings = [], []
    for name, (origin, file) in sorted(chosen.items()):
        try:
            if name == RESERVED:
                raise HiloError(f"{file} is not used: the name `memory` is reserved.", "Rename it.")
            sections.append(IdentitySection(name, origin, file, agent.tree.masked(read_text(file))))
        except HiloError as error:
            warnings.append(str(error))
    return Identity(mode, sections, warnings)
