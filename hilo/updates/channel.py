"""Reading a release channel. Everything that this module returns has been verified by tuf."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import httpx2
import socksio
from pydantic import ValidationError
from tuf.api import exceptions
from tuf.api.metadata import TargetFile
from tuf.ngclient import FetcherInterface, Updater

from hilo.errors import HiloError, UnreachableError
from hilo.home import network
from hilo.home.files import make_folder, write_atomically
from hilo.home.layout import Home
from hilo.updates.release import FIRST_ROOT, METADATA, RELEASE, TARGETS, Release

_MAX_ROOT_BYTES = 512_000
_SILENT_SECONDS = 30
_TELL = "Nothing was installed; tell its publisher."


class Channel:
    def __init__(self, home: Home, address: str, root: str | None) -> None:
        if not root:
            raise HiloError(
                "`update_channel` is set, but not `update_root`, by which its releases are verified.",
                "Get it from the channel's publisher, and run `hilo config set update_root=...`.",
            )
        is_folder = address.startswith(("/", "~/"))
        url = Path(address).expanduser().as_uri() if is_folder else address.rstrip("/")
        fetcher = _FolderFetcher() if is_folder else _WebFetcher()
        # This folder keeps the newest metadata seen, so that a replay of older files is noticed.
        make_folder(trust := home.updates_folder / root)
        with _explained():
            first = _first_root(fetcher, f"{url}/{METADATA}/{FIRST_ROOT}", trust / FIRST_ROOT, root)
            self._updater = Updater(str(trust), f"{url}/{METADATA}", None, f"{url}/{TARGETS}", fetcher, bootstrap=first)
            self._updater.refresh()
        try:
            self.release = Release.model_validate_json(self.download(RELEASE, trust).read_bytes())
        except ValidationError:
            raise HiloError(f"The channel's {RELEASE} is not one that this Hilo can read.", _TELL) from None

    def fingerprint(self) -> str:
        """A digest of the wheels, which tells a release from a corrected one of the same version."""
        hashes = [self._target(name).hashes for name in self.release.wheels]
        return hashlib.sha256(repr(hashes).encode()).hexdigest()

    def download(self, name: str, folder: Path) -> Path:
        with _explained(name):
            return Path(self._updater.download_target(self._target(name), str(folder / name)))

    def _target(self, name: str) -> TargetFile:
        if not (target := self._updater.get_targetinfo(name)):
            raise HiloError(f"The channel has no signed {name}.", _TELL)
        return target


def _first_root(fetcher: FetcherInterface, url: str, kept: Path, digest: str) -> bytes:
    if kept.exists() and hashlib.sha256(content := kept.read_bytes()).hexdigest() == digest:
        return content
    if hashlib.sha256(content := fetcher.download_bytes(url, _MAX_ROOT_BYTES)).hexdigest() != digest:
        raise HiloError(
            "The channel's keys are not those that `update_root` names.",
            "Nothing was installed; check both settings with its publisher.",
        )
    write_atomically(kept, content)
    return content


@contextmanager
def _explained(what: str = "metadata") -> Iterator[None]:
    try:
        yield
    except exceptions.ExpiredMetadataError:
        raise HiloError(
            "The channel's signatures have expired, so it may be hiding a newer release.",
            "Nothing was installed; check this computer's date, then ask its publisher to publish again.",
        ) from None
    except exceptions.BadVersionNumberError:
        raise HiloError("The channel was rolled back to older files than it has shown before.", _TELL) from None
    except (exceptions.RepositoryError, exceptions.DownloadLengthMismatchError) as error:
        raise HiloError(f"The channel's {what} does not match what was signed ({error}).", _TELL) from None
    except exceptions.DownloadError as error:
        if isinstance(error, exceptions.DownloadHTTPError):
            reason = "a file is missing" if error.status_code == 404 else f"HTTP {error.status_code}"
        else:
            reason = str(error)
        raise UnreachableError(
            f"Could not fetch the channel's {what}: {reason}.", "Check `update_channel` and the network."
        ) from None


class _WebFetcher(FetcherInterface):
    """tuf's own fetcher knows no SOCKS proxy."""

    def __init__(self) -> None:
        self._options = network.client_options()

    def _fetch(self, url: str) -> Iterator[bytes]:
        try:
            with httpx2.stream("GET", url, follow_redirects=True, timeout=_SILENT_SECONDS, **self._options) as response:
                if response.status_code == 407:
                    raise network.login_refused(url)
                if response.is_error:
                    raise exceptions.DownloadHTTPError(url, response.status_code)
                yield from response.iter_bytes()
        except (httpx2.HTTPError, httpx2.InvalidURL, socksio.ProtocolError) as error:
            broke_off = exceptions.DownloadError(f"the connection{network.route(url)} failed, broke off or timed out")
            raise network.obstacle(error, url) or broke_off from None


class _FolderFetcher(FetcherInterface):
    def _fetch(self, url: str) -> Iterator[bytes]:
        file = Path(unquote(urlsplit(url).path))
        if not file.is_file():
            raise exceptions.DownloadHTTPError(str(file), 404)
        return self._chunks(file)

    def _chunks(self, file: Path) -> Iterator[bytes]:
        with file.open("rb") as stream:
            yield from iter(lambda: stream.read(1 << 20), b"")
