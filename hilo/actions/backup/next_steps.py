"""What a restored home still needs from its owner."""

from collections.abc import Iterator

from hilo.actions.backup.manifest import Manifest
from hilo.capture import sources
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.keys import api_key
from hilo.home.layout import Home
from hilo.home.settings import VARIABLE_NAME, agent_settings, node_settings
from hilo.memory.credentials import redact
from hilo.memory.notes_folders.tree import load_all
from hilo.memory.tree import Tree


def next_steps(home: Home, manifest: Manifest) -> list[str]:
    steps, wanted = [], set(manifest.keys)
    try:
        node = node_settings(home)
        wanted.update(node.notify)
        if node.backup_command:
            steps.append(f"Check backup_command, which runs after each backup: {redact(node.backup_command)}")
    except HiloError as error:
        steps.append(str(error))
    for name in home.agent_names():
        try:
            settings = agent_settings(home, name)
            if settings.connection == "claude-api":
                wanted.add(settings.api_key_env)
        except HiloError as error:
            steps.append(str(error))
        steps += _missing_sources(home, name)
        steps.append(f"Build the index, for search by meaning: hilo index -a {name}")
    missing = (name for name in sorted(wanted) if VARIABLE_NAME.fullmatch(name) and not api_key(home, name))
    steps += (f"Store a key, since no archive holds one: hilo key set {name}" for name in missing)
    steps.append(f"Start the daemon: hilo daemon {'start' if home.service_file.is_file() else 'install'}")
    return steps


def _missing_sources(home: Home, name: str) -> Iterator[str]:
    with database.connect(home) as db:
        for source in sources.of_agent(db, name):
            if not (source.is_export or source.path.exists()):
                yield f"A source of {name} at {sources.missing(source.path)}"
    for folder in load_all(Tree(home.agent_folder(name)))[0]:
        if not folder.memory.is_dir():
            yield f"A source of {name} at {sources.missing(folder.memory)}"
