"""Git remotes in one spelling, whichever protocol or account reaches them."""

import re
from posixpath import normpath
from urllib.parse import unquote

from hilo.text.patterns import regex

MAX_URL_CHARS = 2_000
_QUERY = regex(r"[?#][\w.-]+=.*")
_SCHEME = regex(r"(?:[\w+.-]+::)?[\w+.-]+://")
_HOST_AND_PATH = regex(r"(\[[^\]]*\]|[^:/]+)(?::\d*(?=/)|:|(?=/))(.+)")
# Some services have one host and path for ssh and another for https.
_RESPELLINGS = (
    (re.compile(r"^(?:ssh|altssh|www)\."), ""),
    (re.compile(r"^dev\.azure\.com/v3/"), "dev.azure.com/"),
    (re.compile(r"/_git/"), "/"),
    (re.compile(r"^([^/]+)/scm/"), r"\1/"),
)


def normalised(url: str) -> str:
    """`host/path`, or an absolute path for a remote on the same disk; "" for anything else.

    The scheme, user, password, port, query and `.git` are left out.
    """
    url = url.strip()
    if len(url) > MAX_URL_CHARS or not url.isprintable():
        return ""
    if url.startswith(("/", "file:///")):
        return _without_suffix(normpath(url.removeprefix("file://")))
    if scheme := _SCHEME.match(url):
        url = url[scheme.end() :]
    elif "::" in url.partition("[")[0]:
        return ""  # a helper's command line, which may hold anything
    # A password may hold any character, so everything up to the last @ goes.
    address = re.split("[?#]", _QUERY.sub("", url).rpartition("@")[2])[0]
    if not (found := _HOST_AND_PATH.fullmatch(address)):
        return ""
    remote = f"{found[1].lower()}/{_without_suffix(unquote(found[2])).lstrip('/')}"
    for pattern, replacement in _RESPELLINGS:
        remote = pattern.sub(replacement, remote)
    return remote


def are_same(one: str, other: str) -> bool:
    return bool(one) and one.casefold() == other.casefold()


def path_of(remote: str) -> str:
    """A remote without its host, which an ssh alias or a mirror changes."""
    return remote.partition("/")[2].casefold()


def last_part(remote: str) -> str:
    return remote.rpartition("/")[2].casefold()


def _without_suffix(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")
