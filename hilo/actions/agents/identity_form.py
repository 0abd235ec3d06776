"""Editing identity sections from a form, which may be older than the files."""

from dataclasses import dataclass
from pathlib import Path

from hilo.actions.agents.identity import section_file
from hilo.actions.agents.settings import set_agent_settings
from hilo.errors import HiloError, UsageError
from hilo.home import locks
from hilo.home.files import read_text, write_atomically
from hilo.home.layout import Home
from hilo.home.settings import agent_settings, node_settings
from hilo.memory.credentials import redact
from hilo.memory.etags import etag_of
from hilo.memory.paths import folded
from hilo.recall.identity import RESERVED, files_in
from hilo.text import lines
from hilo.text.lines import plain

MAX_SECTION_CHARS = 100_000


@dataclass(frozen=True)
class Editable:
    name: str
    # global; for an agent, own, override, inherited; or new
    origin: str
    text: str  # with credentials masked
    etag: str


class StaleSectionError(HiloError):
    def __init__(self, current: Editable) -> None:
        super().__init__(f"The section {current.name} has changed since you opened it.", "Nothing was saved.")
        self.current = current


def section_names(home: Home, agent: str | None) -> dict[str, str]:
    """Each section's name, with its origin as in `Editable`."""
    shared, own = files_in(home.root / "identity"), files_in(_folder(home, agent))
    return {name: _origin(agent, name in own, name in shared) for name in sorted({*shared, *own} - {RESERVED})}


def editable(home: Home, agent: str | None, name: str) -> Editable:
    own, shared = section_file(_folder(home, agent), name), section_file(home.root / "identity", name)
    origin, text = _origin(agent, own.is_file(), shared.is_file()), _exact(own, shared)
    return Editable(folded(own.stem), origin, _masked(home, text), etag_of(f"{origin}\n{text}"))


def save_section(home: Home, agent: str | None, name: str, text: str, etag: str) -> None:
    """Save a section. Saved for an agent, it becomes that agent's own and overrides the global one."""
    if len(text) > MAX_SECTION_CHARS or not text.strip() or "\0" in text:
        raise UsageError(f"A section is text of 1 to {MAX_SECTION_CHARS:,} characters.", "Nothing was saved.")
    with locks.hold(home.lock_file("identity"), "saving an identity section"):
        own, current = _unchanged(home, agent, name, etag)
        exact = _exact(own, section_file(home.root / "identity", name))
        text = lines.unmasked(plain(text).removesuffix("\n") + "\n", current.text, exact)
        if text.count("[redacted ") > exact.count("[redacted "):
            raise UsageError("A line with a masked credential was changed.", f"Edit that line in {own} itself.")
        write_atomically(
            own.resolve(), lines.in_style_of(own.read_bytes().decode() if own.is_file() else None, text).encode()
        )
    if agent and agent_settings(home, agent).identity == "global":
        set_agent_settings(home, [agent], {"identity": "override"})


def remove_section(home: Home, agent: str | None, name: str, etag: str) -> None:
    with locks.hold(home.lock_file("identity"), "saving an identity section"):
        _unchanged(home, agent, name, etag)[0].unlink(missing_ok=True)


def _unchanged(home: Home, agent: str | None, name: str, etag: str) -> tuple[Path, Editable]:
    if (current := editable(home, agent, name)).etag != etag:
        raise StaleSectionError(current)
    return section_file(_folder(home, agent), name), current


def _folder(home: Home, agent: str | None) -> Path:
    return (home.agent_folder(agent) if agent else home.root) / "identity"


def _origin(agent: str | None, has_own: bool, has_global: bool) -> str:
    if not has_own:
        return "inherited" if has_global else "new"
    return "global" if not agent else "override" if has_global else "own"


def _exact(*files: Path) -> str:
    return next((read_text(file) for file in files if file.is_file()), "")


def _masked(home: Home, text: str) -> str:
    return redact(text, frozenset(node_settings(home).cleared_findings))
