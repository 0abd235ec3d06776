"""The settings of shared trees: who may use each, and how a host names it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hilo.errors import HiloError
from hilo.home.layout import AGENT_NAME, Home
from hilo.home.setting_values import texts, words
from hilo.home.settings_file import Settings, load, setting

SHARE_FOLDERS = ("workspaces", "users")


def _names(value: object) -> tuple[str, ...]:
    return words(value.replace(",", " ") if isinstance(value, str) else value)


def _one_or_more(value: object) -> tuple[str, ...]:
    return texts([value] if isinstance(value, str) else value)


def _folders(projects: tuple[str, ...]) -> tuple[str, ...]:
    if not all(project.startswith(("/", "~/")) and project.isprintable() for project in projects):
        raise ValueError("write each folder from / or ~/")
    return projects


@dataclass(frozen=True)
class WorkspaceSettings(Settings):
    agents: tuple[str, ...] = setting((), "the agents that read and write this memory", _names)
    projects: tuple[str, ...] = setting((), "the folders whose sessions belong to it", _one_or_more, _folders)


@dataclass(frozen=True)
class UserSettings(Settings):
    agents: tuple[str, ...] = setting((), "the agents that this person lets read and write their memory", _names)
    host_ids: tuple[str, ...] = setting((), "what hosts call this person, besides the folder's name", _one_or_more)


class Share(NamedTuple):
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


class Shares(NamedTuple):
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
