"""Credentials outside keys/. Those of `notify` stay out of an archive; those in the owner's files are named."""

import hashlib
from collections.abc import Iterator

from hilo.home.layout import CONFIG, Home
from hilo.home.settings import VARIABLE_NAME, NodeSettings, node_settings
from hilo.home.settings_file import edited
from hilo.text.display import count, first_few


def config_without_urls(home: Home) -> tuple[bytes, list[str]]:
    """config.yaml with the name of a key in place of each `notify` URL, and a remark on that."""
    names = notify_key_names(home)
    if not names:
        return home.config_file.read_bytes(), []
    targets = [names.get(target, target) for target in node_settings(home).notify]
    text = edited(NodeSettings, home.config_file, {"notify": targets})
    for url, name in names.items():
        text = text.replace(url, name)  # a comment may repeat it
    remark = (
        f"The archive's {CONFIG} has a key's name in place of each URL in `notify`, since URLs may hold tokens: "
        f"{', '.join(names.values())}. After a restore elsewhere, store each URL with `hilo key set NAME`."
    )
    return text.encode(), [remark]


def notify_key_names(home: Home) -> dict[str, str]:
    """Each URL with the name that stands for it. The name follows from the URL, so a restore can pair them again."""
    urls = (target for target in node_settings(home).notify if not VARIABLE_NAME.fullmatch(target))
    return {url: f"NOTIFY_{hashlib.sha256(url.encode()).hexdigest()[:6].upper()}" for url in urls}


def credential_remarks(texts: Iterator[tuple[str, str]], cleared: tuple[str, ...]) -> list[str]:
    from hilo.memory.credentials import find_credentials

    places = [f"{path}:{found.line}" for path, text in texts for found in find_credentials(text, cleared)]
    if not places:
        return []
    named = first_few(places, 3)
    return [
        f"The archive holds {count(len(places), 'credential')}, unmasked as in your files: {named}. "
        "Keep it private, or take them out and back up again."
    ]
