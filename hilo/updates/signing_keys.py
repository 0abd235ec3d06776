"""A publisher's keys folder: the root key, the release key that it vouches for, and each signed root."""

import itertools
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from securesystemslib.signer import CryptoSigner, Signer
from tuf.api.metadata import Metadata, Root
from tuf.api.serialization import DeserializationError

from hilo import clock
from hilo.errors import HiloError
from hilo.home.files import write_atomically

ROOT_KEY, RELEASE_KEY = "root.pem", "release.pem"
_RELEASE_ROLES = ("targets", "snapshot", "timestamp")
_ROOT_LIFE = timedelta(days=3650)


@dataclass(frozen=True)
class Keys:
    release: Signer
    # Oldest first.
    roots: list[bytes]


def signed_roots(folder: Path) -> list[bytes]:
    files = (folder / f"{version}.root.json" for version in itertools.count(1))
    return [file.read_bytes() for file in itertools.takewhile(Path.exists, files)]


def open_keys(folder: Path, lasting: timedelta) -> Keys:
    """Makes the keys at first use. The root key is needed only to vouch for a new release key or to renew the root."""
    roots = signed_roots(folder)
    latest = _parsed(roots[-1], folder / f"{len(roots)}.root.json") if roots else None
    if latest and (folder / RELEASE_KEY).exists():
        release = _signer(folder / RELEASE_KEY)
        if release.public_key.keyid in latest.roles["targets"].keyids and not latest.is_expired(clock.now() + lasting):
            return Keys(release, roots)
        if release.public_key.keyid not in latest.keys and any(release.public_key.keyid.encode() in it for it in roots):
            raise HiloError(f"{folder / RELEASE_KEY} is a key that was replaced.", "Delete it, and publish again.")
    if latest and not (folder / ROOT_KEY).exists():
        raise HiloError(
            f"A new release key, or a root that lasts longer, has to be signed with {folder / ROOT_KEY}.",
            "Put it back there, and publish again.",
        )
    owner = _signer(folder / ROOT_KEY)
    if latest and owner.public_key.keyid not in latest.roles["root"].keyids:
        raise HiloError(f"{folder / ROOT_KEY} is not this channel's root key.", "Put the right one there.")
    release = _signer(folder / RELEASE_KEY)
    root = Root(version=len(roots) + 1, expires=clock.now() + _ROOT_LIFE + lasting, consistent_snapshot=True)
    root.add_key(owner.public_key, "root")
    for role in _RELEASE_ROLES:
        root.add_key(release.public_key, role)
    (metadata := Metadata(root)).sign(owner)
    write_atomically(folder / f"{root.version}.root.json", metadata.to_bytes())
    return Keys(release, signed_roots(folder))


def _parsed(content: bytes, file: Path) -> Root:
    try:
        return Metadata[Root].from_bytes(content).signed
    except DeserializationError:
        raise HiloError(f"{file} is damaged.", "Copy it back from the channel's metadata folder.") from None


def _signer(file: Path) -> Signer:
    if not file.exists():
        write_atomically(file, CryptoSigner.generate_ed25519().private_bytes)
    try:
        return CryptoSigner(load_pem_private_key(file.read_bytes(), password=None))
    except (ValueError, TypeError):
        raise HiloError(f"{file} is not an unencrypted PEM private key.", "Put back your copy of it.") from None
