"""The terminal's variables that the service needs too. Secret ones are kept as keys, and the rest in its unit."""

import os
import plistlib
import shlex
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from xml.parsers.expat import ExpatError

from hilo.errors import HiloError
from hilo.home import keys, locks
from hilo.home.daemon_state import installed_service
from hilo.home.files import read_text, write_atomically
from hilo.home.layout import Home
from hilo.host_registry import HOSTS

_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")
_ANY_CASE = (*_PROXIES, "NO_PROXY")
# An address is secret when it holds a login.
_ADDRESSES = (*_PROXIES, "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "HF_ENDPOINT")
_SECRETS = ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE")
# The service starts in another folder, so these are made absolute.
_PATHS = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "HILO_MODEL_CACHE", "XDG_CACHE_HOME"),
    *(name for host in HOSTS.values() for name in host.path_variables),
)
_PATTERNS = (
    *_ADDRESSES,
    *_SECRETS,
    *_PATHS,
    *("PATH", "CLAUDE_CODE_CERT_STORE", "ANTHROPIC_WORKSPACE_ID", "ANTHROPIC_DEFAULT_*_MODEL"),
    *(name for host in HOSTS.values() for name in host.other_variables),
    # These tell that the aliases name a cloud's models, which the claude-code connection must not ask for.
    *("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
)


def for_unit() -> dict[str, str]:
    terminal = _passed_on(os.environ)
    plain = {name: value for name, value in terminal.items() if not _is_secret(name, value)}
    return _in_both_cases(plain)


def store_secrets(home: Home) -> tuple[list[str], list[str]]:
    """Bring the stored variables in line with this terminal. Returns the names that were stored, and warnings."""
    terminal, kept = _passed_on(os.environ), _stored(home)
    secrets = {name: value for name, value in terminal.items() if _is_secret(name, value)}
    changed = sorted(name for name, value in secrets.items() if kept.get(name) != value)
    warnings = []
    with locks.changing_settings(home):
        for name in changed:
            write_atomically(keys.key_file(home, name), secrets[name].encode())
        for name in sorted(kept.keys() - secrets.keys()):
            if name in _SECRETS:
                warnings.append(f"The service keeps the stored {name}. `hilo key remove {name}` deletes it.")
            else:
                keys.key_file(home, name).unlink()
                warnings.append(f"Removed the stored {name}, which this terminal does not use.")
    return changed, warnings


def export_secrets(home: Home) -> None:
    """Put the stored variables where the SDKs and Claude Code look for them. An exported one wins."""
    exported, is_service = _passed_on(os.environ), installed_service(home) is not None
    wanted = {name: value for name, value in _stored(home).items() if is_service or name in _SECRETS}
    os.environ.update(_in_both_cases({name: value for name, value in wanted.items() if name not in exported}))


def missing_from_service(home: Home) -> list[str]:
    """The variables that this terminal has, and that the installed service lacks or has another value for."""
    if not (file := installed_service(home)):
        return []
    service = _stored(home) | _passed_on(_unit_variables(file))
    # PATH differs from one terminal to the next, and the checks inside the service show what it cannot find.
    return sorted(
        name for name, value in _passed_on(os.environ).items() if name != "PATH" and service.get(name) != value
    )


def _passed_on(environment: Mapping[str, str]) -> dict[str, str]:
    found = {}
    # Sorted, so that a proxy variable in lower case comes last and wins, as it does in the clients.
    for name, value in sorted(environment.items()):
        if name.upper() in _ANY_CASE and (value or name.islower()):
            found[name.upper()] = value
        elif any(fnmatchcase(name, pattern) for pattern in _PATTERNS):
            found[name] = _absolute(name, value) if value and name in _PATHS else value.rstrip("\r\n")
    return {name: value for name, value in found.items() if value}


def _absolute(name: str, value: str) -> str:
    paths = value.split(os.pathsep) if name == "SSL_CERT_DIR" else [value]
    return os.pathsep.join(
        path if path.startswith(("/", "~")) else str(Path(path).absolute()) for path in paths if path
    )


def _in_both_cases(variables: dict[str, str]) -> dict[str, str]:
    """Proxy variables in both upper and lower case, since programs differ in which they read."""
    return variables | {name.lower(): value for name, value in variables.items() if name in _ANY_CASE}


def _is_secret(name: str, value: str) -> bool:
    return name in _SECRETS or (name in _ADDRESSES and "@" in value)


def _stored(home: Home) -> dict[str, str]:
    """The variables stored as keys. Spaces are kept, since they can be part of a passphrase."""
    files = (keys.key_file(home, name) for name in (*_ADDRESSES, *_SECRETS))
    return {file.name: read_text(file).rstrip("\r\n") for file in files if file.is_file()}


def _unit_variables(file: Path) -> dict[str, str]:
    try:
        if file.suffix == ".plist":
            return dict(plistlib.loads(file.read_bytes()).get("EnvironmentVariables", {}))
        lines = (line.partition("=") for line in read_text(file).splitlines())
        words = (word for key, _, value in lines if key.strip() == "Environment" for word in shlex.split(value))
        return dict(word.replace("%%", "%").partition("=")[::2] for word in words)
    except (ValueError, ExpatError):
        raise HiloError(f"{file} cannot be read as a service's file.", "Run `hilo daemon install`.") from None
