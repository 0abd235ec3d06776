"""The settings of shared trees: who may use each, and how a host names it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from hilo.errors import HiloError
from hilo.home.layout import AGENT_NAME, Home
from hilo.home.settings_file import Settings, load

SHARE_FOLDERS = ("workspaces", "users")

_Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda it: it.replace(",", " ").split() if isinstance(it, str) else it)
]
_Texts = Annotated[tuple[str, ...], BeforeValidator(lambda it: [it] if isinstance(it, str) else it)]


def _folders(projects: tuple[str, ...]) -> tuple[str, ...]:
    if not all(project.startswith(("/", "~/")) and project.isprintable() for project in projects):
        raise ValueError("write each folder from / or ~/")
    return projects


class WorkspaceSettings(Settings):
    agents: _Names = Field((), description="the agents that read and write this memory")
    projects: Annotated[_Texts, AfterValidator(_folders)] = Field(
        (), description="the folders whose sessions belong to it"
    )


class UserSettings(Settings):
    agents: _Names = Field((), description="the agents that this person lets read and write their memory")
    host_ids: _Texts = Field((), description="what hosts call this person, besides the folder's name")


@dataclass(frozen=True)
class Share:
    root: Path
    settings: WorkspaceSettings | UserSettings

    @property
    def name(self) -> str:
        return self.root.name

    @property
    def agents(self) -> tuple[str, ...]:
        return self.settings.agents

    @property
    def claims(self) -> tuple[str, ...]:
        """The project folders, or the hosts' user ids, that select this share."""
        return self.settings.projects if isinstance(self.settings, WorkspaceSettings) else self.settings.host_ids


@dataclass(frozen=True)
class Shares:
    workspaces: list[Share]
    users: list[Share]
    # Why settings files do not load. No agent can use such a share until its file is mended.
    problems: list[HiloError]

    def of_agent(self, name: str) -> list[Share]:
        return [share for share in (*self.workspaces, *self.users) if name in share.agents]


def settings_file(root: Path) -> Path:
    return root / f"{root.parent.name.removesuffix('s')}.yaml"


def load_share(root: Path) -> Share:
    if root.parent.name == "workspaces":
        return Share(root, load(WorkspaceSettings, settings_file(root)))
    return Share(root, load(UserSettings, settings_file(root)))


def load_shares(home: Home) -> Shares:
    shares = Shares([], [], [])
    for folder, found in zip(SHARE_FOLDERS, (shares.workspaces, shares.users), strict=True):
        for root in sorted((home.root / folder).glob("*")):
            try:
                if AGENT_NAME.fullmatch(root.name) and settings_file(root).is_file():
                    found.append(load_share(root))
            except HiloError as error:
                shares.problems.append(error)
    return shares
